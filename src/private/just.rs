//! The run-time half of `just!` and `try_!`.

use core::fmt::Arguments;
use core::task::Poll;

use super::conversion::{FromFailure, Missing};
use crate::error::{Error, Traced};
use crate::kind::ErrorKind;
use crate::lenient;
use crate::site::Site;
use crate::traceable::Traceable;

/// What holds either a `T` or a failure `F`.
#[diagnostic::on_unimplemented(
    message = "cannot take a value or a failure out of `{Self}`",
    label = "expected a `Result`, an `Option` or a `&Maybe`",
    note = "a future needs `.await`, and a borrowed `Option` needs `.as_ref()`"
)]
pub trait Outcome<T, F> {
    /// Returns the value or the failure.
    fn split(self) -> Result<T, F>;
}

#[diagnostic::do_not_recommend]
impl<T, F> Outcome<T, F> for Result<T, F> {
    #[inline]
    fn split(self) -> Self {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<'a, T> Outcome<&'a T, &'a Error> for &'a Result<T, Error> {
    #[inline]
    fn split(self) -> Result<&'a T, &'a Error> {
        self.as_ref()
    }
}

#[diagnostic::do_not_recommend]
impl<'a, T, E> Outcome<&'a T, Traced<E>> for &'a Result<T, Traced<E>> {
    #[inline]
    fn split(self) -> Result<&'a T, Traced<E>> {
        self.as_ref().map_err(Traced::clone)
    }
}

#[diagnostic::do_not_recommend]
impl<T> Outcome<T, Missing> for Option<T> {
    #[inline]
    fn split(self) -> Result<T, Missing> {
        self.ok_or(Missing)
    }
}

/// Returns the value or the failure in `outcome`.
#[inline]
pub fn split<T, F>(outcome: impl Outcome<T, F>) -> Result<T, F> {
    outcome.split()
}

/// Turns `failure` into an error that has passed `site`. All sites with one type of failure share
/// this code.
#[cold]
#[inline(never)]
pub fn fail<X: FromFailure<F, Marker>, F, Marker>(failure: F, site: Site) -> X {
    X::from_failure(failure, Some(site))
}

/// As `fail`, but a failure that needs no conversion gets its frame without a call.
///
/// That takes a tenth to a third off a failure through 8 sites, by processor, and adds about 50 bytes
/// of code to each.
#[cold]
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn fail_in_line<X: FromFailure<F, Marker>, F, Marker>(failure: F, site: Site) -> X {
    match X::unconverted(failure) {
        Ok(error) => X::from_untyped(error.into_untyped().with_site(site)),
        Err(failure) => fail(failure, site),
    }
}

/// As `fail` and then `return_error`.
///
/// If the result is small enough for registers, one shared function does both, so the caller can jump
/// to it and need not be returned to. A larger result would be written through a pointer, and the
/// compiler could then no longer keep a success out of memory.
#[cold]
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn return_error_at<R: Fallible<X>, X: FromFailure<F, Marker>, F, Marker>(
    failure: F,
    site: Site,
) -> R {
    #[cold]
    #[inline(never)]
    fn both<R: Fallible<X>, X: FromFailure<F, Marker>, F, Marker>(failure: F, site: Site) -> R {
        R::failed(fail_in_line(failure, site))
    }

    if const { size_of::<R>() <= size_of::<[usize; 2]>() } {
        both(failure, site)
    } else {
        R::failed(fail(failure, site))
    }
}

/// As `fail`, with a message that has no placeholders.
#[cold]
#[inline(never)]
pub fn fail_with_literal<X: FromFailure<F, Marker>, F, Marker>(
    failure: F,
    site: Site,
    message: &'static str,
) -> X {
    X::with_context_at(failure, message, site)
}

/// As `fail`, with a message to format. It is stored as by [`from_format`](super::from_format).
#[cold]
#[inline(never)]
pub fn fail_with_format<X: FromFailure<F, Marker>, F, Marker>(
    failure: F,
    site: Site,
    message: Arguments<'_>,
    has_arguments: bool,
) -> X {
    match message.as_str() {
        Some(literal) if !has_arguments => X::with_context_at(failure, literal, site),
        _ => X::with_context_at(failure, lenient::format(message), site),
    }
}

/// Sets the kind of either type of error.
#[inline]
pub fn with_kind<X: Traceable>(kind: ErrorKind, error: X) -> X {
    error.map_untyped(|error| error.with_kind(kind))
}

/// A return type that can carry the error `X`, which is an [`Error`] or a [`Traced`].
#[diagnostic::on_unimplemented(
    message = "cannot return an error from a function that returns `{Self}`",
    label = "this returns early on failure",
    note = "return a `Maybe`, or a `Result` whose error type is a `Traced` or is `From<errframe::Error>`",
    note = "to handle the failure here, use `try_!` or `format_err!`"
)]
pub trait Fallible<X> {
    /// Returns the failure.
    fn failed(error: X) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T, E: From<Error>> Fallible<Error> for Result<T, E> {
    #[inline]
    fn failed(error: Error) -> Self {
        Err(error.into())
    }
}

#[diagnostic::do_not_recommend]
impl<T, E> Fallible<Traced<E>> for Result<T, Traced<E>> {
    #[inline]
    fn failed(error: Traced<E>) -> Self {
        Err(error)
    }
}

#[diagnostic::do_not_recommend]
impl<T, E, X> Fallible<X> for Poll<Result<T, E>>
where
    Result<T, E>: Fallible<X>,
{
    #[inline]
    fn failed(error: X) -> Self {
        Poll::Ready(Fallible::failed(error))
    }
}

#[diagnostic::do_not_recommend]
impl<T, E, X> Fallible<X> for Poll<Option<Result<T, E>>>
where
    Result<T, E>: Fallible<X>,
{
    #[inline]
    fn failed(error: X) -> Self {
        Poll::Ready(Some(Fallible::failed(error)))
    }
}

/// Returns `error` as `?` would.
#[inline]
pub fn return_error<R: Fallible<X>, X>(error: X) -> R {
    R::failed(error)
}
