//! A shard behind its lock.

use core::cell::Cell;
use std::sync::Arc;

use super::handoff::Handoff;
use crate::cache::config::Config;
use crate::cache::shard::Shard;
use crate::cache::stats::Counter;
use crate::cache::threads::{RwLock, thread_local};

pub(super) type SharedShard<K, V> = Shard<K, V, Arc<Handoff<V>>>;

/// Aligned so that no two locks share a cache line.
#[repr(C, align(64))]
pub(super) struct LockedShard<K, V> {
    // The counters are on the lock's line, which a hit has to own anyway.
    /// Written only by the one reader that holds the lock as upgradable.
    exclusive_hits: Counter,
    pub(super) other_hits: Counter,
    pub(super) shard: RwLock<SharedShard<K, V>>,
}

impl<K, V> Default for LockedShard<K, V> {
    fn default() -> Self {
        let (exclusive_hits, other_hits, shard) = Default::default();
        LockedShard { exclusive_hits, other_hits, shard }
    }
}

impl<K, V> LockedShard<K, V> {
    /// Looks a key up under a read lock, and counts a hit if it finds a result.
    ///
    /// An atomic addition would make a hit half again as slow. Only one reader at a time can hold
    /// the lock as upgradable, and it keeps no other reader out, so that one can count without.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn get_counting(
        &self,
        config: &Config<K, V>,
        hash: u64,
        is_key: impl Fn(&K) -> bool,
    ) -> Option<V>
    where
        V: Clone,
    {
        let exclusive = self.shard.try_upgradable_read();
        let shared;
        let shard: &SharedShard<K, V> = match &exclusive {
            Some(shard) => shard,
            None => {
                shared = self.shard.read();
                &shared
            }
        };
        let found = shard.get(config, hash, is_key)?.clone();
        match exclusive {
            Some(_) => self.exclusive_hits.add_one_exclusively(),
            None => self.other_hits.add_one(),
        }
        Some(found)
    }

    pub(super) fn hits(&self) -> u64 {
        self.exclusive_hits.get() + self.other_hits.get()
    }
}

thread_local! {
    static LOCKING: Cell<bool> = const { Cell::new(false) };
}

/// Is held while the user's `Eq`, `Clone` or clock may run under a shard's lock. If they call a
/// shared cache, it must take no lock and wait for nothing, or it could deadlock.
pub(super) struct Locking(());

impl Locking {
    /// Returns `None` if this thread is already under a lock.
    #[inline]
    pub(super) fn begin() -> Option<Locking> {
        let nested = LOCKING.try_with(|locking| locking.replace(true)) == Ok(true);
        if nested { None } else { Some(Locking(())) }
    }
}

impl Drop for Locking {
    #[inline]
    fn drop(&mut self) {
        _ = LOCKING.try_with(|locking| locking.set(false));
    }
}
