//! The options of a [`Cache`].

use core::fmt;
use core::hash::Hash;
use core::marker::PhantomData;
use core::time::Duration;

use super::failure::Maybe;
use super::options::Options;
use super::owned::Cache;
use super::shared::Store;

/// Sets the options of a [`Cache`]. The cache attributes take the same ones, by the same names.
///
/// ```
/// use std::time::Duration;
///
/// use errframe::Cache;
///
/// let rates: Cache<String, f64> = Cache::builder()
///     .capacity(500)
///     .ttl(Duration::from_secs(60))
///     .error_ttl(Duration::from_secs(5))
///     .stale_if_error(Duration::from_secs(3600))
///     .build();
/// assert!(rates.is_empty());
/// ```
///
/// If an option is set twice, the last call counts.
#[must_use]
pub struct CacheBuilder<K, T> {
    pub(super) options: Options<Maybe<T>>,
    pub(super) key: PhantomData<fn() -> K>,
}

impl<K, T> CacheBuilder<K, T> {
    /// Sets the most results that are kept, which is 65,536 by default. Eviction spares those that
    /// were read lately. With 0, nothing is stored, but concurrent calls still share a run.
    pub fn capacity(self, capacity: usize) -> Self {
        Self { options: self.options.capacity(capacity), ..self }
    }

    /// Keeps any number of results.
    pub fn unbounded(self) -> Self {
        Self { options: self.options.unbounded(), ..self }
    }

    /// Sets how long a success is served after it was computed, which is for ever by default. Reads
    /// do not extend it.
    pub fn ttl(self, ttl: Duration) -> Self {
        Self { options: self.options.ttl(ttl), ..self }
    }

    /// Sets how long a failure is served. By default that is 5 seconds, or [`ttl`](Self::ttl) if it
    /// is less. `Duration::MAX` keeps a failure.
    pub fn error_ttl(self, ttl: Duration) -> Self {
        Self { options: self.options.error_ttl(ttl), ..self }
    }

    /// Lets each result say how long it is served. Where `ttl` returns `None`, the options
    /// [`ttl`](Self::ttl) and [`error_ttl`](Self::error_ttl) apply.
    ///
    /// ```
    /// # use std::time::Duration;
    /// # use errframe::Cache;
    /// #[derive(Clone)]
    /// struct Token {
    ///     valid_for: Duration,
    /// }
    ///
    /// let tokens = Cache::<String, Token>::builder()
    ///     .ttl_from(|result| Some(result.as_ref().ok()?.valid_for))
    ///     .build();
    /// tokens.insert("ada".into(), Ok(Token { valid_for: Duration::ZERO }));
    /// assert!(tokens.get("ada").is_none());
    /// ```
    pub fn ttl_from(
        self,
        ttl: impl Fn(&Maybe<T>) -> Option<Duration> + Send + Sync + 'static,
    ) -> Self {
        Self { options: self.options.ttl_from(ttl), ..self }
    }

    /// Keeps a success for `window` after it expires, and gives it to the callers of any run that
    /// fails in that time. [`CacheStats::stale`](crate::CacheStats::stale) counts those calls.
    ///
    /// It needs [`ttl`](Self::ttl) or [`ttl_from`](Self::ttl_from). After a failed run, the success
    /// is served for the failure's [`error_ttl`](Self::error_ttl) or `ttl_from`; without those, each
    /// call tries again. [`Cache::invalidate`] drops it, from inside the body too, which is how to
    /// let a failure such as "access revoked" through. Where no success is kept, a failure is stored
    /// under the usual limits, and not at all if none applies to it.
    ///
    /// ```
    /// # use std::time::Duration;
    /// # use errframe::{Cache, bail};
    /// let rates = Cache::builder().ttl(Duration::ZERO).stale_if_error(Duration::MAX).build();
    /// assert_eq!(rates.get_or_run("EUR", || Ok(108))?, 108);
    /// assert_eq!(rates.get_or_run("EUR", || bail!("the bank is down"))?, 108);
    /// assert_eq!(rates.stats().stale, 1);
    /// # Ok::<(), errframe::Error>(())
    /// ```
    pub fn stale_if_error(self, window: Duration) -> Self {
        Self { options: self.options.stale_if_error(window), ..self }
    }

    /// Stores only the results for which `predicate` is true. With `Result::is_ok`, the call after
    /// a failure tries again.
    pub fn cache_if(self, predicate: impl Fn(&Maybe<T>) -> bool + Send + Sync + 'static) -> Self {
        Self { options: self.options.cache_if(predicate), ..self }
    }

    /// Reads the time from `clock`, which gives a `Duration` since any fixed start. It is for
    /// tests, and for targets such as `wasm32-unknown-unknown`, where `Instant` panics. It is read
    /// only for a failure or under a time limit.
    ///
    /// ```
    /// # use std::sync::{Arc, Mutex};
    /// # use std::time::Duration;
    /// # use errframe::Cache;
    /// let now = Arc::new(Mutex::new(Duration::ZERO));
    /// let clock = Arc::clone(&now);
    /// let minute = Duration::from_secs(60);
    /// let cache = Cache::builder().ttl(minute).clock(move || *clock.lock().unwrap()).build();
    /// cache.insert(1, Ok("one"));
    /// *now.lock().unwrap() += minute;
    /// assert!(cache.get(&1).is_none());
    /// ```
    pub fn clock(self, clock: impl Fn() -> Duration + Send + Sync + 'static) -> Self {
        Self { options: self.options.clock(clock), ..self }
    }

    /// With `false`, a call never waits for another and never gets a `Cycle` error: it runs its own
    /// body, and the first result is stored. A true cycle then recurses as it would without a cache.
    pub fn single_flight(self, single_flight: bool) -> Self {
        Self { options: self.options.single_flight(single_flight), ..self }
    }

    /// Returns an empty cache with these options.
    ///
    /// # Panics
    ///
    /// Panics if `stale_if_error` is set with neither `ttl` nor `ttl_from`.
    #[must_use]
    #[track_caller]
    pub fn build(self) -> Cache<K, T>
    where
        K: Hash + Eq + Clone,
        T: Clone,
    {
        assert!(
            !self.options.stale_lacks_ttl(),
            "`stale_if_error` needs `ttl` or `ttl_from`, since without them no success expires"
        );
        Cache(Store::new(self.options))
    }
}

impl<K, T> fmt::Debug for CacheBuilder<K, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.options.describe(&mut f.debug_struct("CacheBuilder"))
    }
}
