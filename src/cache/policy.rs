//! The options of one cache: what it keeps, and for how long.

use core::fmt;
use core::time::Duration;
use std::boxed::Box;

use super::expiry::{Clock, Expiry, Moment};
use super::table::MAX_ENTRIES;
use crate::error::Maybe;

const DEFAULT_CAPACITY: usize = 65_536;

type ResultFn<V, R> = Box<dyn Fn(&V) -> R + Send + Sync>;

/// The options of a cache whose results are `V`s. Each public method sets the option of its name.
pub struct Policy<V> {
    pub(super) capacity: usize,
    pub(super) single_flight: bool,
    pub(super) clock: Clock,
    cache_if: Option<ResultFn<V, bool>>,
    ttl: Option<Duration>,
    error_ttl: Option<Duration>,
    ttl_from: Option<ResultFn<V, Option<Duration>>>,
    stale_if_error: Option<Duration>,
    /// Known for a `Maybe`, and for any `Result` once an option needs it.
    is_error: Option<fn(&V) -> bool>,
    is_maybe: bool,
}

impl<T> Policy<Maybe<T>> {
    pub(super) fn for_maybe() -> Self {
        Policy { is_error: Some(Result::is_err), is_maybe: true, ..Policy::standard() }
    }
}

#[allow(missing_docs, reason = "`CacheBuilder` documents each option")]
impl<V> Policy<V> {
    pub fn standard() -> Self {
        Policy {
            capacity: DEFAULT_CAPACITY,
            single_flight: true,
            clock: Clock::default(),
            cache_if: None,
            ttl: None,
            error_ttl: None,
            ttl_from: None,
            stale_if_error: None,
            is_error: None,
            is_maybe: false,
        }
    }

    pub fn capacity(self, capacity: usize) -> Self {
        Policy { capacity: capacity.min(MAX_ENTRIES), ..self }
    }

    pub fn unbounded(self) -> Self {
        self.capacity(MAX_ENTRIES)
    }

    pub fn cache_if(self, predicate: impl Fn(&V) -> bool + Send + Sync + 'static) -> Self {
        Policy { cache_if: Some(Box::new(predicate)), ..self }
    }

    pub fn ttl(self, ttl: Duration) -> Self {
        Policy { ttl: Some(ttl), ..self }
    }

    pub fn error_ttl(self, ttl: Duration) -> Self
    where
        V: ForErrorTtl,
    {
        Policy { error_ttl: Some(ttl), is_error: Some(V::is_error), ..self }
    }

    pub fn ttl_from(self, ttl: impl Fn(&V) -> Option<Duration> + Send + Sync + 'static) -> Self {
        Policy { ttl_from: Some(Box::new(ttl)), ..self }
    }

    pub fn stale_if_error(self, window: Duration) -> Self
    where
        V: ForStaleIfError,
    {
        Policy { stale_if_error: Some(window), is_error: Some(V::is_error), ..self }
    }

    pub fn clock(self, clock: impl Fn() -> Duration + Send + Sync + 'static) -> Self {
        Policy { clock: Clock::custom(clock), ..self }
    }

    pub fn single_flight(self, single_flight: bool) -> Self {
        Policy { single_flight, ..self }
    }
}

/// What the time limits mean for one new result.
pub(super) struct Timing {
    pub(super) now: Moment,
    pub(super) expiry: Expiry,
    /// Set for a failure that a stored success may replace: when the body may next be tried.
    pub(super) retry_at: Option<Moment>,
}

impl<V> Policy<V> {
    /// Tells whether a call that needs its own result gets a `Cycle` error.
    pub(super) fn reports_cycles(&self) -> bool {
        self.is_maybe && self.single_flight
    }

    pub(super) fn has_time_limit(&self) -> bool {
        self.ttl.is_some() || self.error_ttl.is_some() || self.ttl_from.is_some()
    }

    /// Tells whether `stale_if_error` is set although no success can expire.
    pub(super) fn stale_lacks_ttl(&self) -> bool {
        self.stale_if_error.is_some() && self.ttl.is_none() && self.ttl_from.is_none()
    }

    /// Returns `false` if it is not known how to tell.
    pub(super) fn is_success(&self, value: &V) -> bool {
        self.is_error.is_some_and(|is_error| !is_error(value))
    }

    /// Tells whether a new result is to be stored, and applies the time limits to it.
    #[inline]
    pub(super) fn admit(&self, value: &V) -> (bool, Timing) {
        let is_wanted =
            self.capacity > 0 && self.cache_if.as_ref().is_none_or(|predicate| predicate(value));
        if !self.has_time_limit() {
            return (
                is_wanted,
                Timing { now: Moment::START, expiry: Expiry::NEVER, retry_at: None },
            );
        }
        // One that is already past keeping would only evict another.
        let timing = self.timing(value);
        (is_wanted && timing.now < timing.expiry.kept_until, timing)
    }

    /// Reads the clock, if anything can expire.
    pub(super) fn now(&self) -> Moment {
        if self.has_time_limit() { self.clock.now() } else { Moment::START }
    }

    fn timing(&self, value: &V) -> Timing {
        let now = self.clock.now();
        let after = |limit: Option<Duration>| limit.map(|limit| now.plus(limit));
        let chosen = self.ttl_from.as_ref().and_then(|ttl_from| ttl_from(value));
        let (limit, window, retry_at) = if self.is_success(value) {
            (chosen, self.stale_if_error, None)
        } else {
            let limit = chosen.or(self.error_ttl);
            (limit, None, self.stale_if_error.map(|_| after(limit).unwrap_or(Moment::START)))
        };
        // Under `stale_if_error`, a failure that no limit covers is tried again, not kept for ever.
        let served_until = after(limit.or(self.ttl)).or(retry_at).unwrap_or(Moment::NEVER);
        let kept_until = served_until.plus(window.unwrap_or_default());
        Timing { now, expiry: Expiry { served_until, kept_until, is_stale: false }, retry_at }
    }

    /// Adds the options that are plain values to a `Debug` output.
    pub(super) fn describe(&self, output: &mut fmt::DebugStruct<'_, '_>) -> fmt::Result {
        output
            .field("capacity", &self.capacity)
            .field("ttl", &self.ttl)
            .field("error_ttl", &self.error_ttl)
            .field("stale_if_error", &self.stale_if_error)
            .field("single_flight", &self.single_flight)
            .finish_non_exhaustive()
    }
}

/// Defines a trait that only `Result`s have, whose absence is explained in terms of one option.
macro_rules! result_trait {
    ($name:ident, $message:literal, $label:literal) => {
        /// A `Result`, under any name.
        #[diagnostic::on_unimplemented(message = $message, label = $label)]
        pub trait $name {
            /// Tells whether this is an `Err`.
            fn is_error(&self) -> bool;
        }

        #[diagnostic::do_not_recommend]
        impl<T, E> $name for Result<T, E> {
            fn is_error(&self) -> bool {
                self.is_err()
            }
        }
    };
}

result_trait!(
    ForErrorTtl,
    "`error_ttl` needs a function that returns a `Maybe` or a `Result`, not `{Self}`",
    "use `ttl` to limit every result"
);
result_trait!(
    ForStaleIfError,
    "`stale_if_error` needs a function that returns a `Maybe` or a `Result`, not `{Self}`",
    "this function cannot fail; remove the option"
);
