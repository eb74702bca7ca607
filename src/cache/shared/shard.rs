//! One lock's share of a cache.

use core::cell::Cell;
#[cfg(target_has_atomic = "64")]
use core::sync::atomic::AtomicU64 as AtomicCount;
#[cfg(not(target_has_atomic = "64"))]
use core::sync::atomic::AtomicUsize as AtomicCount;
use core::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::outcome::Outcome;
use crate::cache::flights::Flights;
use crate::cache::table::Table;

/// Aligned so that no two locks share a cache line, or a pair of lines fetched together.
#[repr(C, align(128))]
pub(super) struct Shard<K, V, X> {
    /// On the lock's line, which a hit has to own anyway.
    pub(super) hits: Counter,
    contents: RwLock<Contents<K, V, X>>,
}

pub(super) struct Contents<K, V, X> {
    pub(super) table: Table<K, V, X>,
    pub(super) flights: Flights<K, Option<Arc<Outcome<V>>>>,
}

// Poison is ignored: only the user's `Eq` and `Clone` can panic under the lock, and neither runs
// in the middle of a change.
impl<K, V, X> Shard<K, V, X> {
    pub(super) fn new() -> Self {
        let contents = Contents { table: Table::default(), flights: Flights::new() };
        Shard { hits: Counter::default(), contents: RwLock::new(contents) }
    }

    #[inline]
    pub(super) fn read(&self) -> RwLockReadGuard<'_, Contents<K, V, X>> {
        self.contents.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn write(&self) -> RwLockWriteGuard<'_, Contents<K, V, X>> {
        self.contents.write().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Default)]
pub(super) struct Counter(AtomicCount);

impl Counter {
    #[inline]
    pub(super) fn add_one(&self) {
        self.0.fetch_add(1, Relaxed);
    }

    pub(super) fn get(&self) -> u64 {
        self.0.load(Relaxed) as _
    }
}

std::thread_local! {
    static LOCKING: Cell<bool> = const { Cell::new(false) };
}

/// Held while the user's `Eq` or `Clone` may run under a shard's lock. If they call a shared cached
/// function, it must take no lock and wait for nothing, or it could deadlock.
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
