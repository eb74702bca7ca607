//! What a cached function does differently if it returns a [`Maybe`].

use core::marker::PhantomData;
use core::ops::Deref;

use super::policy::Policy;
use crate::error::{Error, Maybe};
use crate::kind::ErrorKind;
use crate::site::Site;

/// Tells a `Maybe` from other return types. A method call on `OutputType::<V>::PROBE` finds the
/// methods below if `V` is a `Maybe`, and otherwise goes through `Deref` to those of `NotMaybe`.
pub struct OutputType<V>(NotMaybe<V>);

impl<V> OutputType<V> {
    /// The only value.
    pub const PROBE: Self = OutputType(NotMaybe(PhantomData));
}

impl<T> OutputType<Maybe<T>> {
    /// Returns the default options.
    pub fn policy(&self) -> Policy<Maybe<T>> {
        Policy::for_maybe()
    }

    /// Returns the result of a call that needs its own result.
    pub fn cycle(&self, message: &'static str, site: Site) -> Option<Maybe<T>> {
        Some(Err(Error::msg_at_site(message, site).with_kind(ErrorKind::Cycle)))
    }
}

impl<V> Deref for OutputType<V> {
    type Target = NotMaybe<V>;

    fn deref(&self) -> &NotMaybe<V> {
        &self.0
    }
}

/// A return type that cannot report a cycle.
pub struct NotMaybe<V>(PhantomData<fn() -> V>);

impl<V> NotMaybe<V> {
    /// Returns the default options.
    pub fn policy(&self) -> Policy<V> {
        Policy::standard()
    }

    /// Returns `None`, which makes a call that needs its own result run the body again.
    pub fn cycle(&self, _: &'static str, _: Site) -> Option<V> {
        None
    }
}
