//! The run-time half of `#[traced]`.

use core::marker::PhantomData;
use core::ops::Deref;
use core::task::Poll;

use super::just::{ByFrom, fail};
use crate::error::Error;
use crate::site::Site;

/// Stands for a function's return type `R`, so that a `Maybe` is known by its type and not by its
/// spelling. For any other `R`, method lookup falls through `Deref` to `Untraced`.
pub struct Returns<R>(PhantomData<fn() -> R>);

impl<R> Returns<R> {
    /// A value whose type is yet to be inferred.
    pub const UNKNOWN: Self = Self(PhantomData);

    /// Is returned in a branch that never runs, which tells the compiler what `R` is.
    pub fn value(&self) -> R {
        unreachable!()
    }
}

impl<T> Returns<Result<T, Error>> {
    /// Adds `site` to the failure in `operand`.
    #[inline]
    pub fn pass<Traced>(&self, operand: impl Operand<Traced>, site: &'static Site) -> Traced {
        operand.pass(site)
    }
}

/// Leaves the `?` of a function as it is.
pub struct Untraced;

impl Untraced {
    /// Returns `operand`.
    #[inline]
    pub fn pass<O>(&self, operand: O, _: &'static Site) -> O {
        operand
    }
}

impl<R> Deref for Returns<R> {
    type Target = Untraced;

    #[inline]
    fn deref(&self) -> &Untraced {
        &Untraced
    }
}

/// What `?` takes in a function that returns a `Maybe`.
#[diagnostic::on_unimplemented(
    message = "`?` cannot be used on `{Self}` in a function that returns a `Maybe`",
    label = "expected a `Result` whose error converts into `errframe::Error`",
    note = "`just!(…)` also takes an `Option`, and a `Result` of a string or a boxed error"
)]
pub trait Operand<Traced> {
    /// Converts the failure, and adds `site` to it.
    fn pass(self, site: &'static Site) -> Traced;
}

#[diagnostic::do_not_recommend]
impl<T, F: Into<Error>> Operand<Result<T, Error>> for Result<T, F> {
    #[inline(always)]
    fn pass(self, site: &'static Site) -> Result<T, Error> {
        match self {
            Ok(value) => Ok(value),
            Err(failure) => Err(fail::<ByFrom>(failure, site)),
        }
    }
}

#[diagnostic::do_not_recommend]
impl<T, F: Into<Error>> Operand<Poll<Result<T, Error>>> for Poll<Result<T, F>> {
    #[inline(always)]
    fn pass(self, site: &'static Site) -> Poll<Result<T, Error>> {
        self.map_err(|failure| fail::<ByFrom>(failure, site))
    }
}

#[diagnostic::do_not_recommend]
impl<T, F: Into<Error>> Operand<Poll<Option<Result<T, Error>>>> for Poll<Option<Result<T, F>>> {
    #[inline(always)]
    fn pass(self, site: &'static Site) -> Poll<Option<Result<T, Error>>> {
        self.map_err(|failure| fail::<ByFrom>(failure, site))
    }
}
