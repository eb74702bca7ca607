//! Counts of how calls went.

#[cfg(target_has_atomic = "64")]
use core::sync::atomic::AtomicU64 as AtomicCount;
#[cfg(not(target_has_atomic = "64"))]
use core::sync::atomic::AtomicUsize as AtomicCount;
use core::sync::atomic::Ordering::Relaxed;

/// How the calls to a cache went, from [`Cache::stats`](crate::Cache::stats) or
/// [`CacheHandle::stats`](crate::CacheHandle::stats).
///
/// ```
/// let cache = errframe::Cache::new();
/// for _ in 0..3 {
///     cache.get_or_run("answer", || Ok(42))?;
/// }
/// assert_eq!((cache.stats().hits, cache.stats().misses), (2, 1));
/// # Ok::<(), errframe::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CacheStats {
    /// Calls that got a stored result, or the result of a run that they waited for.
    pub hits: u64,
    /// Calls that ran the body or met a cycle, and calls of [`Cache::get`](crate::Cache::get) that
    /// found nothing.
    pub misses: u64,
    /// Calls that `stale_if_error` gave an expired success. Each is also a hit or a miss.
    pub stale: u64,
}

#[derive(Default)]
pub(super) struct Counter(AtomicCount);

impl Counter {
    #[inline]
    pub(super) fn add_one(&self) {
        self.0.fetch_add(1, Relaxed);
    }

    /// Is as cheap as adding to a plain integer, but loses counts unless threads take turns.
    #[inline]
    pub(super) fn add_one_exclusively(&self) {
        self.0.store(self.0.load(Relaxed).wrapping_add(1), Relaxed);
    }

    pub(super) fn get(&self) -> u64 {
        self.0.load(Relaxed) as _
    }
}
