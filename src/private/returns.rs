//! A function's return type, as `#[traced]`, `bail!` and `ensure!` ask about it.

use core::marker::PhantomData;
use core::task::Poll;

use crate::choice::choices;

/// Stands for a return type `R`, so that a `Maybe` is known by its type and not by its spelling.
///
/// Each method has its own order of choices, of which the last takes any type.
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

/// A `Result`, bare or inside any `Option`s and `Poll`s: what a traced function can return a failure in.
pub trait HoldsResult {
    /// What it fails with.
    type Failure;

    /// Updates a failure, while a success stays where it is in memory. That takes a body without any
    /// `drop`, which rustc can inline before LLVM runs; so `update` is `Copy`.
    fn update_failure(self, update: impl Copy + FnOnce(Self::Failure) -> Self::Failure) -> Self;
}

impl<T, F> HoldsResult for Result<T, F> {
    type Failure = F;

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

macro_rules! holders {
    ($($holder:ident),*) => {$(
        impl<R: HoldsResult> HoldsResult for $holder<R> {
            type Failure = R::Failure;

            #[inline]
            fn update_failure(self, update: impl Copy + FnOnce(R::Failure) -> R::Failure) -> Self {
                self.map(|result| result.update_failure(update))
            }
        }
    )*};
}

holders!(Option, Poll);

/// A `Result`, or a `Poll` of one: what `?` takes a failure out of, and puts one into.
pub trait ResultLike: HoldsResult {
    /// The same type, failing with `X`.
    type With<X>;

    /// As `Result::map_err`.
    fn map_failure<X>(self, map: impl FnOnce(Self::Failure) -> X) -> Self::With<X>;
}

impl<T, F> ResultLike for Result<T, F> {
    type With<X> = Result<T, X>;

    #[inline]
    fn map_failure<X>(self, map: impl FnOnce(F) -> X) -> Result<T, X> {
        match self {
            Ok(value) => Ok(value),
            Err(failure) => Err(rarely(map, failure)),
        }
    }
}

/// Calls `map`, and tells the compiler that the branch is seldom taken, which it cannot see through a
/// closure. Otherwise a success jumps over the failure's code.
#[cold]
#[cfg_attr(not(debug_assertions), inline(always))]
fn rarely<F, X>(map: impl FnOnce(F) -> X, failure: F) -> X {
    map(failure)
}

/// The two kinds of `Poll` have a `map_err` each, but no trait in common.
macro_rules! polls {
    ($($poll:ty => $with:ty),*) => {$(
        impl<T, F> ResultLike for $poll {
            type With<X> = $with;

            #[inline]
            fn map_failure<X>(self, map: impl FnOnce(F) -> X) -> $with {
                self.map_err(map)
            }
        }
    )*};
}

polls! {
    Poll<Result<T, F>> => Poll<Result<T, X>>,
    Poll<Option<Result<T, F>>> => Poll<Option<Result<T, X>>>
}
