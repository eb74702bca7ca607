//! The run-time half of `format_err!`.

use core::fmt::{Arguments, Debug, Display};
use core::marker::PhantomData;

use super::conversion::{ByFrom, IntoError, WithoutFrom};
use super::just::fail;
use crate::choice::choices;
use crate::error::{Error, Step};
use crate::kind::ErrorKind;
use crate::lenient;
use crate::payload::BoxedError;
use crate::site::Site;

/// Makes an error from a message that has no placeholders. It is not generic, so that it is compiled
/// here and not in each crate that calls it.
#[cold]
#[inline(never)]
#[must_use]
pub fn from_literal(message: &'static str, site: Site) -> Error {
    Error::msg_at(message, Step::Site(site))
}

/// Makes an error from a message to format. It holds a `String` if `has_arguments`, even where
/// the compiler has folded them into the text, so that downcasts do not depend on the compiler.
#[cold]
#[must_use]
pub fn from_format(message: Arguments<'_>, has_arguments: bool, site: Site) -> Error {
    match message.as_str() {
        Some(literal) if !has_arguments => from_literal(literal, site),
        _ => Error::msg_at(lenient::format(message), Step::Site(site)),
    }
}

/// Makes an error whose message is its kind.
#[cold]
#[must_use]
pub fn from_kind(kind: ErrorKind, site: Site) -> Error {
    Error::msg_at_site(kind, site).with_kind(kind)
}

/// Warns where a `format_err!` was meant to be a `bail!`.
#[inline]
#[must_use]
pub fn must_use(error: Error) -> Error {
    error
}

/// Chooses how a value of type `V` becomes an error.
///
/// The choices are: 0, as by `?`; 1, as a pointer to an error, with its sources; 2, as a message.
pub struct Maker<V, const CHOICE: u8 = 0>(PhantomData<fn(V)>);

choices!(Maker<V>: 0 -> 1, 1 -> 2);

impl<V> Maker<V> {
    /// Returns the first choice for the type of a value.
    #[inline]
    pub fn of(_: &V) -> Self {
        Self(PhantomData)
    }
}

/// Gives `Maker` a method `chosen` where a choice applies.
macro_rules! applies {
    ($([$($generics:tt)*] $maker:ty),*) => {$(
        impl<$($generics)*> $maker {
            /// Returns this choice.
            #[inline]
            #[must_use]
            pub fn chosen(self) -> Self {
                self
            }
        }
    )*};
}

applies!([V: Into<Error>] Maker<V, 0>, [] Maker<BoxedError, 1>, [V] Maker<V, 2>);
#[cfg(feature = "anyhow")]
applies!([] Maker<anyhow::Error, 1>);

/// A [`Maker`] that has been chosen. Its bounds are checked only where it is used, since a `bail!` that
/// returns a `Traced` has other ones.
pub trait Make<V> {
    /// Makes the error, with `site` as its frame.
    fn make(self, value: V, site: Site) -> Error;
}

impl<V: Into<Error>> Make<V> for Maker<V, 0> {
    #[inline]
    fn make(self, value: V, site: Site) -> Error {
        fail::<_, _, ByFrom>(value, site)
    }
}

impl<V: IntoError<WithoutFrom>> Make<V> for Maker<V, 1> {
    #[inline]
    fn make(self, value: V, site: Site) -> Error {
        fail::<_, _, WithoutFrom>(value, site)
    }
}

impl<V: Display + Debug + Send + Sync + 'static> Make<V> for Maker<V, 2> {
    #[inline]
    fn make(self, value: V, site: Site) -> Error {
        Error::msg_at_site(value, site)
    }
}

/// Makes an error from a value.
#[inline]
#[must_use]
pub fn from_value<V>(maker: impl Make<V>, value: V, site: Site) -> Error {
    maker.make(value, site)
}
