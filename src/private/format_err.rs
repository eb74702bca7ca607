//! The run-time half of `format_err!` and `bail!`.

use alloc::string::String;
use core::fmt::{Arguments, Debug, Display, Write};
use core::marker::PhantomData;
use core::ops::Deref;

use super::just::{ByFrom, ByHand, fail};
use crate::error::Error;
use crate::kind::ErrorKind;
use crate::payload::BoxedError;
use crate::site::Site;

/// Formats a message. Unlike `format!`, it does not panic when an argument's `Display` fails.
pub(super) fn render(message: Arguments<'_>) -> String {
    let mut text = String::with_capacity(56);
    if text.write_fmt(message).is_err() {
        text.push_str("<formatting failed>");
    }
    text
}

/// Makes an error from a message that has no placeholders.
#[cold]
#[inline(never)]
#[must_use]
pub fn from_literal(message: &'static str, site: &'static Site) -> Error {
    Error::message_at(message, site)
}

/// Makes an error from a message to format. It holds a `String` if `has_arguments`, even where
/// the compiler has folded them into the text, so that downcasts do not depend on the compiler.
#[cold]
#[must_use]
pub fn from_format(message: Arguments<'_>, has_arguments: bool, site: &'static Site) -> Error {
    match message.as_str() {
        Some(literal) if !has_arguments => Error::message_at(literal, site),
        _ => Error::message_at(render(message), site),
    }
}

/// Makes an error whose message is its kind.
#[cold]
#[must_use]
pub fn from_kind(kind: ErrorKind, site: &'static Site) -> Error {
    Error::message_at(kind, site).with_kind(kind)
}

/// Warns where a `format_err!` was meant to be a `bail!`.
#[inline(always)]
#[must_use]
pub fn must_use(error: Error) -> Error {
    error
}

/// Chooses how a value of type `V` becomes an error. Method lookup takes the first `make` that
/// applies along the `Deref` chain: a conversion, then a box, then a plain message.
pub struct Maker<V>(BoxMaker<V>);

/// The second choice of [`Maker`].
pub struct BoxMaker<V>(MessageMaker<V>);

/// The last choice of [`Maker`].
pub struct MessageMaker<V>(PhantomData<fn(V)>);

impl<V> Maker<V> {
    /// Returns the maker for the type of a value.
    #[inline(always)]
    pub fn of(_: &V) -> Self {
        Self(BoxMaker(MessageMaker(PhantomData)))
    }
}

impl<V: Into<Error>> Maker<V> {
    /// Converts `value` as `?` would.
    #[inline(always)]
    #[must_use]
    pub fn make(&self, value: V, site: &'static Site) -> Error {
        fail::<ByFrom>(value, site)
    }
}

impl BoxMaker<BoxedError> {
    /// Keeps the sources of a boxed error.
    #[must_use]
    pub fn make(&self, value: BoxedError, site: &'static Site) -> Error {
        fail::<ByHand>(value, site)
    }
}

#[cfg(feature = "anyhow")]
impl BoxMaker<anyhow::Error> {
    /// Keeps the sources of anyhow's error.
    #[must_use]
    pub fn make(&self, value: anyhow::Error, site: &'static Site) -> Error {
        fail::<ByHand>(value, site)
    }
}

impl<V> MessageMaker<V> {
    /// Makes `value` the message.
    #[must_use]
    pub fn make(&self, value: V, site: &'static Site) -> Error
    where
        V: Display + Debug + Send + Sync + 'static,
    {
        Error::message_at(value, site)
    }
}

impl<V> Deref for Maker<V> {
    type Target = BoxMaker<V>;

    fn deref(&self) -> &BoxMaker<V> {
        &self.0
    }
}

impl<V> Deref for BoxMaker<V> {
    type Target = MessageMaker<V>;

    fn deref(&self) -> &MessageMaker<V> {
        &self.0
    }
}
