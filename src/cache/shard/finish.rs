//! What becomes of a run's result: it is stored, lent, replaced by an earlier success, or dropped.

use core::mem;
use std::boxed::Box;
use std::time::Instant;

use super::Shard;
use crate::cache::config::Config;
use crate::cache::cycles;
use crate::cache::key_in_use::{Claim, KeyInUse};
use crate::cache::key_set::KeySet;
use crate::cache::loan::Loan;
use crate::cache::map::Entry;
use crate::cache::options::Timing;
use crate::cache::stack::{Notes, PlaceOnCycle};
use crate::cache::table::{Conditions, Removed, Table};
use crate::cache::time::{Expiry, Moment};

/// The result of a run, as the user's code has judged it before any lock is taken.
pub(in crate::cache) struct Outcome<V> {
    /// The copy to store, if any.
    pub(in crate::cache) copy: Option<V>,
    /// The copy for calls that have let this run go first, if any, with when it began.
    pub(in crate::cache) for_yielded: Option<(Instant, V)>,
    pub(in crate::cache) timing: Timing,
    /// Also set for the `Cycle` that replaces a trial's result, since that is built on no key either.
    pub(in crate::cache) is_success: bool,
    pub(in crate::cache) notes: Notes,
}

impl<V> Outcome<V> {
    /// That of a result which [`Shard::finish_alone`] gave back.
    pub(in crate::cache) fn usual(copy: V) -> Self {
        Outcome {
            copy: Some(copy),
            for_yielded: None,
            timing: Timing::UNLIMITED,
            is_success: true,
            notes: Notes::default(),
        }
    }
}

/// What became of an [`Outcome`].
pub(in crate::cache) struct Finished<V, W> {
    /// The stored success that the callers get in place of a failure.
    pub(in crate::cache) fallback: Option<V>,
    /// Those under which a waiting call may have the result.
    pub(in crate::cache) conditions: Conditions,
    pub(in crate::cache) place: PlaceOnCycle,
    /// The run that calls are waiting for, if they can have this result instead.
    pub(in crate::cache) overtaken: Option<W>,
}

impl<K, V, W> Shard<K, V, W> {
    /// Is [`finish`](Self::finish) for the usual success, which no other run or result concerns and
    /// which has no conditions. Returns what it evicted, or gives `copy` back.
    #[inline(always)]
    pub(in crate::cache) fn finish_alone(
        &mut self,
        claim: &Claim,
        copy: V,
        has_room: bool,
    ) -> Result<Option<Entry<K, V>>, V> {
        if self.table.has_conditions() {
            return Err(copy);
        }
        let newest = self.newest.take_if(|(.., id)| *id == claim.key).map(|(key, ..)| key);
        match newest.or_else(|| self.remove_if_alone(claim)) {
            Some(key) => Ok(self.table.add(claim.hash, key, copy, has_room)),
            None => Err(copy),
        }
    }

    #[inline(never)]
    fn remove_if_alone(&mut self, claim: &Claim) -> Option<K> {
        let position = self.position_of(claim)?;
        let KeyInUse { version, own_set, .. } = &self.keys.entries[position].value;
        (*version == 1 && own_set.is_empty()).then(|| self.keys.remove(position).key)
    }

    /// Stores or lends the result of a run, if it may. The caller then [releases](Self::release)
    /// the claim.
    pub(in crate::cache) fn finish(
        &mut self,
        config: &Config<K, V>,
        claim: &Claim,
        outcome: &mut Outcome<V>,
        has_room: bool,
        removed: &mut Removed<K, V>,
    ) -> Option<Finished<V, W>> {
        let position = self.position_of(claim)?;
        let Entry { key, value: state, .. } = &mut self.keys.entries[position];
        let Outcome { copy, for_yielded, timing, is_success, notes } = outcome;
        let previous = self.table.position(claim.hash, |other| (config.same_key)(other, key));
        let fallback = previous.and_then(|at| fall_back(&mut self.table, at, config, timing));
        timing.latest_end.inspect(|&end| timing.expiry.prolong(claim.hash, timing.now, end));
        let is_current = claim.version.is_some_and(|version| version.get() == state.version);
        if state.is_on_cycle {
            notes.place = notes.place.max(PlaceOnCycle::Start);
        }
        state.is_on_cycle |= is_current && notes.place > PlaceOnCycle::Outside;
        let (is_success, place) = (*is_success || fallback.is_some(), notes.place);

        let is_on_cycle = place > PlaceOnCycle::Outside;
        let loan = is_on_cycle.then(|| Loan::new(place)).flatten();
        if is_on_cycle {
            let has_rival =
                |loan: &Loan| state.lent.iter().any(|(other, ..)| other.is_rival_of(loan));
            notes.sources.has_other_runs |= state.runs > 1 || loan.as_ref().is_some_and(has_rival);
        }
        let is_source = !is_success || is_on_cycle;
        let own_set = if is_source { state.own_set() } else { KeySet::default() };
        let sources = cycles::finish(mem::take(notes), &own_set, is_success, &config.options);
        let conditions = || Conditions { expiry: timing.expiry, sources: sources.clone() };

        let mut overtaken = None;
        if fallback.is_some() || !is_current {
        } else if is_on_cycle {
            if let Some(loan) = loan.filter(|_| copy.is_some()) {
                state.drop_loans(|old| old.is_over() || loan.replaces(old), removed);
                let mut conditions = conditions();
                if place > PlaceOnCycle::Start {
                    // It is good for all of its cycle, whose start gathers these.
                    conditions.sources.cycles = KeySet::default();
                }
                state.lent.extend(copy.take().map(|copy| (loan, copy, conditions)));
            }
        } else if let Some((key, copy)) =
            copy.is_some().then(|| (config.clone_key)(key)).zip(copy.take())
        {
            overtaken = state.awaited.take();
            state.invalidate(removed);
            let position =
                previous.or_else(|| (!has_room).then(|| self.table.choose_victim(timing.now)));
            removed.add(self.table.put(position, (claim.hash, key), copy, conditions()));
        } else if let Some(at) = previous.filter(|_| timing.retry_at.is_none())
            && self.table.expiry(at).is_over(timing.now)
        {
            // A success that `cache_if` refuses is still newer than the one kept for `stale_if_error`.
            removed.add(Some(self.table.remove(at)));
        }
        let is_stale = fallback.as_ref().is_some_and(|&(_, is_stale)| is_stale);
        let conditions = Conditions { expiry: Expiry { is_stale, ..Expiry::NEVER }, sources };
        let is_later = |since| state.for_yielded.as_ref().is_none_or(|last| last.0 < since);
        if let Some((since, mut copy)) =
            for_yielded.take_if(|(since, _)| !is_on_cycle && is_later(*since))
        {
            if let Some((success, _)) = &fallback {
                removed.values.push(copy);
                copy = (config.clone_value)(success);
            }
            state.drop_for_yielded(removed);
            state.for_yielded = Some(Box::new((since, copy, conditions.clone())));
        }
        Some(Finished { fallback: fallback.map(|(value, _)| value), conditions, place, overtaken })
    }
}

/// Applies `stale_if_error`. If the run failed and the entry at `position` is a success that is
/// still kept, returns a copy of it with whether it has expired, and serves it until the next try.
fn fall_back<K, V>(
    table: &mut Table<K, V>,
    position: usize,
    config: &Config<K, V>,
    timing: &Timing,
) -> Option<(V, bool)> {
    let (retry_at, now): (Moment, _) = (timing.retry_at?, timing.now);
    let expiry @ Expiry { kept_until, .. } = table.expiry(position);
    if kept_until <= now || config.options.is_failure(table.value(position)) {
        return None;
    }
    let value = (config.clone_value)(table.value(position));
    // A concurrent run or an `insert` may have stored one that is fresh.
    let is_stale = expiry.is_over(now);
    if is_stale {
        let served_until = retry_at.min(kept_until);
        table.set_expiry(position, Expiry { served_until, is_stale, ..expiry });
    }
    Some((value, is_stale))
}
