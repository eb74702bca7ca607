//! [`Context`], for results and options.

use core::convert::Infallible;
use core::error::Error as StdError;
use core::fmt::Display;

use crate::error::{Error, Maybe, Step};
use crate::kind::ErrorKind;

/// Adds a message to the failure of a `Result`, or turns a `None` into an error.
///
/// ```
/// use errframe::{Context, Maybe};
///
/// fn port(setting: Option<&str>) -> Maybe<u16> {
///     let text = setting.context("no port is set")?;
///     text.parse().with_context(|| format!("{text:?} is not a port"))
/// }
/// assert_eq!(port(None).unwrap_err().to_string(), "no port is set");
/// ```
///
/// Each call adds one frame. A `None` gets the kind [`NotFound`](ErrorKind::NotFound). The trait is
/// sealed.
pub trait Context<T, E>: sealed::Sealed {
    /// Adds `context` to a failure.
    ///
    /// # Errors
    ///
    /// Fails if `self` is an `Err` or `None`.
    #[track_caller]
    fn context<C>(self, context: C) -> Maybe<T>
    where
        C: Display + Send + Sync + 'static;

    /// Adds what `f` returns to a failure. On success `f` does not run.
    ///
    /// # Errors
    ///
    /// Fails if `self` is an `Err` or `None`.
    #[track_caller]
    fn with_context<C, F>(self, f: F) -> Maybe<T>
    where
        C: Display + Send + Sync + 'static,
        F: FnOnce() -> C;
}

impl<T, E: sealed::Cause> Context<T, E> for Result<T, E> {
    #[inline]
    fn context<C>(self, context: C) -> Maybe<T>
    where
        C: Display + Send + Sync + 'static,
    {
        self.with_context(|| context)
    }

    #[inline]
    fn with_context<C, F>(self, f: F) -> Maybe<T>
    where
        C: Display + Send + Sync + 'static,
        F: FnOnce() -> C,
    {
        match self {
            Ok(value) => Ok(value),
            Err(cause) => Err(cause.under_context(f())),
        }
    }
}

impl<T> Context<T, Infallible> for Option<T> {
    #[inline]
    fn context<C>(self, context: C) -> Maybe<T>
    where
        C: Display + Send + Sync + 'static,
    {
        self.with_context(|| context)
    }

    #[inline]
    fn with_context<C, F>(self, f: F) -> Maybe<T>
    where
        C: Display + Send + Sync + 'static,
        F: FnOnce() -> C,
    {
        match self {
            Some(value) => Ok(value),
            None => Err(missing(f(), Step::caller())),
        }
    }
}

/// Makes the error for a `None`.
#[cold]
pub(crate) fn missing<C: Display + Send + Sync + 'static>(message: C, step: Step) -> Error {
    Error::bare_context_at(message, step).with_kind(ErrorKind::NotFound)
}

mod sealed {
    use super::{Display, Error, StdError, Step};

    pub trait Sealed {}

    impl<T, E: Cause> Sealed for Result<T, E> {}
    impl<T> Sealed for Option<T> {}

    pub trait Cause {
        #[track_caller]
        fn under_context<C: Display + Send + Sync + 'static>(self, context: C) -> Error;
    }

    impl<E: StdError + Send + Sync + 'static> Cause for E {
        #[cold]
        fn under_context<C: Display + Send + Sync + 'static>(self, context: C) -> Error {
            Error::new_at(self, Step::NoFrame).context(context)
        }
    }

    impl Cause for Error {
        #[inline]
        fn under_context<C: Display + Send + Sync + 'static>(self, context: C) -> Error {
            self.context(context)
        }
    }
}
