//! How each accepted kind of failure becomes an `Error` or a `Traced`.

use alloc::string::String;
use core::error::Error as StdError;
use core::fmt::Display;

use crate::context::missing;
use crate::error::{Error, Step, Traced};
use crate::payload::BoxedError;
use crate::raw::SameType;
use crate::site::Site;
use crate::traceable::Traceable;

// A marker keeps a blanket impl apart from the others. The compiler picks the one impl that fits,
// and unlike method lookup it can wait until the failure's type is inferred.

/// Marks a failure that `From` converts.
pub enum ByFrom {}

/// Marks a failure that the macros accept although `From` does not.
pub enum WithoutFrom {}

/// The failure of an `Option`.
pub struct Missing;

/// An error type that can be made from the failure `F`. It only forwards to [`IntoError`] or
/// [`IntoTraced`], so that the compiler's complaint is that of the right one.
pub trait FromFailure<F, Marker>: Traceable {
    /// Converts the failure, with `site` as the step's one frame, or with no frame.
    fn from_failure(failure: F, site: Option<Site>) -> Self;

    /// Returns the failure as it is, if it has this type already.
    fn unconverted(failure: F) -> Result<Self, F>;

    /// Converts the failure, with one frame that carries `context`.
    fn with_context_at<C: Display + Send + Sync + 'static>(
        failure: F,
        context: C,
        site: Site,
    ) -> Self;
}

impl<F: IntoError<Marker>, Marker> FromFailure<F, Marker> for Error {
    #[inline]
    fn from_failure(failure: F, site: Option<Site>) -> Self {
        failure.into_error(site)
    }

    #[inline]
    fn unconverted(failure: F) -> Result<Self, F> {
        match SameType::<F, Self>::check() {
            Some(same) => Ok(same.to_ours(failure)),
            None => Err(failure),
        }
    }

    #[inline]
    fn with_context_at<C: Display + Send + Sync + 'static>(
        failure: F,
        context: C,
        site: Site,
    ) -> Self {
        failure.under_context(context, site)
    }
}

impl<E, F: IntoTraced<E, Marker>, Marker> FromFailure<F, Marker> for Traced<E> {
    #[inline]
    fn from_failure(failure: F, site: Option<Site>) -> Self {
        failure.into_traced(site)
    }

    #[inline]
    fn unconverted(failure: F) -> Result<Self, F> {
        failure.unconverted()
    }

    #[inline]
    fn with_context_at<C: Display + Send + Sync + 'static>(
        failure: F,
        context: C,
        site: Site,
    ) -> Self {
        failure.under_context(context, site)
    }
}

/// A failure that can become an [`Error`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be turned into an `errframe::Error`",
    label = "this fails with `{Self}`",
    note = "implement `std::error::Error` for it, or replace it with `.map_err(|error| format_err!(…))`",
    note = "an error must also be `Send + Sync + 'static`",
    note = "if it is the real anyhow's, move the whole build with `[patch.crates-io]` (errframe's docs/from-anyhow.md)"
)]
pub trait IntoError<Marker>: Sized {
    /// See [`FromFailure::from_failure`].
    fn into_error(self, site: Option<Site>) -> Error;

    /// See [`FromFailure::with_context_at`].
    #[inline]
    fn under_context<C: Display + Send + Sync + 'static>(self, context: C, site: Site) -> Error {
        self.into_error(None).with_context_at(context, Step::Site(site))
    }
}

#[diagnostic::do_not_recommend]
impl<F: Into<Error>> IntoError<ByFrom> for F {
    #[inline]
    fn into_error(self, site: Option<Site>) -> Error {
        Error::convert_at(self, site)
    }
}

/// Accepts a failure that `From` does not, given the operation that makes its error.
macro_rules! without_from {
    ($($failure:ty => $make:path),*) => {$(
        #[diagnostic::do_not_recommend]
        impl IntoError<WithoutFrom> for $failure {
            #[cold]
            fn into_error(self, site: Option<Site>) -> Error {
                $make(self, site.into())
            }
        }
    )*};
}

without_from!(BoxedError => Error::from_boxed_at, String => Error::msg_at, &'static str => Error::msg_at);
#[cfg(feature = "anyhow")]
without_from!(anyhow::Error => Error::from_anyhow_at);

// These two failures say nothing, so a message takes their place instead of going in front.

#[diagnostic::do_not_recommend]
impl IntoError<WithoutFrom> for Missing {
    #[cold]
    fn into_error(self, site: Option<Site>) -> Error {
        missing("expected a value, found `None`", site.into())
    }

    #[inline]
    fn under_context<C: Display + Send + Sync + 'static>(self, context: C, site: Site) -> Error {
        missing(context, Step::Site(site))
    }
}

#[diagnostic::do_not_recommend]
impl IntoError<WithoutFrom> for () {
    #[cold]
    fn into_error(self, site: Option<Site>) -> Error {
        Error::bare_context_at("expected a value, found `Err(())`", site.into())
    }

    #[inline]
    fn under_context<C: Display + Send + Sync + 'static>(self, context: C, site: Site) -> Error {
        Error::bare_context_at(context, Step::Site(site))
    }
}

/// A failure that can become a [`Traced<E>`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be turned into a `Traced<{E}>`",
    label = "this fails with `{Self}`",
    note = "give `{E}` a variant with `#[from]` for it, or convert it with `.map_err(…)`",
    note = "to add a message and keep the type, write `just!(result, \"…\")` in place of `.context(…)?`",
    note = "an `Option` needs `.ok_or(…)`, unless `{E}` is `From<errframe::Error>`"
)]
pub trait IntoTraced<E, Marker>: Sized {
    /// See [`FromFailure::from_failure`].
    fn into_traced(self, site: Option<Site>) -> Traced<E>;

    /// See [`FromFailure::unconverted`].
    #[inline]
    fn unconverted(self) -> Result<Traced<E>, Self> {
        Err(self)
    }

    /// See [`FromFailure::with_context_at`].
    #[inline]
    fn under_context<C: Display + Send + Sync + 'static>(
        self,
        context: C,
        site: Site,
    ) -> Traced<E> {
        self.into_traced(None).map_untyped(|error| error.with_context_at(context, Step::Site(site)))
    }
}

#[diagnostic::do_not_recommend]
impl<F, E: From<F> + StdError + Send + Sync + 'static> IntoTraced<E, ByFrom> for F {
    #[inline]
    fn into_traced(mut self, site: Option<Site>) -> Traced<E> {
        // An `Error` that was made from an `E` only gets its type back.
        if let Some(same) = SameType::<F, Error>::check() {
            match same.to_ours(self).into_traced() {
                Ok(typed) => return typed.map_untyped(|error| error.with_frame(site.into())),
                Err(other) => self = same.to_theirs(other),
            }
        }
        Traced::new_at(E::from(self), site.into())
    }
}

#[diagnostic::do_not_recommend]
impl<E> IntoTraced<E, WithoutFrom> for Traced<E> {
    #[inline]
    fn into_traced(self, site: Option<Site>) -> Self {
        self.map_untyped(|error| error.with_frame(site.into()))
    }

    #[inline]
    fn unconverted(self) -> Result<Self, Self> {
        Ok(self)
    }
}

#[diagnostic::do_not_recommend]
impl<E: WrapsError> IntoTraced<E, WithoutFrom> for Missing {
    fn into_traced(self, site: Option<Site>) -> Traced<E> {
        E::wrap(IntoError::into_error(self, site))
    }

    fn under_context<C: Display + Send + Sync + 'static>(
        self,
        context: C,
        site: Site,
    ) -> Traced<E> {
        E::wrap(IntoError::under_context(self, context, site))
    }
}

/// A typed error that has a place for an [`Error`], and so for a plain message.
#[diagnostic::on_unimplemented(
    message = "this gives a message, but the function fails with a `{Self}`",
    label = "expected a `{Self}`, or something that it is `From`",
    note = "give a `{Self}` in place of the message, as in `bail!({Self}::…)` or `ensure!(condition, {Self}::…)`",
    note = "to allow messages, give `{Self}` the variant `#[error(transparent)] Other(#[from] errframe::Error)`"
)]
pub trait WrapsError: Sized {
    /// Wraps an error that has its frame already.
    fn wrap(error: Error) -> Traced<Self>;
}

#[diagnostic::do_not_recommend]
impl<E: From<Error> + StdError + Send + Sync + 'static> WrapsError for E {
    #[cold]
    fn wrap(error: Error) -> Traced<Self> {
        Traced::new_at(error.into(), Step::NoFrame)
    }
}
