//! The options of one cache: what it keeps, and for how long.

use core::fmt;
use core::time::Duration;
use std::boxed::Box;

use super::map::MAX_ENTRIES;
use super::stack::Caller;
use super::time::{Clock, Expiry, Moment};

const DEFAULT_CAPACITY: usize = 65_536;
const SHARED_ERROR_TTL: Duration = Duration::from_secs(5);

type ResultFn<V, R> = Box<dyn Fn(&V) -> R + Send + Sync>;

/// The options of a cache whose results are `V`s. Each public method sets the option of its name.
pub struct Options<V> {
    pub(super) capacity: usize,
    pub(super) single_flight: bool,
    pub(super) clock: Clock,
    cache_if: Option<ResultFn<V, bool>>,
    ttl: Option<Duration>,
    error_ttl: Option<Duration>,
    ttl_from: Option<ResultFn<V, Option<Duration>>>,
    stale_if_error: Option<Duration>,
    /// The longest that a failure is served, if no option says.
    default_error_ttl: Option<Duration>,
    /// Known for a `Result`.
    is_error: Option<fn(&V) -> bool>,
    /// A success can keep a failure that it recovered from, unless its type has no destructor.
    pub(super) success_may_hold_error: bool,
    /// Gives the result of a call that needs its own. Without it, such a call runs the body again.
    pub(super) on_cycle: Option<fn(Caller) -> V>,
    /// Tells whether a result is a failure of kind `Cycle`.
    pub(super) is_cycle: fn(&V) -> bool,
    /// Clones the error in a failure, where `Clone` would only share it.
    pub(super) clone_failure: Option<fn(&V) -> V>,
}

impl<T, E> Options<Result<T, E>> {
    pub(super) fn for_result() -> Self {
        let success_may_hold_error = core::mem::needs_drop::<T>();
        Options { is_error: Some(Result::is_err), success_may_hold_error, ..Options::standard() }
    }
}

#[allow(missing_docs, reason = "`CacheBuilder` documents each option")]
impl<V> Options<V> {
    pub fn standard() -> Self {
        Options {
            capacity: DEFAULT_CAPACITY,
            single_flight: true,
            clock: Clock::default(),
            cache_if: None,
            ttl: None,
            error_ttl: None,
            ttl_from: None,
            stale_if_error: None,
            default_error_ttl: None,
            is_error: None,
            success_may_hold_error: true,
            on_cycle: None,
            is_cycle: |_| false,
            clone_failure: None,
        }
    }

    pub fn capacity(self, capacity: usize) -> Self {
        Options { capacity: capacity.min(MAX_ENTRIES), ..self }
    }

    pub fn unbounded(self) -> Self {
        self.capacity(MAX_ENTRIES)
    }

    pub fn cache_if(self, predicate: impl Fn(&V) -> bool + Send + Sync + 'static) -> Self {
        Options { cache_if: Some(Box::new(predicate)), ..self }
    }

    pub fn ttl(self, ttl: Duration) -> Self {
        Options { ttl: Some(ttl), ..self }
    }

    pub fn error_ttl(self, ttl: Duration) -> Self
    where
        V: ForErrorTtl,
    {
        Options { error_ttl: Some(ttl), is_error: Some(V::is_error), ..self }
    }

    pub fn ttl_from(self, ttl: impl Fn(&V) -> Option<Duration> + Send + Sync + 'static) -> Self {
        Options { ttl_from: Some(Box::new(ttl)), ..self }
    }

    pub fn stale_if_error(self, window: Duration) -> Self
    where
        V: ForStaleIfError,
    {
        Options { stale_if_error: Some(window), is_error: Some(V::is_error), ..self }
    }

    pub fn clock(self, clock: impl Fn() -> Duration + Send + Sync + 'static) -> Self {
        Options { clock: Clock::custom(clock), ..self }
    }

    pub fn single_flight(self, single_flight: bool) -> Self {
        Options { single_flight, ..self }
    }
}

/// What the time limits mean for one new result.
pub(super) struct Timing {
    pub(super) now: Moment,
    pub(super) expiry: Expiry,
    /// Set for a failure that a stored success may replace: when the body may next be tried.
    pub(super) retry_at: Option<Moment>,
    /// Set for a failure that expires by default: how far that may be put off.
    pub(super) latest_end: Option<Moment>,
}

impl Timing {
    /// For a result that cannot expire, so that no clock was read.
    pub(super) const UNLIMITED: Timing =
        Timing { now: Moment::START, expiry: Expiry::NEVER, retry_at: None, latest_end: None };
}

impl<V> Options<V> {
    /// Adds the defaults of a cache that threads share.
    pub(super) fn shared(self) -> Self {
        Options { default_error_ttl: self.clock.works().then_some(SHARED_ERROR_TTL), ..self }
    }

    /// Tells whether a call that needs its own result gets a `Cycle` error.
    pub(super) fn reports_cycles(&self) -> bool {
        self.on_cycle.is_some() && self.single_flight
    }

    pub(super) fn cycle(&self, caller: Caller) -> V {
        self.on_cycle.expect("only a cache that reports cycles fails with one")(caller)
    }

    fn has_time_limit(&self) -> bool {
        self.ttl.is_some() || self.error_ttl.is_some() || self.ttl_from.is_some()
    }

    pub(super) fn keeps_successes(&self) -> bool {
        self.capacity > 0 && self.cache_if.is_none() && !self.has_time_limit()
    }

    /// Tells whether `stale_if_error` is set although no success can expire.
    pub(super) fn stale_lacks_ttl(&self) -> bool {
        self.stale_if_error.is_some() && self.ttl.is_none() && self.ttl_from.is_none()
    }

    /// A value that is no `Result` is neither a success nor a failure.
    pub(super) fn is_success(&self, value: &V) -> bool {
        self.is_error.is_some_and(|is_error| !is_error(value))
    }

    #[inline]
    pub(super) fn is_failure(&self, value: &V) -> bool {
        self.is_error.is_some_and(|is_error| is_error(value))
    }

    /// Tells whether a new result is to be stored, and applies the time limits to it.
    pub(super) fn admit(&self, value: &V) -> (bool, Timing) {
        let is_wanted =
            self.capacity > 0 && self.cache_if.as_ref().is_none_or(|predicate| predicate(value));
        let default = self.default_error_ttl.filter(|_| self.is_failure(value));
        if !self.has_time_limit() && default.is_none() {
            return (is_wanted, Timing::UNLIMITED);
        }
        // One that is already past keeping would only evict another.
        let timing = self.timing(value, default);
        (is_wanted && timing.now < timing.expiry.kept_until, timing)
    }

    fn timing(&self, value: &V, default: Option<Duration>) -> Timing {
        let now = self.clock.now();
        let after = |limit: Option<Duration>| limit.map(|limit| now.plus(limit));
        let chosen = self.ttl_from.as_ref().and_then(|ttl_from| ttl_from(value));
        let (limit, window, retry_at) = if self.is_failure(value) {
            let limit = chosen.or(self.error_ttl);
            (limit, None, self.stale_if_error.map(|_| after(limit).unwrap_or(Moment::START)))
        } else {
            (chosen, self.stale_if_error, None)
        };
        // Under `stale_if_error`, a failure that no option covers is tried again.
        let end = after(limit.or(self.ttl)).or(retry_at).unwrap_or(Moment::NEVER);
        let default_end = after(default).filter(|_| limit.is_none());
        let served_until = end.min(default_end.unwrap_or(Moment::NEVER));
        let kept_until = served_until.plus(window.unwrap_or_default());
        let expiry = Expiry { served_until, kept_until, ..Expiry::NEVER };
        Timing { now, expiry, retry_at, latest_end: default_end.map(|_| end) }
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
