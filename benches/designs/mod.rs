//! One call path, which every way of carrying an error is put through.
#![allow(dead_code, reason = "each benchmark uses a part of this")]

pub mod lists;

use std::hint::black_box;
use std::marker::PhantomData;

/// The typed error that every design starts from.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("failure {0}")]
pub struct Failure(pub u32);

/// A way to carry an error. Its methods are inlined into the functions of the path.
pub trait Design {
    const NAME: &str;
    type Error;

    fn origin(failure: Failure) -> Self::Error;

    /// Adds one to a value, or passes an error on.
    fn hop(result: Result<u64, Self::Error>) -> Result<u64, Self::Error>;
}

/// A design whose failure can be kept and thrown again.
pub trait Rethrow: Design {
    type Stored: Sync;

    fn store(error: Self::Error) -> Self::Stored;

    fn rethrow(stored: &Self::Stored) -> Self::Error;
}

/// A chain of functions that are never inlined.
pub trait Path<D: Design> {
    type Input<'a>
    where
        D: 'a;

    fn run(input: Self::Input<'_>) -> Result<u64, D::Error>;
}

/// Fails anew when it is given an odd number.
pub enum Fresh {}

impl<D: Design> Path<D> for Fresh {
    type Input<'a>
        = u32
    where
        D: 'a;

    #[inline(never)]
    fn run(number: u32) -> Result<u64, D::Error> {
        if number.is_multiple_of(2) { Ok(number.into()) } else { Err(D::origin(Failure(number))) }
    }
}

/// Gives a stored result, as a cache does.
pub enum Stored {}

impl<D: Rethrow> Path<D> for Stored {
    type Input<'a>
        = &'a Result<u64, D::Stored>
    where
        D: 'a;

    #[inline(never)]
    fn run(stored: &Result<u64, D::Stored>) -> Result<u64, D::Error> {
        stored.as_ref().copied().map_err(D::rethrow)
    }
}

pub struct Hop<P>(PhantomData<P>);

impl<D: Design, P: Path<D>> Path<D> for Hop<P> {
    type Input<'a>
        = P::Input<'a>
    where
        D: 'a;

    #[inline(never)]
    fn run(input: P::Input<'_>) -> Result<u64, D::Error> {
        D::hop(P::run(input))
    }
}

pub type Hops3<P> = Hop<Hop<Hop<P>>>;
pub type Hops8<P> = Hop<Hop<Hops3<Hops3<P>>>>;
type Hops32<P> = Hops8<Hops8<Hops8<Hops8<P>>>>;
pub type Hops64<P> = Hops32<Hops32<P>>;

pub fn succeed<D: Design>() -> Result<u64, D::Error> {
    <Hops8<Fresh> as Path<D>>::run(black_box(2))
}

pub fn fail<D: Design>() -> Result<u64, D::Error> {
    <Hops8<Fresh> as Path<D>>::run(black_box(1))
}

/// Makes a stored failure with `frames` frames.
pub fn stored<D: Rethrow>(frames: usize) -> Result<u64, D::Stored> {
    let mut result = Err(D::origin(Failure(1)));
    for _ in 1..frames {
        result = D::hop(result);
    }
    result.map_err(D::store)
}

/// Throws a stored failure through 3 hops.
pub fn rethrow<D: Rethrow>(stored: &Result<u64, D::Stored>) -> Result<u64, D::Error> {
    <Hops3<Stored> as Path<D>>::run(black_box(stored))
}

pub enum Errframe {}

impl Design for Errframe {
    const NAME: &str = "errframe";
    type Error = errframe::Error;

    #[inline(always)]
    fn origin(failure: Failure) -> Self::Error {
        errframe::format_err!(failure)
    }

    #[inline(always)]
    fn hop(result: errframe::Maybe<u64>) -> errframe::Maybe<u64> {
        Ok(errframe::just!(result) + 1)
    }
}

impl Rethrow for Errframe {
    type Stored = errframe::Error;

    fn store(error: Self::Error) -> Self::Stored {
        error
    }

    #[inline(always)]
    fn rethrow(stored: &Self::Stored) -> Self::Error {
        stored.clone()
    }
}
