//! The keys whose results are being computed.

use std::vec::Vec;

use hashbrown::HashTable;

use super::stack::FlightId;
use super::table::is_mostly_empty;

/// A key being computed. `L` is what each kind of cache keeps beside it, to reach other calls.
pub(super) struct Flight<K, L> {
    pub(super) key: K,
    pub(super) id: FlightId,
    pub(super) companion: Option<L>,
    /// How many calls are running the body for it. Only calls that may not wait share a flight.
    pub(super) runs: u32,
    /// Set by an invalidation, or when a result for the key is stored: nothing more from this flight
    /// is stored, and no new call joins it. It stays, so that a cycle through it is still seen.
    pub(super) is_superseded: bool,
    hash: u64,
}

/// What a call that missed finds in flight for its key.
pub(super) enum Found {
    Nothing,
    /// A flight that the call is nested in.
    Enclosing,
    /// A flight elsewhere, whose result will be good for this call.
    Concurrent(FlightId),
}

pub(super) struct Flights<K, L> {
    /// There is usually one at a time, which then needs no hash table.
    first: Option<Flight<K, L>>,
    others: HashTable<Flight<K, L>>,
}

impl<K, L> Default for Flights<K, L> {
    fn default() -> Self {
        Flights { first: None, others: HashTable::new() }
    }
}

impl<K, L> Flights<K, L> {
    #[inline]
    pub(super) fn find(&mut self, hash: u64, is_key: impl Fn(&K) -> bool) -> Found {
        let mut found = Found::Nothing;
        if self.first.is_none() && self.others.is_empty() {
            return found;
        }
        for flight in self.of_key(hash, is_key) {
            if flight.id.encloses_caller() {
                return Found::Enclosing;
            }
            if !flight.is_superseded {
                found = Found::Concurrent(flight.id);
            }
        }
        found
    }

    #[inline]
    pub(super) fn start(&mut self, hash: u64, key: K) -> &mut Flight<K, L> {
        let id = FlightId::new();
        let flight = Flight { key, id, companion: None, runs: 1, is_superseded: false, hash };
        match &mut self.first {
            first @ None => first.insert(flight),
            Some(_) => self.others.insert_unique(hash, flight, |flight| flight.hash).into_mut(),
        }
    }

    #[inline]
    pub(super) fn get(&mut self, hash: u64, id: FlightId) -> Option<&mut Flight<K, L>> {
        let first = self.first.as_mut().filter(|first| first.id == id);
        first.or_else(|| self.others.find_mut(hash, |flight| flight.id == id))
    }

    /// Ends one run of a flight. If that was the last, removes the flight and returns it.
    #[inline]
    pub(super) fn leave(&mut self, hash: u64, id: FlightId) -> Option<Flight<K, L>> {
        let flight = self.get(hash, id)?;
        flight.runs -= 1;
        if flight.runs > 0 {
            return None;
        }
        self.first.take_if(|first| first.id == id).or_else(|| self.remove_other(hash, id))
    }

    fn remove_other(&mut self, hash: u64, id: FlightId) -> Option<Flight<K, L>> {
        let (flight, _) = self.others.find_entry(hash, |flight| flight.id == id).ok()?.remove();
        if is_mostly_empty(self.others.len(), self.others.capacity()) {
            self.others.shrink_to(self.others.len() * 2, |flight| flight.hash);
        }
        Some(flight)
    }

    pub(super) fn supersede(&mut self, hash: u64, is_key: impl Fn(&K) -> bool) {
        self.of_key(hash, is_key).for_each(|flight| flight.is_superseded = true);
    }

    pub(super) fn supersede_all(&mut self) {
        self.first
            .iter_mut()
            .chain(&mut self.others)
            .for_each(|flight| flight.is_superseded = true);
        self.others.shrink_to_fit(|flight| flight.hash);
    }

    /// Tells whether another flight would make the hash table grow.
    #[inline]
    pub(super) fn is_full(&self) -> bool {
        self.first.is_some() && self.others.len() == self.others.capacity()
    }

    /// Removes the flights whose companions satisfy `is_lost`, and returns them.
    pub(super) fn remove_if(&mut self, is_lost: impl Fn(&L) -> bool) -> Vec<Flight<K, L>> {
        let is_lost = |flight: &mut Flight<K, L>| flight.companion.as_ref().is_some_and(&is_lost);
        let first = self.first.take_if(is_lost);
        let lost = first.into_iter().chain(self.others.extract_if(is_lost)).collect();
        // As much room again keeps the cost of these scans constant for each call.
        self.others.reserve(self.others.len(), |flight| flight.hash);
        lost
    }

    fn of_key(
        &mut self,
        hash: u64,
        is_key: impl Fn(&K) -> bool,
    ) -> impl Iterator<Item = &mut Flight<K, L>> {
        let candidates = self.first.iter_mut().chain(self.others.iter_hash_mut(hash));
        candidates.filter(move |flight| flight.hash == hash && is_key(&flight.key))
    }
}
