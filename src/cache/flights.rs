//! The keys whose results are being computed.

use std::vec::Vec;

use hashbrown::HashTable;
use hashbrown::hash_table::OccupiedEntry;

use super::run::Run;
use super::table::KeyHash;

/// A key being computed. `W` is what its waiters need.
pub(super) struct Flight<K, W> {
    pub(super) key: K,
    pub(super) run: Run,
    pub(super) waiters: W,
    /// Set by an invalidation: the result is not stored and no new caller shares it. The flight
    /// stays, so that a cycle through it is still seen.
    pub(super) stale: bool,
    hash: KeyHash,
}

/// What a call that missed finds in flight for its key.
pub(super) enum Found {
    Nothing,
    /// A run that the call is nested in.
    Cycle,
    /// A run elsewhere, whose result will be good for this call.
    Concurrent(Run),
}

/// At most one flight for each key is not stale.
pub(super) struct Flights<K, W>(HashTable<Flight<K, W>>);

impl<K, W: Default> Flights<K, W> {
    pub(super) fn new() -> Self {
        Flights(HashTable::new())
    }

    pub(super) fn find(&self, hash: KeyHash, is_key: impl Fn(&K) -> bool) -> Found {
        let mut found = Found::Nothing;
        for flight in self.0.iter_hash(hash.wide()).filter(|flight| is_key(&flight.key)) {
            if flight.run.encloses_caller() {
                return Found::Cycle;
            }
            if !flight.stale {
                found = Found::Concurrent(flight.run.clone());
            }
        }
        found
    }

    pub(super) fn start(&mut self, hash: KeyHash, key: K) -> Run {
        let run = Run::new();
        let flight = Flight { key, run: run.clone(), waiters: W::default(), stale: false, hash };
        self.0.insert_unique(hash.wide(), flight, |flight| flight.hash.wide());
        run
    }

    pub(super) fn of(
        &mut self,
        hash: KeyHash,
        run: &Run,
    ) -> Option<OccupiedEntry<'_, Flight<K, W>>> {
        self.0.find_entry(hash.wide(), |flight| flight.run.id() == run.id()).ok()
    }

    pub(super) fn invalidate(&mut self, hash: KeyHash, is_key: impl Fn(&K) -> bool) {
        for flight in self.0.iter_hash_mut(hash.wide()) {
            flight.stale |= is_key(&flight.key);
        }
    }

    pub(super) fn invalidate_all(&mut self) {
        for flight in &mut self.0 {
            flight.stale = true;
        }
    }

    /// If the table is about to grow, removes the flights whose runs ended on other threads.
    pub(super) fn remove_abandoned(&mut self) -> Vec<Flight<K, W>> {
        if self.0.len() < self.0.capacity() {
            return Vec::new();
        }
        let abandoned = self.0.extract_if(|flight| flight.run.holders() == 1).collect();
        // As much room again keeps the cost of these scans constant for each call.
        self.0.reserve(self.0.len(), |flight| flight.hash.wide());
        abandoned
    }
}
