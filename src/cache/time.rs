//! Time, as a cache sees it.

use core::time::Duration;
use std::boxed::Box;
use std::sync::{LazyLock, OnceLock};
use std::time::Instant;

use super::stack::{Id, outermost_run, with_stack};

/// For how many keys one outermost run remembers when they first failed.
const MAX_FIRST_FAILURES: usize = 1 << 16;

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
    /// failure that is [prolonged](Self::prolong).
    pub(super) kept_until: Moment,
    /// The outermost run, if any, whose calls get the result for as long as it is kept.
    pub(super) kept_for: Id,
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
        kept_for: Id(0),
        is_stale: false,
    };

    /// Reads the clock only if the result can expire.
    pub(super) fn is_served(self, clock: &Clock) -> bool {
        let is_in_time = |now| {
            now < self.served_until
                || now < self.kept_until && outermost_run() == Some(self.kept_for)
        };
        self.served_until == Moment::NEVER || is_in_time(clock.now())
    }

    /// Is called for a failure that expires by default, whose key has this `hash`.
    ///
    /// A slow recursion that had to run such failures again and again would take exponential time. So
    /// the outermost run gets one for as long as its key has been failing in that run, up to `end`.
    pub(super) fn prolong(&mut self, hash: u64, now: Moment, end: Moment) {
        with_stack(|stack| {
            let Some(outermost) = stack.runs.first_mut() else { return };
            self.kept_for = outermost.id();
            let firsts = &mut outermost.notes().first_failures;
            if firsts.len() >= MAX_FIRST_FAILURES {
                firsts.clear();
            }
            let age = now.0.saturating_sub(*firsts.entry(hash).or_insert(now.0));
            self.kept_until = self.kept_until.max(end.min(now.plus(Duration::from_nanos(age))));
        });
    }

    /// Tells whether the result's own time is over, even if it is still served in place of a failure.
    pub(super) fn is_over(self, now: Moment) -> bool {
        self.is_stale || self.served_until <= now
    }
}
