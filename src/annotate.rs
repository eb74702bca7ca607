//! [`Annotate`], for results.

use core::fmt::Display;

use crate::error::Error;
use crate::kind::ErrorKind;
use crate::traceable::Traceable;

/// Adds details or a kind to the failure of a `Result` of an [`Error`] or a
/// [`Traced`](crate::Traced), and keeps its type.
///
/// ```
/// use errframe::{Annotate, Context, ErrorKind, Maybe};
///
/// fn port(text: &str) -> Maybe<u16> {
///     text.parse()
///         .context("reading the port")
///         .with_kind(ErrorKind::InvalidValue)
///         .with_field("text", text)
///         .with_help("a port is a number up to 65535")
/// }
///
/// let error = port("http").unwrap_err();
/// assert_eq!(error.to_string(), "reading the port");
/// assert!(error.fields().eq([("text", "http")]));
/// ```
///
/// No method adds a frame. On success none allocates or formats, so pass `format_args!(…)` where you
/// would pass `format!(…)`. The trait is sealed.
pub trait Annotate: Sized + sealed::Sealed {
    /// Calls [`Error::attach`] on a failure.
    #[inline]
    #[must_use]
    fn attach<A: Send + Sync + 'static>(self, value: A) -> Self {
        self.map_failure(|error| error.attach(value))
    }

    /// Calls [`Error::with_field`] on a failure.
    #[inline]
    #[must_use]
    fn with_field(self, name: &'static str, value: impl Display) -> Self {
        self.map_failure(|error| error.with_field(name, value))
    }

    /// Calls [`Error::with_help`] on a failure.
    #[inline]
    #[must_use]
    fn with_help(self, text: impl Display) -> Self {
        self.map_failure(|error| error.with_help(text))
    }

    /// Calls [`Error::with_kind`] on a failure.
    #[inline]
    #[must_use]
    fn with_kind(self, kind: ErrorKind) -> Self {
        self.map_failure(|error| error.with_kind(kind))
    }
}

impl<T, E: Traceable> Annotate for Result<T, E> {}

mod sealed {
    use super::{Error, Traceable};

    pub trait Sealed {
        #[doc(hidden)]
        fn map_failure(self, change: impl FnOnce(Error) -> Error) -> Self;
    }

    impl<T, E: Traceable> Sealed for Result<T, E> {
        #[inline]
        fn map_failure(self, change: impl FnOnce(Error) -> Error) -> Self {
            self.map_err(|error| error.map_untyped(change))
        }
    }
}
