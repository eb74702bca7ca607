//! The part of a cache that needs no lock.

use core::hash::{BuildHasher, Hash};

use foldhash::fast::RandomState;

use super::cycles;
use super::failure::copy_for_store;
use super::options::Options;
use super::stats::{CacheStats, Counter};
use super::table::Conditions;

/// It has the traits of keys and values as function pointers, so that only a cached function's
/// lookup asks for those bounds, and a type that does not fit gives one compile error.
pub(super) struct Config<K, V> {
    pub(super) hasher: RandomState,
    pub(super) options: Options<V>,
    pub(super) stale_calls: Counter,
    pub(super) same_key: fn(&K, &K) -> bool,
    pub(super) clone_key: fn(&K) -> K,
    pub(super) clone_value: fn(&V) -> V,
    /// Whether every success is stored, with no time limit.
    pub(super) keeps_successes: bool,
}

impl<K, V> Config<K, V> {
    pub(super) fn new(options: Options<V>) -> Self
    where
        K: Eq + Clone,
        V: Clone,
    {
        Config {
            hasher: RandomState::default(),
            keeps_successes: options.keeps_successes(),
            options,
            stale_calls: Counter::default(),
            same_key: K::eq,
            clone_key: K::clone,
            clone_value: V::clone,
        }
    }

    #[inline]
    pub(super) fn hash(&self, key: impl Hash) -> u64 {
        self.hasher.hash_one(key)
    }

    /// Returns the copy of a run's result that other calls get.
    pub(super) fn copy_for_others(&self, value: &mut V) -> V {
        if self.options.is_failure(value) {
            return copy_for_store(value, self.options.clone_failure.unwrap_or(self.clone_value));
        }
        (self.clone_value)(value)
    }

    /// Tells whether the current call may have a result, and if so records that it does.
    #[inline(never)]
    pub(super) fn serve(&self, conditions: &Conditions) -> bool {
        let Conditions { expiry, sources } = conditions;
        let is_served = expiry.is_served(&self.options.clock) && cycles::try_use(sources);
        if is_served && expiry.is_stale {
            self.stale_calls.add_one();
        }
        is_served
    }

    pub(super) fn stats(&self, hits: u64, misses: u64) -> CacheStats {
        CacheStats { hits, misses, stale: self.stale_calls.get() }
    }
}
