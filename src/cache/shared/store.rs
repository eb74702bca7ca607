//! The process's results for one instantiation of a function.
//!
//! Keys are spread over shards, but the capacity is one count for them all: nothing is evicted
//! while there is room anywhere. Whatever is removed is dropped after the locks are released.

use core::hash::{BuildHasher, Hash};
use core::mem;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::boxed::Box;
use std::sync::Arc;
use std::vec::Vec;

use foldhash::fast::RandomState;

use super::outcome::{Outcome, Release};
use super::shard::{Counter, Locking, Shard};
use crate::cache::flights::Found;
use crate::cache::handle::{REENTERED, Stats};
use crate::cache::key::Query;
use crate::cache::policy::Policy;
use crate::cache::run::Run;
use crate::cache::table::{Entry, Expiry, KeyHash, Removed};

const MAX_SHARDS: usize = 16;

/// Eviction chooses within a shard, and chooses badly among few entries.
const MIN_SHARD_ENTRIES: usize = 32;

pub(super) struct Store<K, V, X> {
    /// A power of two of them.
    shards: Box<[Shard<K, V, X>]>,
    hasher: RandomState,
    pub(super) policy: Policy<V, X>,
    pub(super) copy: fn(&V) -> V,
    same: fn(&K, &K) -> bool,
    counts: Counts,
}

/// What misses write, kept off the cache lines that hits read.
#[derive(Default)]
#[repr(align(128))]
struct Counts {
    /// The entries in all shards. It changes only under the lock of the shard concerned.
    entries: AtomicUsize,
    misses: Counter,
}

/// What a call that missed is to do.
pub(super) enum Claim<K, V> {
    /// Return this result, which was stored in the meantime.
    Stored(V),
    /// Run the body for everyone.
    Lead(Run),
    /// Wait, and claim the key again if the run is abandoned.
    Wait(K, Arc<Outcome<V>>),
    Cycle,
    /// Run the body without the cache.
    Bypass,
}

impl<K, V, X: Expiry> Store<K, V, X> {
    pub(super) fn new(policy: Policy<V, X>) -> Self
    where
        K: Eq,
        V: Clone,
    {
        let keys = if size_of::<K>() == 0 { 1 } else { policy.capacity };
        let shards = 1 << (keys / MIN_SHARD_ENTRIES).clamp(1, MAX_SHARDS).ilog2();
        Store {
            shards: (0..shards).map(|_| Shard::new()).collect(),
            hasher: RandomState::default(),
            policy,
            copy: V::clone,
            same: K::eq,
            counts: Counts::default(),
        }
    }

    #[inline]
    pub(super) fn hash(&self, key: impl Hash) -> u64 {
        self.hasher.hash_one(key)
    }

    /// Chooses by the half of the hash that the table does not use.
    #[inline]
    fn locate(&self, hash: u64) -> (&Shard<K, V, X>, KeyHash) {
        (&self.shards[(hash >> 32) as usize & (self.shards.len() - 1)], KeyHash::new(hash))
    }

    #[inline(always)]
    pub(super) fn get(&self, hash: u64, query: &impl Query<Key = K>) -> Option<V>
    where
        V: Clone,
    {
        let (shard, hash) = self.locate(hash);
        let _locking = Locking::begin()?;
        shard.read().table.get(hash, |key| query.matches(key)).cloned()
    }

    #[inline]
    pub(super) fn count_hit(&self, hash: u64) {
        self.locate(hash).0.hits.add_one();
    }

    pub(super) fn count_miss(&self) {
        self.counts.misses.add_one();
    }

    pub(super) fn claim(&self, hash: u64, key: K) -> Claim<K, V> {
        let (shard, hash) = self.locate(hash);
        let Some(_locking) = Locking::begin() else {
            return Claim::Bypass;
        };
        let mut contents = shard.write();
        let is_key = |other: &K| (self.same)(other, &key);
        if let Some(value) = contents.table.get(hash, is_key) {
            return Claim::Stored((self.copy)(value));
        }
        match contents.flights.find(hash, is_key) {
            Found::Nothing => Claim::Lead(contents.flights.start(hash, key)),
            Found::Cycle => Claim::Cycle,
            Found::Concurrent(run) => {
                let flight = contents.flights.of(hash, &run).expect("it was just found");
                let waiters = &mut flight.into_mut().waiters;
                let outcome = waiters.get_or_insert_with(|| Arc::new(Outcome::new(run)));
                Claim::Wait(key, Arc::clone(outcome))
            }
        }
    }

    /// Ends a flight: stores `result`, and gives `value` to the waiters.
    pub(super) fn land(&self, hash: u64, run: &Run, value: Option<&V>, mut result: Option<(V, X)>) {
        let (shard, hash) = self.locate(hash);
        let mut removed = Removed::new();
        let (unstored_key, waiters) = loop {
            let mut guard = shard.write();
            let contents = &mut *guard;
            let flight = contents.flights.of(hash, run).expect("only its leader ends a flight");
            if flight.get().stale || result.is_none() {
                let flight = flight.remove().0;
                break (Some(flight.key), flight.waiters);
            }

            let before = removed.len();
            contents.table.remove_expired(hash, &mut removed);
            let has_room = self.take_room(removed.len() - before);
            if !has_room && contents.table.len() < self.fair_share() {
                drop(guard);
                removed.extend(self.evict_from_fullest());
                continue;
            }

            let flight = flight.remove().0;
            let entry = Entry::new(hash, flight.key, result.take().expect("checked above"));
            if has_room {
                contents.table.push(entry);
            } else {
                removed.push(contents.table.replace(entry));
            }
            break (None, flight.waiters);
        };
        if let Some(outcome) = waiters {
            // Made first, so that the waiters are released even if the copy panics.
            let mut release = Release { outcome, result: None };
            release.result = value.map(self.copy);
        }
        // Last, since a destructor may be slow, or call the function again.
        drop((unstored_key, removed));
    }

    /// Counts one entry in and `freed` out, unless that would exceed the capacity.
    fn take_room(&self, freed: usize) -> bool {
        let fit = |len: usize| (len - freed < self.policy.capacity).then(|| len - freed + 1);
        self.counts.entries.fetch_update(Relaxed, Relaxed, fit).is_ok()
    }

    /// When the cache is full, a shard with less than this grows at the cost of another. It is at
    /// least one, since a cache with no capacity stores nothing.
    fn fair_share(&self) -> usize {
        self.policy.capacity / self.shards.len()
    }

    fn evict_from_fullest(&self) -> Option<Entry<K, V, X>> {
        let fullest = self.shards.iter().max_by_key(|shard| shard.read().table.len())?;
        let table = &mut fullest.write().table;
        // Another thread may have made room since.
        let is_full = self.counts.entries.load(Relaxed) == self.policy.capacity;
        (is_full && table.len() > 0).then(|| {
            self.counts.entries.fetch_sub(1, Relaxed);
            table.evict()
        })
    }

    pub(super) fn invalidate(&self, key: impl Hash, is_key: impl Fn(&K) -> bool) -> bool {
        let (shard, hash) = self.locate(self.hash(key));
        let removed = {
            let _locking = Locking::begin().expect(REENTERED);
            let mut contents = shard.write();
            contents.flights.invalidate(hash, &is_key);
            let removed = contents.table.remove(hash, is_key);
            removed.inspect(|_| _ = self.counts.entries.fetch_sub(1, Relaxed))
        };
        removed.is_some_and(|entry| entry.is_live())
    }

    pub(super) fn clear(&self) {
        let mut tables = Vec::with_capacity(self.shards.len());
        let _locking = Locking::begin().expect(REENTERED);
        // All at once: otherwise a new run in a cleared shard could build on an old result in
        // another, and be stored.
        let mut shards: Vec<_> = self.shards.iter().map(Shard::write).collect();
        for contents in &mut shards {
            contents.flights.invalidate_all();
            tables.push(mem::take(&mut contents.table));
        }
        self.counts.entries.store(0, Relaxed);
    }

    pub(super) fn len(&self) -> usize {
        match Locking::begin() {
            Some(_locking) if X::TIMED => {
                // Entries can move between shards while they are counted.
                let live: usize = self.shards.iter().map(|shard| shard.read().table.live()).sum();
                live.min(self.policy.capacity)
            }
            _ => self.counts.entries.load(Relaxed),
        }
    }

    pub(super) fn stats(&self) -> Stats {
        let hits = self.shards.iter().map(|shard| shard.hits.get()).sum();
        Stats { hits, misses: self.counts.misses.get() }
    }
}
