//! The run-time half of `bail!` and `ensure!`: returning a new failure as the function's own type.

use core::marker::PhantomData;

use super::conversion::{IntoTraced, WrapsError};
use super::format_err::Make;
use super::just::{Fallible, fail, with_kind};
use super::returns::{ResultLike, Returns};
use crate::choice::choices;
use crate::error::{Error, Traced};
use crate::kind::ErrorKind;
use crate::site::Site;
use crate::traceable::Traceable;

// A return type that is not yet known takes the first choice, and so becomes a `Maybe`.
impl<T> Returns<Result<T, Error>> {
    /// Returns an error that was made from a message.
    #[inline]
    pub fn bail(self, error: Error) -> Result<T, Error> {
        Err(error)
    }
}

impl<E, R: ResultLike<Failure = Traced<E>> + Fallible<Traced<E>>> Returns<R, 1> {
    /// Returns an error that was made from a message, inside an `E`.
    #[inline]
    pub fn bail(self, error: Error) -> R
    where
        E: WrapsError,
    {
        R::failed(E::wrap(error))
    }
}

impl<R> Returns<R, 2> {
    /// Returns an error that was made from a message, through `From`.
    #[inline]
    pub fn bail(self, error: Error) -> R
    where
        R: Fallible<Error>,
    {
        R::failed(error)
    }
}

impl<R> Returns<R> {
    /// Adds the type of the value that was given in place of a message.
    #[inline]
    pub fn given<V>(self, _: &V) -> Given<(R, V)> {
        Given(PhantomData)
    }
}

/// Stands for a return type and the type of a value to fail with.
///
/// The choices are: 0, the function fails with an `Error`; 1, with a `Traced`; 2, with the value's own
/// type; 3, anything else.
pub struct Given<Types, const CHOICE: u8 = 0>(PhantomData<fn() -> Types>);

choices!(Given<Types>: 0 -> 1, 1 -> 2, 2 -> 3);

impl<T, V> Given<(Result<T, Error>, V)> {
    /// Makes an `Error`, as `format_err!` does.
    #[inline]
    pub fn bail(
        self,
        maker: impl Make<V>,
        value: V,
        site: Site,
        kind: Option<ErrorKind>,
    ) -> Result<T, Error> {
        Err(with_any_kind(maker.make(value, site), kind))
    }
}

impl<E, R: ResultLike<Failure = Traced<E>> + Fallible<Traced<E>>, V> Given<(R, V), 1> {
    /// Converts the value to an `E`.
    #[inline]
    pub fn bail<Marker>(self, _: impl Sized, value: V, site: Site, kind: Option<ErrorKind>) -> R
    where
        V: IntoTraced<E, Marker>,
    {
        R::failed(with_any_kind(fail::<Traced<E>, _, _>(value, site), kind))
    }
}

impl<T, V> Given<(Result<T, V>, V), 2> {
    /// Returns the value as it is. Going through an `Error` would bury it in the catch-all variant of
    /// its own type, where no caller's `match` finds it.
    #[inline]
    pub fn bail(self, _: impl Sized, value: V, _: Site, _: Option<ErrorKind>) -> Result<T, V> {
        Err(value)
    }
}

impl<R, V> Given<(R, V), 3> {
    /// Makes an `Error`, and converts it through `From`.
    #[inline]
    pub fn bail(self, maker: impl Make<V>, value: V, site: Site, kind: Option<ErrorKind>) -> R
    where
        R: Fallible<Error>,
    {
        R::failed(with_any_kind(maker.make(value, site), kind))
    }
}

#[inline]
fn with_any_kind<X: Traceable>(error: X, kind: Option<ErrorKind>) -> X {
    match kind {
        Some(kind) => with_kind(kind, error),
        None => error,
    }
}
