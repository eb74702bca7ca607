//! Stored results and flights together, and what each step of a call does to them.
//!
//! A thread-local cache is one shard in a `RefCell`, and a shared cache is several behind locks.
//! In each method the user's `Eq` and `Clone` run before anything changes, so a panic in them
//! leaves the shard whole. No destructor of the user's runs here.

use core::mem;

use super::base::{Base, Verdict};
use super::expiry::{Expiry, Moment};
use super::flights::{Flight, Flights, Found};
use super::stack::FlightId;
use super::table::{Entry, Table, Terms};

pub(super) struct Shard<K, V, L> {
    pub(super) table: Table<K, V>,
    pub(super) flights: Flights<K, L>,
}

/// What a call that missed is to do.
pub(super) enum Claim<'a, K, V, L> {
    /// Return this result, which was stored in the meantime.
    Stored(V),
    /// Run the body, as the first of a new flight.
    Started(&'a mut Flight<K, L>),
    /// Wait for this flight, or else join it.
    Concurrent(&'a mut Flight<K, L>),
    Cycle,
}

/// What ending a run took out of a shard, to be used and dropped once no lock or borrow is held.
pub(super) struct Ended<K, V, L> {
    /// The stored success that the callers get in place of a failure.
    fallback: Option<V>,
    /// Whether `fallback` has expired.
    pub(super) is_stale: bool,
    pub(super) companion: Option<L>,
    _unstored_key: Option<K>,
    _replaced: Option<Entry<K, V>>,
}

impl<K, V, L> Default for Shard<K, V, L> {
    fn default() -> Self {
        Shard { table: Table::default(), flights: Flights::default() }
    }
}

impl<K, V, L> Shard<K, V, L> {
    /// Returns the result for a key, if the current call may have it.
    #[inline]
    pub(super) fn get(
        &self,
        base: &Base<K, V>,
        hash: u64,
        is_key: impl Fn(&K) -> bool,
    ) -> Option<&V> {
        self.table.get(hash, is_key, |terms| base.serve(terms))
    }

    /// Decides what a call is to do, and takes its `key` if that starts a flight.
    #[inline]
    pub(super) fn claim(
        &mut self,
        base: &Base<K, V>,
        hash: u64,
        key: &mut Option<K>,
    ) -> Claim<'_, K, V, L> {
        let is_key = |other: &K| key.as_ref().is_some_and(|key| (base.same_key)(other, key));
        if let Some(value) = self.get(base, hash, is_key) {
            return Claim::Stored((base.clone_value)(value));
        }
        match self.flights.find(hash, is_key) {
            Found::Enclosing if base.policy.single_flight => Claim::Cycle,
            Found::Concurrent(id) => {
                Claim::Concurrent(self.flights.get(hash, id).expect("it was just found"))
            }
            Found::Enclosing | Found::Nothing => {
                let key = key.take().expect("a call starts at most one flight");
                Claim::Started(self.flights.start(hash, key))
            }
        }
    }

    /// Ends a run that has a result, and takes the verdict's copy if it is stored. `has_room` tells
    /// whether a table of that length may grow.
    #[inline]
    pub(super) fn finish(
        &mut self,
        base: &Base<K, V>,
        (hash, id): (u64, FlightId),
        verdict: &mut Verdict<V>,
        has_room: impl FnOnce(usize) -> bool,
    ) -> Option<Ended<K, V, L>> {
        let flight = self.flights.get(hash, id)?;
        let previous = self.table.position(hash, |key| (base.same_key)(key, &flight.key));
        let fallback = previous.and_then(|at| fall_back(&mut self.table, at, base, verdict));
        let stores = verdict.copy.is_some() && fallback.is_none() && !flight.is_superseded;
        // A success that `cache_if` refuses is still newer than the one kept for `stale_if_error`.
        let outdates_previous =
            !stores && verdict.timing.retry_at.is_none() && !flight.is_superseded;
        let key_for_others = (stores && flight.runs > 1).then(|| (base.clone_key)(&flight.key));
        flight.is_superseded |= stores;

        let (mut key, companion) = match self.flights.leave(hash, id) {
            Some(flight) => (Some(flight.key), flight.companion),
            None => (key_for_others, None),
        };
        let replaced = match key.take_if(|_| stores) {
            Some(key) => self.store(previous, (hash, key), verdict, has_room),
            None => previous
                .filter(|&at| {
                    outdates_previous && self.table.expiry(at).is_over(verdict.timing.now)
                })
                .map(|at| self.table.remove(at)),
        };
        let is_stale = fallback.as_ref().is_some_and(|&(_, is_stale)| is_stale);
        let fallback = fallback.map(|(value, _)| value);
        Some(Ended { fallback, is_stale, companion, _unstored_key: key, _replaced: replaced })
    }

    /// Stores the verdict's copy under a key whose entry, if it has one, is at `previous`. Returns
    /// the entry that made way.
    #[inline]
    pub(super) fn store(
        &mut self,
        previous: Option<usize>,
        key: (u64, K),
        verdict: &mut Verdict<V>,
        has_room: impl FnOnce(usize) -> bool,
    ) -> Option<Entry<K, V>> {
        let value = verdict.copy.take().expect("the verdict is to store");
        let terms = Terms { expiry: verdict.timing.expiry, lineage: verdict.lineage.clone() };
        let position = previous.or_else(|| {
            (!has_room(self.table.len())).then(|| self.table.choose_victim(verdict.timing.now))
        });
        self.table.put(position, key, value, terms)
    }

    /// Keeps the flights of a key from storing, and returns the position of its entry.
    pub(super) fn supersede(&mut self, hash: u64, is_key: impl Fn(&K) -> bool) -> Option<usize> {
        self.flights.supersede(hash, &is_key);
        self.table.position(hash, is_key)
    }

    /// Removes the entry for a key, and returns it with whether it was being served.
    pub(super) fn invalidate(
        &mut self,
        hash: u64,
        is_key: impl Fn(&K) -> bool,
        now: Moment,
    ) -> Option<(bool, Entry<K, V>)> {
        let position = self.supersede(hash, is_key)?;
        Some((now < self.table.expiry(position).served_until, self.table.remove(position)))
    }

    pub(super) fn clear(&mut self) -> Table<K, V> {
        self.flights.supersede_all();
        mem::take(&mut self.table)
    }
}

/// Applies `stale_if_error`. If the run failed and the entry at `position` is a success that is
/// still kept, returns a copy of it with whether it has expired, and serves it until the next try.
fn fall_back<K, V>(
    table: &mut Table<K, V>,
    position: usize,
    base: &Base<K, V>,
    verdict: &Verdict<V>,
) -> Option<(V, bool)> {
    let (retry_at, now) = (verdict.timing.retry_at?, verdict.timing.now);
    let expiry @ Expiry { kept_until, .. } = table.expiry(position);
    if kept_until <= now || !base.policy.is_success(table.value(position)) {
        return None;
    }
    let value = (base.clone_value)(table.value(position));
    // A concurrent run or an `insert` may have stored one that is fresh.
    let is_stale = expiry.is_over(now);
    if is_stale {
        let served_until = retry_at.min(kept_until);
        table.set_expiry(position, Expiry { served_until, kept_until, is_stale });
    }
    Some((value, is_stale))
}

impl<K, V, L> Ended<K, V, L> {
    /// Puts the fallback, if there is one, in the place of the run's failure.
    #[inline]
    pub(super) fn apply_fallback(
        &mut self,
        base: &Base<K, V>,
        verdict: &mut Verdict<V>,
        value: &mut V,
    ) {
        if let Some(success) = &mut self.fallback {
            mem::swap(value, success);
            verdict.lineage = None;
            if self.is_stale {
                base.stale_calls.add_one();
            }
        }
    }
}
