//! What [`Error`] and [`Traced`] have in common.

use crate::error::{Error, Traced};

/// An error type that has a list: an `Error` or a `Traced`.
pub trait Traceable: Sized {
    /// Applies `add`, which may add to the error but must not replace it.
    #[doc(hidden)]
    fn extend(self, add: impl FnOnce(Error) -> Error) -> Self;
}

impl Traceable for Error {
    #[inline]
    fn extend(self, add: impl FnOnce(Error) -> Error) -> Self {
        add(self)
    }
}

impl<E> Traceable for Traced<E> {
    #[inline]
    fn extend(self, add: impl FnOnce(Error) -> Error) -> Self {
        Self::retype(add(self.into_error()))
    }
}
