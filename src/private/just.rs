//! The run-time half of `just!` and `try_!`.

use alloc::string::String;
use core::any::type_name;
use core::fmt::{Arguments, Display};
use core::panic::Location;
use core::ptr;
use core::task::Poll;

use super::format_err::render;
use crate::context::missing;
use crate::error::Error;
use crate::error::layer::{Node, Step, Trace};
use crate::payload::BoxedError;
use crate::site::Site;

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
    #[inline(always)]
    fn split(self) -> Self {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<'a, T> Outcome<&'a T, &'a Error> for &'a Result<T, Error> {
    #[inline(always)]
    fn split(self) -> Result<&'a T, &'a Error> {
        self.as_ref()
    }
}

#[diagnostic::do_not_recommend]
impl<T> Outcome<T, Missing> for Option<T> {
    #[inline(always)]
    fn split(self) -> Result<T, Missing> {
        self.ok_or(Missing)
    }
}

/// Returns the value or the failure in `outcome`.
#[inline]
pub fn split<T, F>(outcome: impl Outcome<T, F>) -> Result<T, F> {
    outcome.split()
}

/// The failure of an `Option`.
pub struct Missing;

/// A failure that can become an [`Error`]. The marker keeps the blanket impl apart from the others,
/// and unlike method probing it can wait until the failure's type is inferred.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be turned into an `errframe::Error`",
    label = "this fails with `{Self}`",
    note = "implement `std::error::Error` for it, or convert it with `.map_err(Error::msg)`",
    note = "an error must also be `Send + Sync + 'static`"
)]
pub trait IntoError<Marker>: Sized {
    /// Converts the failure, with `site` as the step's one frame, or with no frame.
    fn into_error(self, site: Option<&'static Site>) -> Error;

    /// Converts the failure, with one frame that carries `message`.
    #[inline]
    fn explain<C: Display + Send + Sync + 'static>(self, message: C, site: &'static Site) -> Error {
        self.into_error(None).explain(message, Step::Site(site))
    }
}

/// Marks whatever `?` converts.
pub enum ByFrom {}

/// Marks what `?` does not convert.
pub enum ByHand {}

#[diagnostic::do_not_recommend]
impl<F: Into<Error>> IntoError<ByFrom> for F {
    #[inline(always)]
    fn into_error(self, site: Option<&'static Site>) -> Error {
        // Both ways give the same error, so a name is identity enough. `TypeId` needs `'static`.
        if type_name::<F>() == type_name::<Error>() {
            self.into().pass(step(site))
        } else {
            convert(self, site)
        }
    }
}

#[diagnostic::do_not_recommend]
impl IntoError<ByHand> for BoxedError {
    #[cold]
    fn into_error(self, site: Option<&'static Site>) -> Error {
        Error::boxed(self, step(site))
    }
}

#[cfg(feature = "anyhow")]
#[diagnostic::do_not_recommend]
impl IntoError<ByHand> for anyhow::Error {
    #[cold]
    fn into_error(self, site: Option<&'static Site>) -> Error {
        Error::anyhow(self, step(site))
    }
}

#[diagnostic::do_not_recommend]
impl IntoError<ByHand> for String {
    #[cold]
    fn into_error(self, site: Option<&'static Site>) -> Error {
        Error::message(self, step(site))
    }
}

#[diagnostic::do_not_recommend]
impl IntoError<ByHand> for &'static str {
    #[cold]
    fn into_error(self, site: Option<&'static Site>) -> Error {
        Error::message(self, step(site))
    }
}

#[diagnostic::do_not_recommend]
impl IntoError<ByHand> for Missing {
    #[cold]
    fn into_error(self, site: Option<&'static Site>) -> Error {
        missing("expected a value, found `None`", step(site))
    }

    #[inline]
    fn explain<C: Display + Send + Sync + 'static>(self, message: C, site: &'static Site) -> Error {
        missing(message, Step::Site(site))
    }
}

#[inline(always)]
fn step(site: Option<&'static Site>) -> Step {
    site.map_or(Step::Silent, Step::Site)
}

/// Converts through `From`, which may be the user's own impl.
#[inline(always)]
fn convert<F: Into<Error>>(failure: F, site: Option<&'static Site>) -> Error {
    #[inline(always)]
    #[track_caller]
    fn from_here<F: Into<Error>>(failure: F) -> (Error, &'static Location<'static>) {
        (failure.into(), Location::caller())
    }

    let (mut error, here) = from_here(failure);
    if let Some(site) = site
        && let Some(node) = made_at(&mut error.trace, here)
        && node.tail().is_none()
        && node.try_push(site)
    {
        node.label.caller = None;
        return error;
    }
    move_frames(error, here, site)
}

/// The frames that `From` made for its caller point into this file, at `here`. Moves them to
/// `site`, or drops them if there is none.
#[inline(never)]
fn move_frames(mut error: Error, here: &Location<'_>, site: Option<&'static Site>) -> Error {
    let mut moved = false;
    let mut next = Some(&mut error.trace);
    while let Some(node) = next.and_then(|trace| made_at(trace, here)) {
        node.label.caller = None;
        moved |= site.is_some_and(|site| node.try_push(site));
        next = node.tail_mut();
    }
    if moved { error } else { error.pass(step(site)) }
}

/// Returns the head of `trace`, if it is ours alone and was made for the caller `here`.
#[inline(always)]
fn made_at<'a>(trace: &'a mut Trace, here: &Location<'_>) -> Option<&'a mut Node> {
    trace.head_mut().filter(|node| node.label.caller.is_some_and(|caller| ptr::eq(caller, here)))
}

/// Turns `failure` into an error that has passed `site`. This call is the whole cost of a hop, and
/// all sites with one type of failure share its code.
#[cold]
#[inline(never)]
pub fn fail<Marker>(failure: impl IntoError<Marker>, site: &'static Site) -> Error {
    failure.into_error(Some(site))
}

/// As `fail`, with a message that has no placeholders.
#[cold]
#[inline(never)]
pub fn fail_with_literal<Marker>(
    failure: impl IntoError<Marker>,
    site: &'static Site,
    message: &'static str,
) -> Error {
    failure.explain(message, site)
}

/// As `fail`, with a message to format.
#[cold]
#[inline(never)]
pub fn fail_with_format<Marker>(
    failure: impl IntoError<Marker>,
    site: &'static Site,
    message: Arguments<'_>,
) -> Error {
    match message.as_str() {
        Some(literal) => failure.explain(literal, site),
        None => failure.explain(render(message), site),
    }
}

/// A return type that can carry an [`Error`].
#[diagnostic::on_unimplemented(
    message = "`just!` cannot return an error from a function that returns `{Self}`",
    label = "this returns early on failure",
    note = "return a `Maybe`, or a `Result` whose error type is `From<errframe::Error>`",
    note = "to handle the failure here, use `try_!`"
)]
pub trait Fallible {
    /// Returns the failure.
    fn failed(error: Error) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T, E: From<Error>> Fallible for Result<T, E> {
    #[inline(always)]
    fn failed(error: Error) -> Self {
        Err(error.into())
    }
}

#[diagnostic::do_not_recommend]
impl<T, E: From<Error>> Fallible for Poll<Result<T, E>> {
    #[inline(always)]
    fn failed(error: Error) -> Self {
        Poll::Ready(Err(error.into()))
    }
}

#[diagnostic::do_not_recommend]
impl<T, E: From<Error>> Fallible for Poll<Option<Result<T, E>>> {
    #[inline(always)]
    fn failed(error: Error) -> Self {
        Poll::Ready(Some(Err(error.into())))
    }
}

/// Returns `error` as `?` would.
#[inline]
pub fn give_up<R: Fallible>(error: Error) -> R {
    R::failed(error)
}
