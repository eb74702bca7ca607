//! The run-time half of `#[traced]`.
//!
//! | method of [`Returns`] | goes around |
//! |---|---|
//! | `pass` | the operand of a `?` under plain `#[traced]` |
//! | `pass_all` | the same under `#[traced]` |
//! | `leave` | a tail expression, or the value of a `return` or a `break` |
//!
//! The closures are `inline(always)` because they run in a cold branch, where they would otherwise
//! stay calls. A failure through 8 sites then takes a quarter longer.

use core::ops::ControlFlow;
use core::task::Poll;

use super::conversion::{ByFrom, FromFailure, IntoError, IntoTraced};
use super::just::{fail, fail_in_line};
use super::returns::{ResultLike, Returns};
use crate::error::{Error, Traced};
use crate::raw::SameType;
use crate::site::{InLine, Site};
use crate::traceable::Traceable;

/// A site that a failure is passing.
pub trait Passing: Copy {
    /// Converts `failure`, and adds the site to it.
    fn fail<X: FromFailure<F, Marker>, F, Marker>(self, failure: F) -> X;
}

impl Passing for Site {
    #[inline]
    fn fail<X: FromFailure<F, Marker>, F, Marker>(self, failure: F) -> X {
        fail(failure, self)
    }
}

impl Passing for InLine {
    #[cold]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fail<X: FromFailure<F, Marker>, F, Marker>(self, failure: F) -> X {
        fail_in_line(failure, self.into())
    }
}

/// The site of a macro call, as in `Err(name!(…))`. If the macro is one of ours, under whatever name,
/// it has recorded this position already.
#[derive(Clone, Copy)]
pub struct AtMacro<SiteType>(pub SiteType);

impl<SiteType: Copy + Into<Site>> Passing for AtMacro<SiteType> {
    #[cold]
    #[inline(never)]
    fn fail<X: FromFailure<F, Marker>, F, Marker>(self, failure: F) -> X {
        X::from_failure(failure, None).map_untyped(|error| error.with_site_once(self.0.into()))
    }
}

impl<T> Returns<Result<T, Error>> {
    /// Converts a failure to an `Error`, and adds `site`.
    #[inline]
    pub fn pass<O: ResultLike<Failure: IntoError<ByFrom>>>(
        self,
        operand: O,
        site: impl Passing,
    ) -> O::With<Error> {
        self.pass_all(operand, site)
    }
}

impl<R: ResultLike<Failure = Error>> Returns<R> {
    /// Converts a failure to an `Error`, and adds `site`.
    #[inline]
    pub fn pass_all<O: ResultLike<Failure: IntoError<ByFrom>>>(
        self,
        operand: O,
        site: impl Passing,
    ) -> O::With<Error> {
        operand.map_failure(
            #[inline(always)]
            |failure| site.fail(failure),
        )
    }

    /// Adds `site` to a failure.
    #[inline]
    pub fn leave(self, result: R, site: impl Passing) -> R {
        result.update_failure(
            #[inline(always)]
            move |error| site.fail(error),
        )
    }
}

impl<E, R: ResultLike<Failure = Traced<E>>> Returns<R, 1> {
    /// Converts a failure to a `Traced`, and adds `site`.
    #[inline]
    pub fn pass<O: ResultLike<Failure: IntoTraced<E, Marker>>, Marker>(
        self,
        operand: O,
        site: impl Passing,
    ) -> O::With<Traced<E>> {
        self.pass_all(operand, site)
    }

    /// As `pass`.
    #[inline]
    pub fn pass_all<O: ResultLike<Failure: IntoTraced<E, Marker>>, Marker>(
        self,
        operand: O,
        site: impl Passing,
    ) -> O::With<Traced<E>> {
        operand.map_failure(
            #[inline(always)]
            |failure| site.fail(failure),
        )
    }

    /// Adds `site` to a failure.
    #[inline]
    pub fn leave(self, result: R, site: impl Passing) -> R {
        result.update_failure(
            #[inline(always)]
            move |typed| {
                typed.map_untyped(
                    #[inline(always)]
                    move |error| site.fail(error),
                )
            },
        )
    }
}

impl<R> Returns<R, 2> {
    /// Leaves the `?` as it is.
    #[inline]
    pub fn pass<O>(self, operand: O, _: impl Passing) -> O {
        operand
    }

    /// See [`pass_unconverted`].
    #[inline]
    pub fn pass_all<O: Operand>(self, operand: O, site: impl Passing) -> O {
        pass_unconverted(operand, site)
    }

    /// Leaves the result as it is.
    #[inline]
    pub fn leave(self, result: R, _: impl Passing) -> R {
        result
    }
}

/// Adds `site` if `operand` fails with an `Error`, and leaves the conversion to the `?`.
///
/// This serves where the return type is not ours, or is not known, as in a closure. It gives back the
/// type that it takes and asks nothing of the failure, so the compiler infers what it would without it.
#[inline]
pub fn pass_unconverted<O: Operand>(operand: O, site: impl Passing) -> O {
    operand.pass(site)
}

/// Anything that `?` takes.
#[diagnostic::on_unimplemented(
    message = "`?` cannot be used on `{Self}`",
    label = "expected a `Result` or an `Option`"
)]
pub trait Operand: Sized {
    /// Adds `site` to an `Error`.
    #[inline]
    fn pass(self, _: impl Passing) -> Self {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<T> Operand for Option<T> {}

#[diagnostic::do_not_recommend]
impl<B, C> Operand for ControlFlow<B, C> {}

macro_rules! result_operands {
    ($($operand:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T, F> Operand for $operand {
            #[inline]
            fn pass(self, site: impl Passing) -> Self {
                self.update_failure(#[inline(always)] move |failure| match SameType::<F, Error>::check() {
                    Some(same) => same.to_theirs(site.fail(same.to_ours(failure))),
                    None => failure,
                })
            }
        }
    )*};
}

result_operands!(Result<T, F>, Poll<Result<T, F>>, Poll<Option<Result<T, F>>>);
