//! Tells a cycle from a pile of jobs, on a worker of a rayon pool.
//!
//! While a body waits for the pool, its worker runs other jobs on top of it, and one of them may ask
//! for the same key. That looks just like a cycle through the body's own jobs. So a call that is not
//! [sure to be nested](job) in the run of its key runs the body again, as a *trial*.
//!
//! Whenever the pile of these calls has doubled, the trial runs behind a [`Gate`], which keeps other jobs
//! off it. If its key is asked for even so, the next trial's gate is also *sealed* against the jobs of
//! `spawn_fifo`. A call for that key from behind that gate is the body's own, and so proves a cycle. It proves
//! nothing of another key, since the body's own jobs can pile up too.
//!
//! A gate's patience grows with the pile, until it outlasts a slow body. As gates are few, they cost
//! little if the body needs a job that is kept waiting. Between gates, a call whose key has been tried very
//! often *yields*: it lets other jobs go first, in the hope of having the result of a later trial.

use core::time::Duration;
use std::time::Instant;

use super::delay::{self, Delay, count_trials, with_room, yielding, yielding_calls};
use super::gate::{self, Gate, LONG_PATIENCE, spare_patience, working_time};
use super::job;
use super::proof::{
    gate_of, is_amid_cycle, is_behind_seal, is_known_cycle, note_cyclic_keys, prove_cycle,
};
use super::stack::{ActiveRun, Caller, Stack, Trial, with_stack};
use super::threads::index_in_pool;

/// This much is enough for a cycle whose bodies are quick and do not wait.
const LEAST_PATIENCE: Duration = Duration::from_millis(1);

/// Jobs pile up in no time on a body that waits. So a pile has any spare patience from the first of
/// these heights on, and a long patience for each multiple of the second.
const HEIGHT_FOR_SPARE_PATIENCE: usize = 64;
const HEIGHT_FOR_LONG_PATIENCE: usize = 8192;

/// Nested parallel iterators often try a key once or twice, and are better not held up for it.
const USUAL_LAPS: usize = 2;

/// Until then the runs of a key overlap, as they would without a cache.
const LAPS_TO_YIELD: usize = 64;

/// After these a key gets `Cycle` with no proof, since no gate can show a cycle that needs a job that it keeps
/// waiting. Long laps would fill memory first, so fewer will do among many trials.
const MAX_LAPS: usize = 1024;
const MAX_LAPS_AMONG_MANY: usize = 128;
const MANY_TRIALS: usize = 16_384;

/// What becomes of a call whose key is being computed further down the stack.
#[derive(Default)]
pub(super) enum Verdict {
    /// That run needs this call.
    #[default]
    Cycle,
    /// The call is to [yield](Delay::yield_once), and then look its key up again.
    Yield,
    Try(Trial),
}

/// Judges a call for the key of the run at `depth`, which is the newest of that key.
#[cold]
pub(super) fn judge(stack: &mut Stack, depth: usize, caller: Caller, delay: &mut Delay) -> Verdict {
    if delay.empties_queue_first(stack, depth) {
        stack.gated_runs().filter_map(gate_of).for_each(Gate::end_patience);
        return Verdict::Yield;
    }
    let (runs, key, now) = (&stack.runs, stack.runs[depth].key, working_time());
    let last_lap =
        runs[..=depth].iter().filter(|run| run.key == key).rev().find_map(ActiveRun::trial);
    let (laps, first_began) = last_lap.map_or((0, now), |trial| (trial.lap, trial.first_began));
    let trials = count_trials(stack);
    let max_laps = if trials < MANY_TRIALS { MAX_LAPS } else { MAX_LAPS_AMONG_MANY };
    let unproven = || (laps >= max_laps).then(|| runs[depth..].iter().map(|run| run.key).collect());
    if let Some(keys) = prove_cycle(stack, key).or_else(unproven) {
        note_cyclic_keys(stack, keys);
        return Verdict::Cycle;
    }
    if is_known_cycle(stack, depth) {
        return Verdict::Cycle;
    }

    // A seal that has not held for this key's last lap is not tried again, or the key would never yield.
    let since = if laps == 0 { 0 } else { depth + 1 };
    let sealed = runs[since..].iter().rfind(|run| is_behind_seal(run)).and_then(gate_of);
    let passed =
        stack.gated_runs().rfind(|run| run.key == key && gate_of(run).is_some_and(Gate::is_shut));
    let bodies_wait = stack.gated_runs().filter_map(gate_of).any(Gate::was_reached);
    // Where there is one cycle, another is likely.
    let is_sealed = delay.empties_queue
        || sealed.is_some()
        || passed.is_some()
        || runs[since.min(depth)..].iter().any(is_amid_cycle);
    let height = trials + yielding_calls() + 1;
    let patience = if let Some(gate) = sealed {
        Some(gate.patience_left())
    } else if is_sealed {
        let doubled = passed.and_then(|run| Some(run.trial()?.patience? * 2));
        Some(LEAST_PATIENCE + doubled.unwrap_or_default().max(spare_patience()))
    } else if height.is_power_of_two() {
        let mut patience = if bodies_wait { Duration::ZERO } else { LEAST_PATIENCE };
        if laps >= USUAL_LAPS {
            // No time is counted for two gates.
            let starts = stack.gated_runs().filter_map(ActiveRun::trial).map(|trial| trial.began);
            patience += now - starts.fold(first_began, Ord::max);
        }
        if height >= HEIGHT_FOR_SPARE_PATIENCE && bodies_wait {
            patience +=
                spare_patience() + LONG_PATIENCE * (height / HEIGHT_FOR_LONG_PATIENCE) as u32;
        }
        Some(patience)
    } else if laps >= LAPS_TO_YIELD
        // A pool may never be idle. But calls that are far apart must come within reach before the laps run out.
        && delay.may_go_on(height * (laps + 1 - LAPS_TO_YIELD), now)
        // Other jobs must not run inside a body that would let none in.
        && bodies_wait
        && !runs[depth..].iter().filter_map(gate_of).any(Gate::is_shut)
    {
        return Verdict::Yield;
    } else {
        None
    };
    delay::note_trial(now);
    let (number, lap, began) = (trials + 1, laps + 1, now);
    let (gate, shared_since) = (None, (yielding_calls() > 0).then(Instant::now));
    Verdict::Try(Trial {
        caller,
        number,
        lap,
        began,
        first_began,
        shared_since,
        patience,
        is_sealed,
        gate,
    })
}

/// Calls `f`, which puts the trial `run` on the stack and takes it off again.
#[cold]
#[inline(never)]
pub(super) fn try_run<R>(mut run: ActiveRun, f: impl FnOnce(ActiveRun) -> R) -> R {
    shut_gate(&mut run);
    with_stack(job::take_in_next_run);
    let (mut call, mut result) = (Some((f, run)), None);
    with_room(&mut || result = call.take().map(|(f, run)| f(run)));
    result.expect("it is called once")
}

fn shut_gate(run: &mut ActiveRun) {
    // A future may be polled on another thread than the one that judged it.
    if let Some(trial) = run.notes().trial.as_mut().filter(|_| index_in_pool().is_some()) {
        if trial.is_sealed {
            yielding(gate::run_fifo_jobs);
        }
        trial.gate = trial.patience.map(Gate::shut);
    }
}

/// Is called once the future of `run` is pending. Its next poll has the patience that is left.
pub(super) fn suspend(run: &mut ActiveRun) {
    if let Some(trial) = run.notes.as_mut().and_then(|notes| notes.trial.as_mut()) {
        trial.patience = trial.gate.take().map(|gate| gate.patience_left());
    }
}
