//! The run-time half of `#[traced]`: the calls that it puts around each way out of a function.
//!
//! | written | becomes |
//! |---|---|
//! | `operand?` | `Question(operand, returns, PhantomData).pass(&SITES, 3, ())?` |
//! | a tail, or the value of a `return` | `returns.leave(value, &SITES, 3, ())` |
//! | a future that is returned | `returns.forward(future, &SITES, 3)` |
//! | a closure's new failure | `pass_unconverted(value, &SITES, 3, ())` |
//!
//! Each takes a value of any type, and passes on one that it has no use for. So the only error in a
//! wrong program is the one that the compiler gives without the attribute.
//!
//! The closures are `inline(always)` because they run in a cold branch, where they would otherwise
//! stay calls.

use core::marker::PhantomData;

use super::conversion::{ByFrom, FromFailure, IntoError, IntoTraced};
use super::just::{fail, fail_in_line};
use super::returns::{HoldsResult, ResultLike, Returns};
use crate::error::{Error, Traced};
use crate::raw::{BoxedFuture, MapOutput, SameType};
use crate::site::{Site, SiteTable};
use crate::traceable::Traceable;

/// A function with more sites than this records them through one shared call. In line, each site is
/// faster, but takes four times the code and twice the time to build.
const MAX_SITES_IN_LINE: usize = 2;

/// What a site does besides adding its frame. Most do nothing more, which is `()`.
pub trait Extra: Copy {
    /// See [`AtMacro`].
    const IS_MACRO: bool = false;

    /// Runs after the frame is added.
    #[inline(always)]
    fn finish<X: Traceable>(self, error: X) -> X {
        error
    }
}

impl Extra for () {}

/// The site is a macro call, as in `Err(name!(…))`. If the macro is one of ours, under whatever name,
/// it has recorded this position already.
#[derive(Clone, Copy)]
pub struct AtMacro<Inner>(pub Inner);

impl<Inner: Extra> Extra for AtMacro<Inner> {
    const IS_MACRO: bool = true;

    #[inline]
    fn finish<X: Traceable>(self, error: X) -> X {
        self.0.finish(error)
    }
}

/// Converts `failure`, and adds a site to it.
#[cold]
#[cfg_attr(not(debug_assertions), inline(always))]
fn record<X: FromFailure<F, Marker>, F, Marker, E: Extra, const N: usize>(
    failure: F,
    sites: &'static SiteTable<N>,
    index: usize,
    extra: E,
) -> X {
    #[cold]
    #[inline(never)]
    fn fail_once<X: FromFailure<F, Marker>, F, Marker>(failure: F, site: Site) -> X {
        X::from_failure(failure, None).map_untyped(|error| error.with_site_once(site))
    }

    let site = sites.site(index);
    extra.finish(if E::IS_MACRO {
        fail_once(failure, site)
    } else if const { N <= MAX_SITES_IN_LINE } {
        fail_in_line(failure, site)
    } else {
        fail(failure, site)
    })
}

/// The operand of a `?`, in a function that returns an `R`. Method lookup infers `Way`, as it chooses
/// one of the three `pass` methods.
pub struct Question<O, R, Way>(pub O, pub Returns<R>, pub PhantomData<Way>);

/// The `Way` of a `?` that converts to an `Error`.
pub enum ToError {}

/// The `Way` of a `?` that converts to a `Traced`.
pub struct ToTraced<Marker>(Marker);

impl<O, R> Question<O, R, ToError>
where
    O: ResultLike<Failure: IntoError<ByFrom>>,
    R: ResultLike<Failure = Error>,
{
    /// Converts a failure to an `Error`, and adds the site.
    #[inline]
    pub fn pass<const N: usize>(
        self,
        sites: &'static SiteTable<N>,
        index: usize,
        extra: impl Extra,
    ) -> O::With<Error> {
        self.0.map_failure(
            #[inline(always)]
            move |failure| record(failure, sites, index, extra),
        )
    }
}

impl<O, R, E, Marker> Question<O, R, ToTraced<Marker>>
where
    O: ResultLike<Failure: IntoTraced<E, Marker>>,
    R: ResultLike<Failure = Traced<E>>,
{
    /// Converts a failure to a `Traced`, and adds the site.
    #[inline]
    pub fn pass<const N: usize>(
        self,
        sites: &'static SiteTable<N>,
        index: usize,
        extra: impl Extra,
    ) -> O::With<Traced<E>> {
        self.0.map_failure(
            #[inline(always)]
            move |failure| record(failure, sites, index, extra),
        )
    }
}

/// The last choice of `pass`, which leaves the conversion to the `?`.
pub trait PassUnconverted<O> {
    /// See [`pass_unconverted`].
    fn pass<Index, const N: usize>(
        self,
        sites: &'static SiteTable<N>,
        index: Index,
        extra: impl Extra,
    ) -> O
    where
        O: AnyValue<Index>;
}

impl<O, R> PassUnconverted<O> for Question<O, R, ()> {
    #[inline]
    fn pass<Index, const N: usize>(
        self,
        sites: &'static SiteTable<N>,
        index: Index,
        extra: impl Extra,
    ) -> O
    where
        O: AnyValue<Index>,
    {
        self.0.pass_on(sites, index, extra)
    }
}

/// Adds the site if `value` fails with an `Error` or a `Traced`.
///
/// This serves where the return type is not ours, or is not known, as in a closure. It gives back the
/// type that it takes and asks nothing of it, so the compiler infers what it would without it.
#[inline]
pub fn pass_unconverted<O: AnyValue<Index>, Index, const N: usize>(
    value: O,
    sites: &'static SiteTable<N>,
    index: Index,
    extra: impl Extra,
) -> O {
    value.pass_on(sites, index, extra)
}

/// Tells a `Result` from other values, where method lookup would come too early to know.
///
/// `Index` is the type of an integer literal. If only the impl for all types fits, the literal becomes a
/// `u32`. If both fit, it stays open until all else is inferred, and then is an `i32` as any literal is.
pub trait AnyValue<Index>: Sized {
    /// See [`pass_unconverted`].
    #[inline]
    fn pass_on<const N: usize>(self, _: &'static SiteTable<N>, _: Index, _: impl Extra) -> Self {
        self
    }
}

impl<O> AnyValue<u32> for O {}

impl<O: ResultLike> AnyValue<i32> for O {
    #[inline]
    fn pass_on<const N: usize>(
        self,
        sites: &'static SiteTable<N>,
        index: i32,
        extra: impl Extra,
    ) -> Self {
        self.update_failure(
            #[inline(always)]
            move |failure| match SameType::<O::Failure, Error>::check_wrapped() {
                Some(same) => {
                    same.to_theirs(record(same.to_ours(failure), sites, index as usize, extra))
                }
                None => failure,
            },
        )
    }
}

impl<R: HoldsResult<Failure: Traceable>> Returns<R> {
    /// Adds the site to a failure.
    #[inline]
    pub fn leave<const N: usize>(
        self,
        result: R,
        sites: &'static SiteTable<N>,
        index: usize,
        extra: impl Extra,
    ) -> R {
        result.update_failure(
            #[inline(always)]
            move |failure| {
                Traceable::from_untyped(record(failure.into_untyped(), sites, index, extra))
            },
        )
    }

    /// Adds the site to the failure that `future` will give.
    #[inline]
    pub fn forward<F: Future<Output = R>, const N: usize>(
        self,
        future: F,
        sites: &'static SiteTable<N>,
        index: usize,
    ) -> impl Future<Output = R> + use<F, R, N> {
        let site = sites.site(index);
        MapOutput::new(future, move |output| with_site(output, site))
    }
}

impl<R: BoxedFuture<Output: HoldsResult<Failure: Traceable>>> Returns<R, 1> {
    /// Adds the site to the failure that `future` will give.
    #[inline]
    pub fn leave<const N: usize>(
        self,
        future: R,
        sites: &'static SiteTable<N>,
        index: usize,
        _: impl Extra,
    ) -> R {
        future.map_output(with_site, sites.site(index))
    }
}

impl<R> Returns<R, 2> {
    /// Leaves the result as it is.
    #[inline]
    pub fn leave(self, result: R, _: impl Copy, _: usize, _: impl Extra) -> R {
        result
    }

    /// Leaves the future as it is.
    #[inline]
    pub fn forward<F>(self, future: F, _: impl Copy, _: usize) -> F {
        future
    }
}

#[inline]
fn with_site<R: HoldsResult<Failure: Traceable>>(result: R, site: Site) -> R {
    result.update_failure(move |failure| failure.map_untyped(|error| fail(error, site)))
}
