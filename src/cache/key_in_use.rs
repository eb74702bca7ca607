//! What a shard knows of a key that is being computed, or that some result came through.

use core::num::NonZeroU64;
use std::boxed::Box;
use std::time::Instant;
use std::vec::Vec;

use super::config::Config;
use super::delay::Delay;
use super::key_set::KeySet;
use super::loan::Loan;
use super::stack::{ActiveRun, Id};
use super::table::{Conditions, Removed};

pub(super) struct KeyInUse<V, W> {
    /// Stands for the key outside its cache, where its hash might be another's too.
    pub(super) id: Id,
    /// Goes up when a result is stored or invalidated. A run that began before then stores nothing.
    pub(super) version: u64,
    /// How many runs there are, counting futures that were lost to another thread.
    pub(super) runs: usize,
    /// The set of this key alone. While another has it, the key is in use.
    pub(super) own_set: KeySet,
    /// Whether the run that began its use holds it without `own_set`, which saves an allocation.
    pub(super) is_held_by_first_run: bool,
    /// Whether a run has met a cycle, which the others under way may not see if it is on a pool.
    pub(super) is_on_cycle: bool,
    pub(super) lent: Vec<(Loan, V, Conditions)>,
    /// The result of the latest trial that calls let go first, with when it began. They take it even if it
    /// is not stored, as waiting calls would, or else they would run one after another.
    pub(super) for_yielded: Option<Box<(Instant, V, Conditions)>>,
    /// The run that new calls wait for.
    pub(super) awaited: Option<W>,
}

impl<V, W> KeyInUse<V, W> {
    pub(super) fn own_set(&mut self) -> KeySet {
        if self.own_set.is_empty() {
            self.own_set = KeySet::of_one(self.id.0);
        }
        self.own_set.clone()
    }

    /// Returns a result that is not stored, if the current call may have one. The key's newest run is at `depth`.
    pub(super) fn borrow<K>(
        &self,
        config: &Config<K, V>,
        depth: Option<usize>,
        delay: &mut Delay,
    ) -> Option<&V> {
        let is_lent = |(loan, _, conditions): &&(Loan, V, Conditions)| {
            loan.try_take(self.id, depth, delay) && config.serve(conditions)
        };
        self.lent.iter().rev().find(is_lent).map(|(_, value, _)| value).or_else(|| {
            let (since, value, conditions) = self.for_yielded.as_deref()?;
            (delay.began? < *since && config.serve(conditions)).then_some(value)
        })
    }

    pub(super) fn drop_loans<K>(
        &mut self,
        is_over: impl Fn(&Loan) -> bool,
        removed: &mut Removed<K, V>,
    ) {
        let over = self.lent.extract_if(.., |(loan, ..)| is_over(loan));
        removed.values.extend(over.map(|(_, value, _)| value));
    }

    pub(super) fn drop_for_yielded<K>(&mut self, removed: &mut Removed<K, V>) {
        removed.values.extend(self.for_yielded.take().map(|result| result.1));
    }

    pub(super) fn invalidate<K>(&mut self, removed: &mut Removed<K, V>) {
        (self.version, self.awaited, self.is_on_cycle) = (self.version + 1, None, false);
        self.drop_loans(|_| true, removed);
    }
}

/// A run's hold on its key. It has no key or value in it, so that a future stays `Send`.
pub(super) struct Claim {
    pub(super) hash: u64,
    pub(super) key: Id,
    /// `None` for a run that may not store.
    pub(super) version: Option<NonZeroU64>,
    pub(super) own_set: KeySet,
}

impl Claim {
    /// Returns the claim and the state of the run that began a key's use.
    #[inline(always)]
    pub(super) fn first(hash: u64, id: Id) -> (Claim, ActiveRun) {
        let claim =
            Claim { hash, key: id, version: Some(NonZeroU64::MIN), own_set: KeySet::default() };
        (claim, ActiveRun { key: id, ..ActiveRun::default() })
    }
}
