//! The rule for recursion: no run is given a result that came through its own key.
//!
//! If that result is still being computed, the call gets `Cycle`. What the runs on the cycle then
//! return depends on where it was entered, so it is not stored. It is only lent to other calls
//! under the same outermost run, without which a dense graph would take exponential time.
//!
//! If that result is stored, the call runs again, and so meets the cycle. Otherwise two keys that
//! were refreshed in turn could each build on the other's failure for ever.

use std::sync::{Arc, Weak};

use super::key_set::KeySet;
use super::options::Options;
use super::pool::{self, Delay, Verdict};
use super::stack::{ActiveRun, Caller, Id, Notes, PlaceOnCycle, Sources, with_stack};
use super::threads::index_in_pool;

/// Returns the depth of the outermost run of `key` that the current call is nested in.
pub(super) fn depth_of(key: Id) -> Option<usize> {
    with_stack(|stack| stack.runs.iter().position(|run| run.key == key))
}

/// Tells whether the run of `key` needs the current call, which on a pool may be another job.
pub(super) fn judge(key: Id, caller: Caller, delay: &Delay) -> Verdict {
    if index_in_pool().is_none() {
        return Verdict::Cycle;
    }
    with_stack(|stack| match stack.runs.iter().rposition(|run| run.key == key) {
        Some(depth) => pool::judge(stack, depth, caller, delay),
        None => Verdict::Cycle,
    })
}

/// Records that the current call closes a cycle that begins at `depth`.
pub(super) fn close_at(depth: usize) {
    mark(depth, PlaceOnCycle::Start, PlaceOnCycle::Inside);
}

/// Records that the current call is on a cycle whose start is not known, since it is elsewhere.
pub(super) fn close_across() {
    mark(0, PlaceOnCycle::Across, PlaceOnCycle::Across);
}

fn mark(depth: usize, first: PlaceOnCycle, rest: PlaceOnCycle) {
    with_stack(|stack| {
        for (run, place) in
            stack.runs[depth..].iter_mut().zip([first].into_iter().chain(core::iter::repeat(rest)))
        {
            run.notes().place = place.max(run.notes().place);
        }
    });
}

/// Records that the current call returns a result with these sources, unless it may not.
pub(super) fn try_use(sources: &Sources) -> bool {
    let is_circular = !sources.is_empty()
        && with_stack(|stack| {
            let is_new = |(_, entered): &&(Id, Id)| !entered.precedes(sources.made);
            let mut keys = stack.repeats.iter().rev().take_while(is_new);
            keys.any(|&(Id(key), _)| sources.failures.contains(key) || sources.cycles.contains(key))
        });
    if !is_circular {
        record_use(sources);
    }
    !is_circular
}

/// Tells whether a result came through a cycle that the current call is on. A worker of a pool can have gone
/// round one while the call waited, with keys that were not repeats here.
pub(super) fn shares_cycle(sources: &Sources) -> bool {
    with_stack(|stack| stack.runs.iter().any(|run| sources.cycles.contains(run.key.0)))
}

/// Records that the current call returns a result with these sources.
pub(super) fn record_use(sources: &Sources) {
    with_stack(|stack| {
        let Some(run) = stack.runs.last_mut().filter(|_| !sources.is_empty()) else { return };
        let used = &mut run.notes().sources;
        if used.failures.len() < sources.failures.len() {
            used.failures = sources.failures.clone();
        }
        used.cycles.add_all(&sources.cycles);
    });
}

/// Returns the sources of the result of a run that has left the stack, and adds the members of its
/// cycle to those of the run around it. `own_key` is the set of its key.
pub(super) fn finish<V>(
    notes: Notes,
    own_key: &KeySet,
    is_success: bool,
    options: &Options<V>,
) -> Sources {
    let Notes { place, mut members, mut sources, .. } = notes;
    if is_success && !options.success_may_hold_error {
        sources.failures = KeySet::default();
    } else if !is_success && options.reports_cycles() {
        // Where a cycle would not be reported, refusing a stored result could recurse for ever.
        sources.failures.add_all(own_key);
    }
    if place > PlaceOnCycle::Outside {
        members.add_all(own_key);
    }
    if place == PlaceOnCycle::Start {
        sources.cycles.add_all(&members);
    } else if !members.is_empty() {
        with_stack(|stack| stack.runs.last_mut().map(|run| run.notes().members.add_all(&members)));
    }
    Sources { made: Id::new(), ..sources }
}

/// Says to which calls the result of a run on a cycle is lent.
pub(super) struct Loan {
    outermost_run: Weak<()>,
    /// If so, the result is that of a fresh cache. If not, it is good only inside its cycle.
    pub(super) is_from_start: bool,
}

impl Loan {
    /// Returns `None` if the current call is in no run.
    pub(super) fn new(place: PlaceOnCycle) -> Option<Loan> {
        with_stack(|stack| {
            let lifetime = stack.runs.first_mut()?.notes().lifetime.get_or_insert_default();
            let is_from_start = place == PlaceOnCycle::Start;
            Some(Loan { outermost_run: Arc::downgrade(lifetime), is_from_start })
        })
    }

    pub(super) fn is_over(&self) -> bool {
        self.outermost_run.strong_count() == 0
    }

    pub(super) fn replaces(&self, other: &Loan) -> bool {
        self.outermost_run.ptr_eq(&other.outermost_run) && self.is_from_start == other.is_from_start
    }

    /// Tells whether the current call may borrow this result for `key`. If it is then on that
    /// result's cycle, records so.
    pub(super) fn try_take(&self, Id(key): Id) -> bool {
        let is_lender = |run: &ActiveRun| {
            let lifetime = run.notes.as_ref().and_then(|notes| notes.lifetime.as_ref());
            lifetime.is_some_and(|lifetime| Arc::as_ptr(lifetime) == self.outermost_run.as_ptr())
        };
        let has_member = |run: &ActiveRun| run.has(|notes| notes.members.contains(key));
        with_stack(|stack| stack.runs.first().is_some_and(is_lender))
            && (self.is_from_start
                || with_stack(|stack| stack.runs.iter().rposition(has_member))
                    .map(close_at)
                    .is_some())
    }
}
