//! The part of a cache that needs no lock, and its decisions about single results.

use core::hash::{BuildHasher, Hash};

use foldhash::fast::RandomState;

use super::expiry::{Expiry, Moment};
use super::lineage::Lineage;
use super::policy::{Policy, Timing};
use super::stack::{self, ActiveRun, Entered, FlightId};
use super::stats::{CacheStats, Counter};
use super::table::Terms;

pub(super) struct Base<K, V> {
    pub(super) hasher: RandomState,
    pub(super) policy: Policy<V>,
    pub(super) stale_calls: Counter,
    pub(super) same_key: fn(&K, &K) -> bool,
    pub(super) clone_key: fn(&K) -> K,
    pub(super) clone_value: fn(&V) -> V,
}

/// What is to become of a new result. The user's code decides this before any lock is taken.
pub(super) struct Verdict<V> {
    /// The copy to store, if any.
    pub(super) copy: Option<V>,
    pub(super) timing: Timing,
    pub(super) lineage: Option<Lineage>,
}

impl<K, V> Base<K, V> {
    pub(super) fn new(policy: Policy<V>) -> Self
    where
        K: Eq + Clone,
        V: Clone,
    {
        Base {
            hasher: RandomState::default(),
            policy,
            stale_calls: Counter::default(),
            same_key: K::eq,
            clone_key: K::clone,
            clone_value: V::clone,
        }
    }

    #[inline]
    pub(super) fn hash(&self, key: impl Hash) -> u64 {
        self.hasher.hash_one(key)
    }

    /// Tells whether the current call may have a result with these terms, and if so records that it
    /// does.
    #[inline(never)]
    pub(super) fn serve(&self, terms: &Terms) -> bool {
        let Expiry { served_until, is_stale, .. } = terms.expiry;
        let is_served = (served_until == Moment::NEVER || self.policy.clock.now() < served_until)
            && terms.lineage.as_ref().is_none_or(stack::try_use);
        if is_served && is_stale {
            self.stale_calls.add_one();
        }
        is_served
    }

    /// Returns the state of a run that is about to begin.
    #[inline]
    pub(super) fn new_run(&self, hash: u64, flight: Option<FlightId>) -> ActiveRun {
        ActiveRun { flight, hash, reports_cycles: self.policy.reports_cycles(), used: None }
    }

    /// Judges the result of a run, and takes the run off the stack. Until then, a call for the same
    /// key from `cache_if` or `Clone` is a cycle.
    #[inline]
    pub(super) fn judge(&self, value: &V, entered: Entered) -> Verdict<V> {
        let (stores, timing) = self.policy.admit(value);
        let copy = stores.then(|| (self.clone_value)(value));
        Verdict { copy, timing, lineage: self.lineage(value, entered.leave()) }
    }

    /// Returns the lineage of the result of `run`. A success holds no trace, so it has none.
    #[inline]
    pub(super) fn lineage(&self, value: &V, run: ActiveRun) -> Option<Lineage> {
        if self.policy.is_success(value) {
            None
        } else if run.reports_cycles {
            Some(Lineage::with_key(run.used.as_ref(), run.hash))
        } else {
            run.used
        }
    }

    pub(super) fn stats(&self, hits: u64, misses: u64) -> CacheStats {
        CacheStats { hits, misses, stale: self.stale_calls.get() }
    }
}
