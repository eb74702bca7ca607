//! What a call that needs its own result gets.

use core::marker::PhantomData;
use core::ops::Deref;

use crate::site::Site;
use crate::{Error, ErrorKind, Maybe};

/// Makes the result of a call on a cycle. `None` means that the body is to run again.
pub type OnCycle<V> = fn() -> Option<V>;

/// Tells a `Maybe` from other return types: `Returns::<V>::TYPE.cycle(…)` finds the method below
/// where `V` is one, and otherwise goes through `Deref` to that of `CannotFail`.
pub struct Returns<V>(CannotFail<V>);

impl<V> Returns<V> {
    /// The only value.
    pub const TYPE: Self = Returns(CannotFail(PhantomData));
}

impl<T> Returns<Maybe<T>> {
    /// A cycle gives an error with this message and site.
    pub fn cycle(&self, message: &'static str, site: Site) -> Option<Maybe<T>> {
        Some(Err(Error::message_at(message, site).with_kind(ErrorKind::Cycle)))
    }
}

impl<V> Deref for Returns<V> {
    type Target = CannotFail<V>;

    fn deref(&self) -> &CannotFail<V> {
        &self.0
    }
}

/// A return type that cannot hold an [`Error`].
pub struct CannotFail<V>(PhantomData<fn() -> V>);

impl<V> CannotFail<V> {
    /// A cycle runs the body again.
    pub fn cycle(&self, _: &'static str, _: Site) -> Option<V> {
        None
    }
}
