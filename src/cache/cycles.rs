//! The rule for recursion: no run is given a result that came through its own key.
//!
//! If that result is still being computed, the call gets `Cycle`. What the runs on the cycle then
//! return depends on where it was entered, so it is not stored, but only [lent](super::loan).
//!
//! If that result is stored, the call runs again, and so meets the cycle. Otherwise two keys that
//! were refreshed in turn could each build on the other's failure for ever.

use super::job;
use super::key_set::KeySet;
use super::options::Options;
use super::proof::{is_cyclic, spans_jobs};
use super::stack::{ActiveRun, Id, Notes, PlaceOnCycle, Sources, Stack, with_stack};

/// Returns the depth of the newest run of `key` on this thread's stack.
pub(super) fn depth_of(key: Id) -> Option<usize> {
    with_stack(|stack| stack.runs.iter().rposition(|run| run.key == key))
}

/// Records that the current call closes a cycle of `key`. One that goes through jobs takes in all its trials.
pub(super) fn close(key: Id) {
    let depth = with_stack(|stack| {
        let mut depths = (0..stack.runs.len()).filter(|&depth| stack.runs[depth].key == key);
        if is_cyclic(stack, key) { depths.next() } else { depths.next_back() }
    });
    depth.inspect(|&depth| close_at(depth));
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
            let is_source = |run: &ActiveRun| {
                sources.failures.contains(run.key.0) || shares_cycle(run, sources)
            };
            stack.changed_since(sources.made).any(is_source)
                || depth_on_cycle(stack, sources).is_some_and(|depth| depth >= job::start(stack))
        });
    if !is_circular {
        record_use(sources);
    }
    !is_circular
}

/// Tells whether a result came through a cycle that has the key of `run`, or of one of its members. Inside `run`
/// that key gives another answer.
fn shares_cycle(run: &ActiveRun, Sources { cycles, .. }: &Sources) -> bool {
    cycles.contains(run.key.0) || run.has(|notes| notes.members.overlaps(cycles))
}

/// Returns the depth of the newest run that was under way while another job went round its cycle for this result.
pub(super) fn depth_on_cycle(stack: &Stack, sources: &Sources) -> Option<usize> {
    let runs = if sources.has_other_runs { &stack.runs[..] } else { &[] };
    runs.iter().rposition(|run| shares_cycle(run, sources))
}

/// Records that the current call returns a result with these sources.
pub(super) fn record_use(sources: &Sources) {
    if sources.is_empty() {
        return;
    }
    with_stack(|stack| {
        // What another job has found on this run's cycle must not make this run's result look circular.
        let is_another_job = !spans_jobs(stack)
            && depth_on_cycle(stack, sources).is_some()
            && job::start(stack) == stack.runs.len();
        let Some(run) = stack.runs.last_mut().filter(|_| !is_another_job) else {
            return;
        };
        let used = &mut run.notes().sources;
        if used.failures.len() < sources.failures.len() {
            used.failures = sources.failures.clone();
        }
        used.cycles.add_all(&sources.cycles);
        used.has_other_runs |= sources.has_other_runs;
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
        with_stack(|stack| {
            let outer = stack.runs.last_mut()?.notes();
            outer.members.add_all(&members);
            outer.sources.has_other_runs |= sources.has_other_runs;
            stack.note_change();
            Some(())
        });
    }
    Sources { made: Id::new(), ..sources }
}
