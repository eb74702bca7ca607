//! Results that threads share: those of a `Cache`, or of one instantiation of a function.
//!
//! Keys are spread over shards, but the capacity is one count for them all: nothing is evicted
//! while there is room anywhere. Whatever is removed is dropped after the locks are released.

use core::hash::Hash;
use core::panic::{RefUnwindSafe, UnwindSafe};
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::boxed::Box;
use std::vec::Vec;

use foldhash::fast::RandomState;

use super::lock::{LockedShard, Locking, SharedShard};
use crate::cache::config::Config;
use crate::cache::control::{Control, REENTERED};
use crate::cache::key_in_use::Claim;
use crate::cache::options::Options;
use crate::cache::stats::{CacheStats, Counter};
use crate::cache::table::Removed;
use crate::cache::time::Moment;

const MAX_SHARDS: usize = 16;

/// Eviction chooses within a shard, and chooses badly among few entries.
const MIN_SHARD_ENTRIES: usize = 32;

pub(in crate::cache) struct Store<K, V> {
    /// A power of two of them.
    shards: Box<[LockedShard<K, V>]>,
    pub(in crate::cache) config: Config<K, V>,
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

impl<K, V> Store<K, V> {
    pub(in crate::cache) fn new(options: Options<V>) -> Self
    where
        K: Eq + Clone,
        V: Clone,
    {
        let keys = if size_of::<K>() == 0 { 1 } else { options.capacity };
        let shards = 1 << (keys / MIN_SHARD_ENTRIES).clamp(1, MAX_SHARDS).ilog2();
        Store {
            shards: (0..shards).map(|_| LockedShard::default()).collect(),
            config: Config::new(options.shared()),
            counts: Box::default(),
        }
    }

    /// Chooses by the half of the hash that the table does not use.
    #[inline]
    pub(super) fn shard_of(&self, hash: u64) -> &LockedShard<K, V> {
        &self.shards[(hash >> 32) as usize & (self.shards.len() - 1)]
    }

    /// Returns the stored result for a key, if the current call may have it.
    #[cfg_attr(not(debug_assertions), inline(always))]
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
        let _locking = Locking::begin()?;
        // A closure for what these share is not always inlined, which makes a hit a sixth slower.
        if counts_hits {
            return locked.get_counting(&self.config, hash, is_key);
        }
        locked.shard.read().get(&self.config, hash, is_key).cloned()
    }

    pub(in crate::cache) fn count_miss(&self) {
        self.counts.misses.add_one();
    }

    /// Stores `value` if the options allow, in place of what is stored or being computed.
    pub(in crate::cache) fn insert(&self, key: K, mut value: V)
    where
        K: Hash + Eq,
    {
        let (hash, mut outcome) = (self.config.hash(&key), self.config.judge(&mut value, None));
        let mut removed = Removed::new();
        // Only a check: `add_to` would deadlock if this thread already held a shard's lock.
        drop(Locking::begin().expect(REENTERED));
        let now = outcome.timing.now;
        self.add_to(hash, now, &mut removed, |shard, _, removed| {
            let replaces = shard.invalidate(hash, |stored| *stored == key, removed).is_some();
            let claim = match shard.find_in_use(hash, |other| *other == key) {
                Some(position) => {
                    removed.keys.push(key);
                    shard.hold(hash, position)
                }
                None => Claim::first(hash, shard.begin_first(hash, key)).0,
            };
            let has_room = replaces || self.has_room(shard.table.len());
            shard.finish(&self.config, &claim, &mut outcome, has_room, removed);
            shard.release(Some(claim), |_| false, removed);
        });
    }

    /// Calls `add`, which may add an entry, with the shard of `hash` and whether that may grow, and
    /// keeps within the capacity.
    pub(super) fn add_to<R>(
        &self,
        hash: u64,
        now: Moment,
        removed: &mut Removed<K, V>,
        add: impl FnOnce(&mut SharedShard<K, V>, bool, &mut Removed<K, V>) -> R,
    ) -> R {
        if now != Moment::START {
            // The shards take turns, so that misses of a single key reach them all.
            let turn = self.counts.sweeps.fetch_add(1, Relaxed) % self.shards.len();
            self.change(&self.shards[turn], |shard| shard.table.sweep(now, removed));
        }
        let result = self.change(self.shard_of(hash), |shard| {
            add(shard, self.has_room(shard.table.len()), removed)
        });
        self.evict_excess(now, removed);
        result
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
        let capacity = self.config.options.capacity;
        self.counts.entries.load(Relaxed) < capacity || len < capacity / self.shards.len()
    }

    /// If the cache is over its capacity, evicts an entry from the fullest shard.
    fn evict_excess(&self, now: Moment, removed: &mut Removed<K, V>) {
        let is_over = || self.counts.entries.load(Relaxed) > self.config.options.capacity;
        while is_over() {
            let fullest = self.shards.iter().max_by_key(|locked| locked.shard.read().table.len());
            let evicted =
                self.change(fullest.expect("there is a shard"), |SharedShard { table, .. }| {
                    // Another thread may have made room since.
                    let victim =
                        (is_over() && table.len() > 0).then(|| table.choose_victim(now))?;
                    Some(table.remove(victim))
                });
            if evicted.is_some() {
                return removed.add(evicted);
            }
        }
    }
}

impl<K, V> Control<K> for Store<K, V> {
    fn clear(&self) {
        let (mut tables, mut removed) = (Vec::with_capacity(self.shards.len()), Removed::new());
        {
            let _locking = Locking::begin().expect(REENTERED);
            // All at once: otherwise a new run in a cleared shard could build on an old result in
            // another, and be stored.
            let mut shards: Vec<_> =
                self.shards.iter().map(|locked| locked.shard.write()).collect();
            tables.extend(shards.iter_mut().map(|shard| shard.clear(&mut removed)));
            self.counts.entries.store(0, Relaxed);
        }
        drop(tables);
        for locked in &self.shards {
            locked.shard.write().forget_all_unused(&mut removed);
        }
    }

    fn len(&self) -> usize {
        let Options { clock, capacity, .. } = &self.config.options;
        let count =
            |locked: &LockedShard<K, V>| locked.shard.read().table.count_served(|| clock.now());
        let len = match Locking::begin() {
            Some(_locking) => self.shards.iter().map(count).sum(),
            None => self.counts.entries.load(Relaxed),
        };
        // One shard may have grown while another has yet to give up an entry for it.
        len.min(*capacity)
    }

    fn invalidate(&self, hash: &dyn Fn(&RandomState) -> u64, is_key: &dyn Fn(&K) -> bool) -> bool {
        let (hash, mut removed) = (hash(&self.config.hasher), Removed::new());
        drop(Locking::begin().expect(REENTERED));
        let expiry =
            self.change(self.shard_of(hash), |shard| shard.invalidate(hash, is_key, &mut removed));
        expiry.is_some_and(|expiry| expiry.is_served(&self.config.options.clock))
    }

    fn stats(&self) -> CacheStats {
        self.config.stats(self.shards.iter().map(LockedShard::hits).sum(), self.counts.misses.get())
    }
}
