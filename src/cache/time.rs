//! Time, as a cache sees it.

use core::time::Duration;
use std::boxed::Box;
use std::sync::{LazyLock, OnceLock};
use std::time::Instant;

use super::stack::{Id, outermost_run};

/// How long a shared cache serves a failure, if no option says.
pub(super) const SHARED_ERROR_TTL: Duration = Duration::from_secs(5);

/// Nanoseconds since a clock was first read.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Moment(u64);

impl Moment {
    pub(super) const START: Moment = Moment(0);

    /// Later than any reading of a clock.
    pub(super) const NEVER: Moment = Moment(u64::MAX);

    /// A limit too long to count, over 584 years, is no limit.
    pub(super) fn plus(self, limit: Duration) -> Moment {
        Moment(self.0.saturating_add(limit.as_nanos().try_into().unwrap_or(u64::MAX)))
    }
}

/// The `clock` option, or else the standard library's.
#[derive(Default)]
pub(super) struct Clock {
    custom: Option<Box<dyn Fn() -> Duration + Send + Sync>>,
    /// A custom clock may count from so long ago that its readings do not fit a [`Moment`].
    first_reading: OnceLock<Duration>,
}

impl Clock {
    pub(super) fn custom(read: impl Fn() -> Duration + Send + Sync + 'static) -> Self {
        Clock { custom: Some(Box::new(read)), first_reading: OnceLock::new() }
    }

    /// Tells whether it can be read. On `wasm32-unknown-unknown`, `Instant` panics.
    pub(super) fn works(&self) -> bool {
        self.custom.is_some() || !cfg!(all(target_family = "wasm", target_os = "unknown"))
    }

    pub(super) fn now(&self) -> Moment {
        static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);
        let elapsed = match &self.custom {
            Some(read) => {
                let reading = read();
                reading.saturating_sub(*self.first_reading.get_or_init(|| reading))
            }
            None => STARTED.elapsed(),
        };
        Moment::START.plus(elapsed).min(Moment(u64::MAX - 1))
    }
}

/// How long a stored result is served, and how long it is kept.
#[derive(Clone, Copy)]
pub(super) struct Expiry {
    pub(super) served_until: Moment,
    /// Later than `served_until` for a success that `stale_if_error` may fall back on, and for a
    /// failure whose `reruns` are counted.
    pub(super) kept_until: Moment,
    /// For a nested failure that expires by default: the outermost run in which it was made.
    pub(super) failed_under: Id,
    /// How often its key had failed and expired before in that run. Each time doubles how long that run
    /// is served, since a slow recursion would otherwise take exponential time.
    pub(super) reruns: u8,
    /// Whether it has expired once, and is being served again because a run failed.
    pub(super) is_stale: bool,
}

impl Default for Expiry {
    fn default() -> Self {
        Expiry::NEVER
    }
}

impl Expiry {
    pub(super) const NEVER: Expiry = Expiry {
        served_until: Moment::NEVER,
        kept_until: Moment::NEVER,
        failed_under: Id(0),
        reruns: 0,
        is_stale: false,
    };

    /// Reads the clock only if the result can expire.
    pub(super) fn is_served(self, clock: &Clock) -> bool {
        let is_in_time = |now| now < self.served_until || self.reruns > 0 && self.is_prolonged(now);
        self.served_until == Moment::NEVER || is_in_time(clock.now())
    }

    fn is_prolonged(self, now: Moment) -> bool {
        let end = self.served_until.plus(SHARED_ERROR_TTL * ((1 << self.reruns) - 1));
        now < end.min(self.kept_until) && outermost_run() == Some(self.failed_under)
    }

    /// Is called on the expiry of a result that takes the place of another.
    pub(super) fn follow(&mut self, previous: Expiry) {
        if self.failed_under != Id(0) && self.failed_under == previous.failed_under {
            self.reruns = previous.reruns.min(30) + 1;
        }
    }

    /// Tells whether the result's own time is over, even if it is still served in place of a failure.
    pub(super) fn is_over(self, now: Moment) -> bool {
        self.is_stale || self.served_until <= now
    }
}
