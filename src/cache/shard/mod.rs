//! Stored results and the keys in use, and what each step of a call does to them.
//!
//! A thread-local cache is one shard in a `RefCell`, and a shared cache is several behind locks.
//! A panic in the user's `Eq` or `Clone` leaves the shard whole. No destructor of the user's runs here.

mod finish;

use core::mem;

pub(super) use self::finish::{Finished, Outcome};
use super::config::Config;
use super::cycles;
use super::delay::Delay;
use super::job;
use super::key_in_use::{Claim, KeyInUse};
use super::loan::Loan;
use super::map::Map;
use super::pool::{self, Verdict};
use super::stack::{ActiveRun, Caller, Id, with_stack};
use super::table::{Removed, Table};
use super::time::Expiry;

/// `W` is what calls wait on, in a cache where they do.
pub(super) struct Shard<K, V, W> {
    pub(super) table: Table<K, V>,
    /// The keys that are being computed, or that some result came through.
    keys: Map<K, KeyInUse<V, W>>,
    /// The key of the latest first run, with its hash and id. It moves to `keys` only if something
    /// else happens before that run ends.
    newest: Option<(K, u64, Id)>,
}

/// What a call that missed is to do.
pub(super) enum Next<V, W> {
    Return(V),
    FailWithCycle,
    Wait(W),
    /// Let the pool's other jobs go first, and begin again.
    Yield,
    Run(Claim, ActiveRun),
}

impl<K, V, W> Default for Shard<K, V, W> {
    fn default() -> Self {
        Shard { table: Table::default(), keys: Map::default(), newest: None }
    }
}

impl<K, V, W> Shard<K, V, W> {
    /// Returns the result for a key, if the current call may have it.
    #[inline(always)]
    pub(super) fn get(
        &self,
        config: &Config<K, V>,
        hash: u64,
        is_key: impl Fn(&K) -> bool,
    ) -> Option<&V> {
        self.table.get(hash, is_key, |conditions| config.serve(conditions))
    }

    /// Returns the position of a key that is in use.
    #[inline(always)]
    pub(super) fn find_in_use(&mut self, hash: u64, is_key: impl Fn(&K) -> bool) -> Option<usize> {
        self.settle();
        Some(self.keys.find(hash, |entry| is_key(&entry.key))?.0)
    }

    /// Begins the use of a key that `find_in_use` has just failed to find.
    #[inline(always)]
    pub(super) fn begin_first(&mut self, hash: u64, key: K) -> Id {
        self.newest.insert((key, hash, Id::new())).2
    }

    #[inline(always)]
    fn settle(&mut self) {
        #[inline(never)]
        fn add<K, V, W>(keys: &mut Map<K, KeyInUse<V, W>>, (key, hash, id): (K, u64, Id)) {
            let (own_set, lent, awaited) = Default::default();
            let state = KeyInUse {
                id,
                version: 1,
                runs: 1,
                own_set,
                is_held_by_first_run: true,
                is_on_cycle: false,
                lent,
                for_yielded: None,
                awaited,
            };
            keys.put(None, hash, 0, key, state);
        }

        if let Some(newest) = self.newest.take() {
            add(&mut self.keys, newest);
        }
    }

    /// Decides what a call is to do, and takes its `key` if that is not in use. Given the run that
    /// calls wait for, `waits` returns it if this one will too.
    #[inline]
    pub(super) fn begin(
        &mut self,
        config: &Config<K, V>,
        hash: u64,
        key: &mut Option<K>,
        caller: Caller,
        delay: &mut Delay,
        waits: impl FnOnce(&W) -> Option<W>,
    ) -> Next<V, W> {
        let is_key = |other: &K| key.as_ref().is_some_and(|key| (config.same_key)(other, key));
        if let Some(value) = self.get(config, hash, is_key) {
            return Next::Return((config.clone_value)(value));
        }
        let Some(position) = self.find_in_use(hash, is_key) else {
            let id = self.begin_first(hash, key.take().expect("a call runs once"));
            let (claim, run) = Claim::first(hash, id);
            return Next::Run(claim, run);
        };
        let state = &self.keys.entries[position].value;
        let depth = (state.runs > 0).then(|| cycles::depth_of(state.id)).flatten();
        if let Some(value) = state.borrow(config, depth, delay) {
            return Next::Return((config.clone_value)(value));
        }
        // A call that has yielded has been found not to be nested.
        let is_nested = delay.began.is_none() && depth.is_some_and(job::is_nested_in);
        let mut run = ActiveRun { key: state.id, ..ActiveRun::default() };
        match depth {
            Some(depth) if config.options.single_flight => {
                let judge = |stack: &mut _| pool::judge(stack, depth, caller, delay);
                match if is_nested { Verdict::Cycle } else { with_stack(judge) } {
                    Verdict::Cycle if config.options.reports_cycles() => {
                        cycles::close(state.id);
                        return Next::FailWithCycle;
                    }
                    Verdict::Cycle => {}
                    Verdict::Yield => return Next::Yield,
                    Verdict::Try(trial) => run.notes().trial = Some(trial),
                }
            }
            Some(_) => {}
            None => {
                if let Some(awaited) = state.awaited.as_ref().and_then(waits) {
                    return Next::Wait(awaited);
                }
            }
        }
        run.notes().repeat = Some(Id::new());
        let mut claim = self.hold(hash, position);
        // What a body gets by calling itself is only a step toward its own result.
        claim.version.take_if(|_| is_nested);
        Next::Run(claim, run)
    }

    /// Adds a run to the key in use at `position`.
    pub(super) fn hold(&mut self, hash: u64, position: usize) -> Claim {
        let state = &mut self.keys.entries[position].value;
        state.runs += 1;
        Claim {
            hash,
            key: state.id,
            version: state.version.try_into().ok(),
            own_set: state.own_set(),
        }
    }

    /// Returns `None` for the claim of a future that has moved here from another thread.
    #[inline(always)]
    fn position_of(&mut self, claim: &Claim) -> Option<usize> {
        self.settle();
        Some(self.keys.find(claim.hash, |entry| entry.value.id == claim.key)?.0)
    }

    /// Returns the run that calls wait for, to be read or replaced.
    pub(super) fn awaited(&mut self, claim: &Claim) -> Option<&mut Option<W>> {
        let position = self.position_of(claim)?;
        Some(&mut self.keys.entries[position].value.awaited)
    }

    /// Makes a claim end by being dropped, even on a thread that cannot reach this shard.
    pub(super) fn detach(&mut self, claim: &mut Claim, removed: &mut Removed<K, V>) {
        if let Some(position) = self.position_of(claim).filter(|_| claim.own_set.is_empty()) {
            let state = &mut self.keys.entries[position].value;
            (claim.own_set, state.is_held_by_first_run) = (state.own_set(), false);
            self.forget_some(removed);
        }
    }

    /// Ends a run. `is_own` tells whether the run that calls wait for is this one.
    pub(super) fn release(
        &mut self,
        claim: Option<Claim>,
        is_own: impl FnOnce(&mut W) -> bool,
        removed: &mut Removed<K, V>,
    ) {
        if let Some(claim) = claim
            && let Some(position) = self.position_of(&claim)
        {
            let state = &mut self.keys.entries[position].value;
            state.runs -= 1;
            if state.runs == 0 {
                state.is_on_cycle = false;
                state.drop_for_yielded(removed);
            }
            state.is_held_by_first_run &= !claim.own_set.is_empty();
            state.awaited.take_if(is_own);
            drop(claim);
            self.forget_if_unused(position, removed);
        }
        self.forget_some(removed);
    }

    /// Looks at a few keys, since a key is not told when the last result that came through it goes.
    fn forget_some(&mut self, removed: &mut Removed<K, V>) {
        for _ in 0..self.keys.entries.len().min(4) {
            let position = self.keys.advance();
            self.forget_if_unused(position, removed);
        }
    }

    fn forget_if_unused(&mut self, position: usize, removed: &mut Removed<K, V>) {
        let state = &mut self.keys.entries[position].value;
        state.drop_loans(Loan::is_over, removed);
        if !state.is_held_by_first_run && !state.own_set.is_shared() && state.lent.is_empty() {
            removed.keys.push(self.keys.remove(position).key);
        }
    }

    /// Removes the result for a key, keeps its runs from storing, and returns that result's expiry.
    pub(super) fn invalidate(
        &mut self,
        hash: u64,
        is_key: impl Fn(&K) -> bool,
        removed: &mut Removed<K, V>,
    ) -> Option<Expiry> {
        let (stored, in_use) =
            (self.table.position(hash, &is_key), self.find_in_use(hash, &is_key));
        let expiry = stored.map(|position| self.table.expiry(position));
        removed.add(stored.map(|position| self.table.remove(position)));
        if let Some(position) = in_use {
            self.keys.entries[position].value.invalidate(removed);
            self.forget_if_unused(position, removed);
        }
        expiry
    }

    /// Returns all the results, and keeps every run from storing.
    pub(super) fn clear(&mut self, removed: &mut Removed<K, V>) -> Table<K, V> {
        self.settle();
        self.keys.entries.iter_mut().for_each(|entry| entry.value.invalidate(removed));
        mem::take(&mut self.table)
    }

    pub(super) fn forget_all_unused(&mut self, removed: &mut Removed<K, V>) {
        (0..self.keys.entries.len())
            .rev()
            .for_each(|position| self.forget_if_unused(position, removed));
        self.keys.entries.shrink_to_fit();
    }
}
