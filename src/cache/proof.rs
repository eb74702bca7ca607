//! What the sealed gates on a worker's stack prove: which keys are on a cycle.
//!
//! A key that only leads to a cycle, or that another job asked for in its midst, is not among them. The keys of a
//! lap that has gone round too often are, with no proof.

use super::gate::Gate;
use super::stack::{ActiveRun, Id, Ids, Notes, PlaceOnCycle, Stack};

pub(super) fn gate_of(run: &ActiveRun) -> Option<&Gate> {
    run.trial()?.gate.as_ref()
}

/// Tells whether the current call is sure to be part of `run`.
pub(super) fn is_behind_seal(run: &ActiveRun) -> bool {
    run.trial().is_some_and(|trial| trial.is_sealed) && gate_of(run).is_some_and(Gate::is_shut)
}

/// If the current call is sure to be part of a run of its own `key`, returns the keys that are sure to lie between.
pub(super) fn prove_cycle(stack: &Stack, key: Id) -> Option<Ids> {
    // Thieves open the oldest gate first, so a look from the top that finds one shut has found all above it shut.
    let sealed = stack.gated_runs().rev().filter(|run| is_behind_seal(run));
    let mut keys: Ids = sealed.map(|run| run.key).collect();
    keys.truncate(keys.iter().position(|&other| other == key)? + 1);
    Some(keys)
}

/// Records keys that are on a cycle, and forgets those of cycles that have ended.
pub(super) fn note_cyclic_keys(stack: &mut Stack, keys: Ids) {
    let is_first_cycle = !stack.runs.iter().any(is_amid_cycle);
    let cyclic_keys = &mut stack.runs[0].notes().cyclic_keys;
    if is_first_cycle {
        cyclic_keys.clear();
    }
    cyclic_keys.extend(keys);
}

/// Tells whether a call for the key of the run at `depth` needs no new proof.
pub(super) fn is_known_cycle(stack: &Stack, depth: usize) -> bool {
    let run = &stack.runs[depth];
    is_amid_cycle(run) && is_cyclic(stack, run.key) && !is_needed_for_proof(stack, depth)
}

/// Tells whether a sealed trial may have to go through the key at `depth` to come back to its own.
fn is_needed_for_proof(stack: &Stack, depth: usize) -> bool {
    let (below, above) = stack.runs.split_at(depth);
    let unproven = above.iter().rfind(|run| is_behind_seal(run) && !is_cyclic(stack, run.key));
    unproven.is_some_and(|trial| below.iter().any(|run| run.key == trial.key))
}

pub(super) fn is_cyclic(stack: &Stack, key: Id) -> bool {
    stack.runs.first().is_some_and(|run| run.has(|notes| notes.cyclic_keys.contains(&key)))
}

/// Tells whether the current call's cycle has a trial further down, whose result will be replaced by `Cycle`.
pub(super) fn is_in_vain(stack: &Stack) -> bool {
    let mut inside =
        stack.runs.iter().rev().take_while(|run| run.has(|it| it.place >= PlaceOnCycle::Inside));
    inside.any(|run| run.trial().is_some() && is_cyclic(stack, run.key))
}

/// Another job that lies between two runs of a cycle is amid it too.
pub(super) fn is_amid_cycle(run: &ActiveRun) -> bool {
    run.has(|notes| notes.place > PlaceOnCycle::Outside)
}

/// Tells whether a cycle is known to go through more than one job. If not, each job goes round its own.
pub(super) fn spans_jobs(stack: &Stack) -> bool {
    let spans =
        |notes: &Notes| notes.place == PlaceOnCycle::Across || !notes.cyclic_keys.is_empty();
    stack.runs.first().is_some_and(|run| run.has(spans))
}
