//! All that the caches know about [`Error`]: the copy that is stored, and the failure of a cycle.

use core::error::Error as StdError;
use core::marker::PhantomData;
use std::rc::Rc;
use std::sync::Arc;

use super::options::Options;
use super::stack::Caller;
use crate::choice::choices;
use crate::error::{Error, Step, Traced};
pub(super) use crate::error::{Maybe, copy_for_store};
use crate::kind::ErrorKind;
use crate::site::Site;
use crate::traceable::Traceable;

/// Chooses by method probing what a cached function that returns a `V` does with failures.
///
/// `options` gives its defaults, and takes a closure that calls `cycle`, which gives the result of
/// a call that needs its own.
pub struct OutputType<V, const CHOICE: u8 = 0>(PhantomData<fn() -> V>);

choices!(OutputType<V>: 0 -> 1, 1 -> 2, 2 -> 3);

impl<V, const CHOICE: u8> OutputType<V, CHOICE> {
    /// The only value.
    pub const PROBE: Self = OutputType(PhantomData);
}

#[allow(missing_docs, reason = "the type explains them")]
impl<T> OutputType<Maybe<T>> {
    pub fn cycle(&self, message: &'static str, site: Site) -> Maybe<T> {
        Err(Error::msg_at_site(message, site).with_kind(ErrorKind::Cycle))
    }
}

#[allow(missing_docs, reason = "the type explains them")]
impl<T, E: StdError + From<Error> + Send + Sync + 'static> OutputType<Maybe<T, Traced<E>>> {
    pub fn cycle(&self, message: &'static str, site: Site) -> Maybe<T, Traced<E>> {
        // The frame and the kind go outside too, since `E` need not keep the error as its source.
        let cause = E::from(Error::msg_at(message, Step::NoFrame).with_kind(ErrorKind::Cycle));
        Err(Traced::new_at(cause, Step::Site(site)).with_kind(ErrorKind::Cycle))
    }
}

/// A program that comes from anyhow, whose error is not `Clone`, caches it behind a pointer.
macro_rules! behind_pointer {
    ($($pointer:ident),*) => {$(
        #[allow(missing_docs, reason = "the type explains them")]
        impl<T: Clone, E: Traceable + Clone> OutputType<Result<T, $pointer<E>>> {
            pub fn options(
                &self,
                _: fn(Caller) -> Result<T, $pointer<E>>,
            ) -> Options<Result<T, $pointer<E>>> {
                let mut options = Options::<Result<T, $pointer<E>>>::for_result();
                options.clone_failure =
                    Some(|result| result.clone().map_err(|it| $pointer::new(E::clone(&it))));
                options
            }
        }
    )*};
}

behind_pointer!(Arc, Rc);

#[allow(missing_docs, reason = "the type explains them")]
impl<T, E: Traceable + Clone> OutputType<Result<T, E>, 1> {
    pub fn options(&self, on_cycle: fn(Caller) -> Result<T, E>) -> Options<Result<T, E>> {
        let mut options = Options::<Result<T, E>>::for_result();
        options.on_cycle = Some(on_cycle);
        options.is_cycle = |result| {
            result.as_ref().is_err_and(|it| it.clone().into_untyped().kind() == ErrorKind::Cycle)
        };
        options
    }
}

#[allow(missing_docs, reason = "the type explains them")]
impl<T, E> OutputType<Result<T, E>, 2> {
    pub fn options(&self, _: fn(Caller) -> Result<T, E>) -> Options<Result<T, E>> {
        Options::for_result()
    }
}

#[allow(missing_docs, reason = "the type explains them")]
impl<V> OutputType<V, 3> {
    pub fn options(&self, _: fn(Caller) -> V) -> Options<V> {
        Options::standard()
    }

    pub fn cycle(&self, message: &'static str, _: Site) -> V {
        panic!("a cycle of cached calls: {message}, and its error type is not `From<Error>`")
    }
}

/// Returns the defaults of a `Cache`.
pub(super) fn options_for_maybe<T>() -> Options<Maybe<T>> {
    OutputType::<Maybe<T>, 1>::PROBE.options(|caller| {
        let step = caller.map_or(Step::NoFrame, Step::Caller);
        Err(Error::msg_at("a cached key needs its own result", step).with_kind(ErrorKind::Cycle))
    })
}
