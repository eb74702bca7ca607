//! What [`Error`] and [`Traced`] have in common.

use crate::error::{Error, Traced};

/// An error type that has a list: an `Error` or a `Traced`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an `errframe::Error` or a `Traced`, so it cannot take details",
    note = "convert it first, with `.context(…)` or `try_!(…)`"
)]
pub trait Traceable: Sized {
    #[doc(hidden)]
    fn into_untyped(self) -> Error;

    /// Takes back what `into_untyped` gave, which may have been added to but not replaced.
    #[doc(hidden)]
    fn from_untyped(error: Error) -> Self;

    /// Applies `add`, which may add to the error but must not replace it.
    #[doc(hidden)]
    #[inline]
    fn map_untyped(self, add: impl FnOnce(Error) -> Error) -> Self {
        Self::from_untyped(add(self.into_untyped()))
    }
}

impl Traceable for Error {
    #[inline]
    fn into_untyped(self) -> Error {
        self
    }

    #[inline]
    fn from_untyped(error: Error) -> Self {
        error
    }
}

impl<E> Traceable for Traced<E> {
    #[inline]
    fn into_untyped(self) -> Error {
        self.untype()
    }

    #[inline]
    fn from_untyped(error: Error) -> Self {
        Self::retype(error)
    }
}
