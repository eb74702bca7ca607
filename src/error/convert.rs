//! Conversions between [`Error`] and other error types.

use alloc::boxed::Box;
use core::error::Error as StdError;

use super::Error;
use super::node::{Draft, Step, Trace};
use crate::payload::{AsPointee, BoxedError};

/// Any standard error. It is a trait of ours only so that the compiler can say what to do about a
/// type that is none. At a `?` the compiler shows the label alone.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a `std::error::Error`",
    label = "`{Self}` is not a `std::error::Error`. If it is the real anyhow's, move the whole build with `[patch.crates-io]` (errframe's docs/from-anyhow.md); for a string or a box, use `just!(…)`"
)]
pub trait StandardError: StdError {}

#[diagnostic::do_not_recommend]
impl<E: StdError> StandardError for E {}

/// What `?` calls, for any `std::error::Error`. It adds a frame for the `?`.
impl<E: StandardError + Send + Sync + 'static> From<E> for Error {
    #[cold]
    #[track_caller]
    fn from(error: E) -> Self {
        Self::new_at(error, Step::caller())
    }
}

/// A clone, so that `?` works on a borrowed failure.
impl From<&Error> for Error {
    #[inline]
    fn from(error: &Error) -> Self {
        error.clone()
    }
}

impl Error {
    /// Makes an error from a boxed one. If the box was made from an `Error`, that error comes back,
    /// with one more frame.
    ///
    /// ```
    /// # use errframe::{Error, ErrorKind};
    /// let boxed = Error::msg("no reply").with_kind(ErrorKind::TimedOut).into_boxed_dyn_error();
    /// assert_eq!(Error::from_boxed(boxed).kind(), ErrorKind::TimedOut);
    /// ```
    #[cold]
    #[must_use]
    #[track_caller]
    pub fn from_boxed(boxed_error: Box<dyn StdError + Send + Sync + 'static>) -> Self {
        Self::from_boxed_at(boxed_error, Step::caller())
    }

    /// Boxes this error whole, so that [`from_boxed`](Self::from_boxed) can bring it back. The box
    /// cannot be downcast to the cause.
    #[must_use]
    pub fn into_boxed_dyn_error(self) -> Box<dyn StdError + Send + Sync + 'static> {
        Box::new(self.trace)
    }

    /// Boxes the standard error that this one was made from, so that the box can be downcast to
    /// it. The frames and the kind are lost.
    ///
    /// ```
    /// # use errframe::Error;
    /// let boxed = Error::new(std::fmt::Error).reallocate_into_boxed_dyn_error_without_backtrace();
    /// assert!(boxed.is::<std::fmt::Error>());
    /// ```
    ///
    /// If there is no such error, if it lies under a context or if a clone shares it, this is
    /// [`into_boxed_dyn_error`](Self::into_boxed_dyn_error).
    #[must_use]
    pub fn reallocate_into_boxed_dyn_error_without_backtrace(
        self,
    ) -> Box<dyn StdError + Send + Sync + 'static> {
        self.into_foreign().unwrap_or_else(Self::into_boxed_dyn_error)
    }

    pub(crate) fn from_boxed_at(error: BoxedError, step: Step) -> Self {
        match error.downcast::<Trace>() {
            Ok(trace) => Self { trace: *trace }.with_frame(step),
            Err(error) => {
                Self::finish_foreign(Draft::at(step).holding::<BoxedError, AsPointee>(error))
            }
        }
    }
}

impl From<Error> for Box<dyn StdError + Send + Sync + 'static> {
    fn from(error: Error) -> Self {
        error.into_boxed_dyn_error()
    }
}

impl From<Error> for Box<dyn StdError + Send + 'static> {
    fn from(error: Error) -> Self {
        error.into_boxed_dyn_error()
    }
}

impl From<Error> for Box<dyn StdError + 'static> {
    fn from(error: Error) -> Self {
        error.into_boxed_dyn_error()
    }
}
