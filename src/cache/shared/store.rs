//! Results that threads share: those of a `Cache`, or of one instantiation of a function.
//!
//! Keys are spread over shards, but the capacity is one count for them all: nothing is evicted
//! while there is room anywhere. Whatever is removed is dropped after the locks are released.

use core::hash::Hash;
use core::panic::{RefUnwindSafe, UnwindSafe};
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::boxed::Box;
use std::sync::Arc;
use std::vec::Vec;

use foldhash::fast::RandomState;

use super::handoff::Handoff;
use super::lock::{LockedShard, Locking, SharedShard};
use crate::cache::base::{Base, Verdict};
use crate::cache::expiry::Moment;
use crate::cache::handle::{Control, REENTERED};
use crate::cache::policy::Policy;
use crate::cache::shard::Ended;
use crate::cache::stack::FlightId;
use crate::cache::stats::{CacheStats, Counter};
use crate::cache::table::{Entry, Swept};

const MAX_SHARDS: usize = 16;

/// Eviction chooses within a shard, and chooses badly among few entries.
const MIN_SHARD_ENTRIES: usize = 32;

pub(in crate::cache) struct Store<K, V> {
    /// A power of two of them.
    shards: Box<[LockedShard<K, V>]>,
    pub(in crate::cache) base: Base<K, V>,
    counts: Box<Counts>,
}

// No panic leaves a store half changed.
impl<K, V> UnwindSafe for Store<K, V> {}
impl<K, V> RefUnwindSafe for Store<K, V> {}

/// What misses write, kept off the cache lines that hits read.
#[derive(Default)]
#[repr(align(64))]
struct Counts {
    /// The entries in all shards. It changes only under the lock of the shard concerned.
    entries: AtomicUsize,
    sweeps: AtomicUsize,
    misses: Counter,
}

type SharedEnded<K, V> = Ended<K, V, Arc<Handoff<V>>>;

/// What making room for a result removed from other shards.
pub(super) type Displaced<K, V> = (Swept<K, V>, Option<Entry<K, V>>);

impl<K, V> Store<K, V> {
    pub(in crate::cache) fn new(policy: Policy<V>) -> Self
    where
        K: Eq + Clone,
        V: Clone,
    {
        let keys = if size_of::<K>() == 0 { 1 } else { policy.capacity };
        let shards = 1 << (keys / MIN_SHARD_ENTRIES).clamp(1, MAX_SHARDS).ilog2();
        Store {
            shards: (0..shards).map(|_| LockedShard::default()).collect(),
            base: Base::new(policy),
            counts: Box::default(),
        }
    }

    /// Chooses by the half of the hash that the table does not use.
    #[inline]
    pub(super) fn shard_of(&self, hash: u64) -> &LockedShard<K, V> {
        &self.shards[(hash >> 32) as usize & (self.shards.len() - 1)]
    }

    /// Returns the stored result for a key, if the current call may have it.
    #[inline(always)]
    pub(in crate::cache) fn get(
        &self,
        hash: u64,
        is_key: impl Fn(&K) -> bool,
        counts_hits: bool,
    ) -> Option<V>
    where
        V: Clone,
    {
        let locked = self.shard_of(hash);
        let find = |shard: &SharedShard<K, V>| shard.get(&self.base, hash, &is_key).cloned();
        let _locking = Locking::begin()?;
        if counts_hits { locked.read_counting(find) } else { find(&locked.shard.read()) }
    }

    pub(in crate::cache) fn count_miss(&self) {
        self.counts.misses.add_one();
    }

    /// Ends a run that has a result.
    pub(super) fn finish(
        &self,
        flight: (u64, FlightId),
        verdict: &mut Verdict<V>,
    ) -> (Option<SharedEnded<K, V>>, Displaced<K, V>) {
        self.add_to(flight.0, verdict.timing.now, |shard| {
            shard.finish(&self.base, flight, verdict, |len| self.has_room(len))
        })
    }

    /// Stores `value` if the options allow, in place of what is stored or being computed.
    pub(in crate::cache) fn insert(&self, key: K, value: V)
    where
        K: Hash + Eq,
    {
        let hash = self.base.hash(&key);
        let (stores, timing) = self.base.policy.admit(&value);
        if !stores {
            self.invalidate(&|_| hash, &|stored| *stored == key);
            return;
        }
        let lineage = self.base.lineage(&value, self.base.new_run(hash, None));
        let mut verdict = Verdict { timing, copy: Some(value), lineage };
        // Only a check: `add_to` would deadlock if this thread already held a shard's lock.
        drop(Locking::begin().expect(REENTERED));
        self.add_to(hash, verdict.timing.now, |shard| {
            let previous = shard.supersede(hash, |stored| *stored == key);
            shard.store(previous, (hash, key), &mut verdict, |len| self.has_room(len))
        });
    }

    /// Calls `add`, which may add an entry, with the shard of `hash`, and keeps within the capacity.
    fn add_to<R>(
        &self,
        hash: u64,
        now: Moment,
        add: impl FnOnce(&mut SharedShard<K, V>) -> R,
    ) -> (R, Displaced<K, V>) {
        let mut swept = Swept::new();
        if self.base.policy.has_time_limit() {
            // The shards take turns, so that misses of a single key reach them all.
            let turn = self.counts.sweeps.fetch_add(1, Relaxed) % self.shards.len();
            swept = self.change(&self.shards[turn], |shard| shard.table.sweep(now));
        }
        let result = self.change(self.shard_of(hash), add);
        (result, (swept, self.evict_excess(now)))
    }

    /// Calls `change` under a shard's write lock, and counts the entries that it adds or removes.
    fn change<R>(
        &self,
        locked: &LockedShard<K, V>,
        change: impl FnOnce(&mut SharedShard<K, V>) -> R,
    ) -> R {
        let _locking = Locking::begin();
        let mut shard = locked.shard.write();
        let before = shard.table.len();
        let result = change(&mut shard);
        if shard.table.len() != before {
            self.counts.entries.fetch_add(shard.table.len().wrapping_sub(before), Relaxed);
        }
        result
    }

    /// Tells whether a shard with `len` entries may add one. In a full cache, a shard that has less
    /// than its share grows at the cost of another.
    fn has_room(&self, len: usize) -> bool {
        let capacity = self.base.policy.capacity;
        self.counts.entries.load(Relaxed) < capacity || len < capacity / self.shards.len()
    }

    /// If the cache is over its capacity, evicts an entry from the fullest shard.
    fn evict_excess(&self, now: Moment) -> Option<Entry<K, V>> {
        let is_over = || self.counts.entries.load(Relaxed) > self.base.policy.capacity;
        while is_over() {
            let fullest =
                self.shards.iter().max_by_key(|locked| locked.shard.read().table.len())?;
            let evicted = self.change(fullest, |SharedShard { table, .. }| {
                // Another thread may have made room since.
                let victim = (is_over() && table.len() > 0).then(|| table.choose_victim(now))?;
                Some(table.remove(victim))
            });
            if evicted.is_some() {
                return evicted;
            }
        }
        None
    }
}

impl<K, V> Control<K> for Store<K, V> {
    fn clear(&self) {
        let mut tables = Vec::with_capacity(self.shards.len());
        let _locking = Locking::begin().expect(REENTERED);
        // All at once: otherwise a new run in a cleared shard could build on an old result in
        // another, and be stored.
        let mut shards: Vec<_> = self.shards.iter().map(|locked| locked.shard.write()).collect();
        tables.extend(shards.iter_mut().map(|shard| shard.clear()));
        self.counts.entries.store(0, Relaxed);
    }

    fn len(&self) -> usize {
        let Base { policy, .. } = &self.base;
        let now = policy.now();
        let len = match Locking::begin() {
            Some(_locking) if policy.has_time_limit() => {
                self.shards.iter().map(|locked| locked.shard.read().table.count_served(now)).sum()
            }
            _ => self.counts.entries.load(Relaxed),
        };
        // One shard may have grown while another has yet to give up an entry for it.
        len.min(policy.capacity)
    }

    fn invalidate(&self, hash: &dyn Fn(&RandomState) -> u64, is_key: &dyn Fn(&K) -> bool) -> bool {
        let (hash, now) = (hash(&self.base.hasher), self.base.policy.now());
        let locking = Locking::begin().expect(REENTERED);
        let removed = self.change(self.shard_of(hash), |shard| shard.invalidate(hash, is_key, now));
        drop(locking);
        removed.is_some_and(|(was_served, _)| was_served)
    }

    fn stats(&self) -> CacheStats {
        self.base.stats(self.shards.iter().map(LockedShard::hits).sum(), self.counts.misses.get())
    }
}
