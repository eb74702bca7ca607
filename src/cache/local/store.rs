//! One thread's results for one instantiation of a function.
//!
//! Methods that take `&mut self` return what they remove, so that it is dropped after the borrow.

use core::cell::Cell;
use core::hash::{BuildHasher, Hash};
use core::mem;

use foldhash::fast::RandomState;

use crate::cache::flights::{Flights, Found};
use crate::cache::handle::Stats;
use crate::cache::policy::Policy;
use crate::cache::run::Run;
use crate::cache::table::{Entry, Expiry, KeyHash, Removed, Table};

pub(super) struct Store<K, V, X> {
    pub(super) table: Table<K, V, X>,
    pub(super) flights: Flights<K, ()>,
    pub(super) policy: Policy<V, X>,
    hasher: RandomState,
    hits: Cell<u64>,
    misses: Cell<u64>,
}

impl<K, V, X: Expiry> Store<K, V, X> {
    pub(super) fn new(policy: Policy<V, X>) -> Self {
        Store {
            table: Table::default(),
            flights: Flights::new(),
            policy,
            hasher: RandomState::default(),
            hits: Cell::new(0),
            misses: Cell::new(0),
        }
    }

    #[inline]
    pub(super) fn hash(&self, key: impl Hash) -> KeyHash {
        KeyHash::new(self.hasher.hash_one(key))
    }

    #[inline]
    pub(super) fn count_hit(&self) {
        self.hits.set(self.hits.get() + 1);
    }

    pub(super) fn stats(&self) -> Stats {
        Stats { hits: self.hits.get(), misses: self.misses.get() }
    }

    /// Returns the result for `key`, or else what is in flight for it.
    pub(super) fn find(&self, key: &K) -> Result<V, (KeyHash, Found)>
    where
        K: Hash + Eq,
        V: Clone,
    {
        let hash = self.hash(key);
        if let Some(value) = self.table.get(hash, |stored| stored == key) {
            self.count_hit();
            return Ok(value.clone());
        }
        self.misses.set(self.misses.get() + 1);
        Err((hash, self.flights.find(hash, |flying| flying == key)))
    }

    /// Ends one call's part in a flight, and takes `result` if it is to be stored.
    ///
    /// Async calls that interleave share a flight. The first with a result to store ends it, or
    /// else the last to leave.
    pub(super) fn land(
        &mut self,
        hash: KeyHash,
        run: &Run,
        result: &mut Option<(V, X)>,
    ) -> (Option<K>, Removed<K, V, X>) {
        let mut removed = Removed::new();
        let Some(flight) = self.flights.of(hash, run) else {
            return (None, removed);
        };
        let Some(result) = result.take_if(|_| !flight.get().stale) else {
            // The other holder is the flight itself.
            let is_last = run.holders() == 2;
            return (is_last.then(|| flight.remove().0.key), removed);
        };
        let entry = Entry::new(hash, flight.remove().0.key, result);
        self.table.remove_expired(hash, &mut removed);
        if self.table.len() < self.policy.capacity {
            self.table.push(entry);
        } else {
            removed.push(self.table.replace(entry));
        }
        (None, removed)
    }

    pub(super) fn invalidate(
        &mut self,
        key: impl Hash,
        is_key: impl Fn(&K) -> bool,
    ) -> Option<Entry<K, V, X>> {
        let hash = self.hash(key);
        self.flights.invalidate(hash, &is_key);
        self.table.remove(hash, is_key)
    }

    pub(super) fn clear(&mut self) -> Table<K, V, X> {
        self.flights.invalidate_all();
        mem::take(&mut self.table)
    }
}
