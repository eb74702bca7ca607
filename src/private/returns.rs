//! A function's return type, as `#[traced]`, `bail!` and `ensure!` ask about it.

use core::marker::PhantomData;
use core::task::Poll;

use super::choice::choices;

/// Stands for a return type `R`, so that a `Maybe` is known by its type and not by its spelling.
///
/// The choices are: 0, it fails with an `Error`; 1, with a `Traced`; 2, anything else.
pub struct Returns<R, const CHOICE: u8 = 0>(PhantomData<fn() -> R>);

choices!(Returns<R>: 0 -> 1, 1 -> 2);

impl<R> Returns<R> {
    /// The only value.
    pub const TYPE: Self = Self(PhantomData);

    /// Stands in a branch that never runs, to tell the compiler that its type is `R`.
    pub fn value(self) -> R {
        unreachable!()
    }
}

/// A `Result`, or a `Poll` of one: what `?` takes, and what can be returned, in a traced function.
#[diagnostic::on_unimplemented(
    message = "`?` cannot be used on `{Self}` in a function that returns a `Maybe`",
    label = "expected a `Result`",
    note = "`just!(…)` also takes an `Option`, and a `Result` of a string or a boxed error"
)]
pub trait ResultLike {
    /// What it fails with.
    type Failure;
    /// The same type, failing with `X`.
    type With<X>;

    /// As `Result::map_err`.
    fn map_failure<X>(self, map: impl FnOnce(Self::Failure) -> X) -> Self::With<X>;

    /// As `map_failure`, but a success stays where it is in memory. That takes a body without any
    /// `drop`, which rustc can inline before LLVM runs; so `update` is `Copy`.
    fn update_failure(self, update: impl Copy + FnOnce(Self::Failure) -> Self::Failure) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T, F> ResultLike for Result<T, F> {
    type Failure = F;
    type With<X> = Result<T, X>;

    #[inline]
    fn map_failure<X>(self, map: impl FnOnce(F) -> X) -> Result<T, X> {
        match self {
            Ok(value) => Ok(value),
            Err(failure) => Err(rarely(map, failure)),
        }
    }

    #[inline]
    fn update_failure(self, update: impl Copy + FnOnce(F) -> F) -> Self {
        match self {
            // Once some arm moves the value, rustc sees that `Err` leaves nothing to drop.
            Ok(value) if false => Ok(value),
            Ok(_) => self,
            Err(failure) => Err(rarely(update, failure)),
        }
    }
}

/// Calls `map`, and tells the compiler that the branch is seldom taken, which it cannot see through a
/// closure. Otherwise a success jumps over the failure's code, and takes up to 40% longer.
#[cold]
#[cfg_attr(not(debug_assertions), inline(always))]
fn rarely<F, X>(map: impl FnOnce(F) -> X, failure: F) -> X {
    map(failure)
}

/// The two kinds of `Poll` have a `map_err` each, but no trait in common.
macro_rules! polls {
    ($($poll:ty => $with:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T, F> ResultLike for $poll {
            type Failure = F;
            type With<X> = $with;

            #[inline]
            fn map_failure<X>(self, map: impl FnOnce(F) -> X) -> $with {
                self.map_err(map)
            }

            #[inline]
            fn update_failure(self, update: impl Copy + FnOnce(F) -> F) -> Self {
                self.map_err(update)
            }
        }
    )*};
}

polls! {
    Poll<Result<T, F>> => Poll<Result<T, X>>,
    Poll<Option<Result<T, F>>> => Poll<Option<Result<T, X>>>
}
