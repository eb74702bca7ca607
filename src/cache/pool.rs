//! Tells a cycle from a pile of jobs, on a worker of a rayon pool.
//!
//! While a body waits for the pool, its worker runs other jobs on top of it, and one of them may ask
//! for the same key. That looks just like a cycle through the body's own jobs. So a call that is not
//! [sure to be nested](job) in the run of its key runs the body again, as a *trial*.
//!
//! Whenever the pile of these calls has doubled, the trial runs behind a [`Gate`], which keeps other jobs
//! off it. If its key is asked for even so, the next trial's gate is also *sealed* against jobs
//! that are taken oldest first. A call for that key from behind that gate is the body's own, and so proves a cycle. It proves
//! nothing of another key, since the body's own jobs can pile up too.
//!
//! A gate's patience grows with the pile, until it outlasts a slow body. As gates are few, they cost
//! little if the body needs a job that is kept waiting. Between gates, a call whose key has been tried very
//! often *yields*: it lets other jobs go first, in the hope of having the result of a later trial.

use core::cell::Cell;
use core::time::Duration;
use std::time::Instant;

use rayon_core::{Yield, current_thread_has_pending_tasks};

use super::gate::{self, Gate, LONG_PATIENCE, spare_patience, working_time};
use super::job;
use super::proof::{
    gate_of, is_amid_cycle, is_behind_seal, is_known_cycle, note_cyclic_keys, prove_cycle,
    spans_jobs,
};
use super::stack::{ActiveRun, Caller, Stack, Trial, with_stack};
use super::threads::{index_in_pool, thread_local, with_more_stack};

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

/// A pile of this height moves off a stack that the program made itself, whose size is not known.
const HEIGHT_TO_MOVE: usize = 16;

thread_local! {
    /// The calls on this thread's stack that are letting other jobs go first.
    static YIELDING: Cell<usize> = const { Cell::new(0) };
    /// Whether the innermost of those calls [empties the queue](Delay::empties_queue).
    static IS_EMPTYING_QUEUE: Cell<bool> = const { Cell::new(false) };
    static START_OF_LAST_TRIAL: Cell<Option<Instant>> = const { Cell::new(None) };
}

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

/// How far one call has gone in letting other jobs go first.
#[derive(Default)]
pub(super) struct Delay {
    /// The call may have the result of any trial that has begun since.
    pub(super) began: Option<Instant>,
    /// Until then it waits for more jobs.
    end: Option<Instant>,
    jobs: usize,
    is_idle: bool,
    /// Whether it lets all the jobs in its worker's queue go first, and then runs behind a seal.
    empties_queue: bool,
    job_start: Option<usize>,
}

impl Delay {
    /// Is [`job::start`], found once for all the times that the call yields.
    pub(super) fn job_start(&mut self) -> usize {
        *self.job_start.get_or_insert_with(|| with_stack(job::start))
    }

    /// Tells whether the call must let more of its worker's jobs go first, before any seal can be believed.
    ///
    /// A body that spawns into an outer `scope_fifo` queues that scope's oldest job in place of its own, and only an
    /// empty queue rules that out. But other jobs may need a lock that a caller holds. So they are run only if one
    /// like the caller's own job has come past a seal, as it would then.
    fn empties_queue_first(&mut self, stack: &mut Stack, depth: usize) -> bool {
        let (run, outermost) = (&stack.runs[depth], &stack.runs[0]);
        self.empties_queue = self.empties_queue
            || if outermost.has(|notes| notes.has_emptied_queue) {
                // A job that asks for a key meanwhile must not run it, which would fill the queue again.
                IS_EMPTYING_QUEUE.try_with(Cell::get).unwrap_or(false)
                    && !stack.gated_runs().any(is_behind_seal)
            } else {
                !spans_jobs(stack)
                    && prove_cycle(stack, run.key).is_some()
                    && job::is_same_kind_above(run, outermost)
            };
        stack.runs[0].notes().has_emptied_queue |= self.empties_queue;
        // A job may queue itself again for ever.
        self.empties_queue
            && self.began.is_none_or(|began| began.elapsed() < LONG_PATIENCE)
            && current_thread_has_pending_tasks() == Some(true)
    }

    #[cold]
    pub(super) fn yield_once(&mut self) {
        self.began.get_or_insert_with(Instant::now);
        let now = working_time();
        let last_trial = START_OF_LAST_TRIAL.try_with(Cell::get).ok().flatten().unwrap_or(now);
        // Calls may be trickling in, and the next will then take about as long as this one did.
        let end = *self.end.get_or_insert(now + (now - last_trial) * 5 / 4);
        self.is_idle.then(|| gate::nap(end - now));
        let before = IS_EMPTYING_QUEUE.try_with(|it| it.replace(self.empties_queue));
        yielding(|| self.is_idle = rayon_core::yield_now() != Some(Yield::Executed));
        _ = IS_EMPTYING_QUEUE.try_with(|it| it.set(before.unwrap_or_default()));
        self.jobs += usize::from(!self.is_idle);
    }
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
        && delay.jobs < height * (laps + 1 - LAPS_TO_YIELD)
        && !(delay.is_idle && delay.end < Some(now))
        // Other jobs must not run inside a body that would let none in.
        && bodies_wait
        && !runs[depth..].iter().filter_map(gate_of).any(Gate::is_shut)
    {
        return Verdict::Yield;
    } else {
        None
    };
    _ = START_OF_LAST_TRIAL.try_with(|start| start.set(Some(now)));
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

fn count_trials(stack: &Stack) -> usize {
    stack.runs.iter().rev().find_map(ActiveRun::trial).map_or(0, |trial| trial.number)
}

fn yielding_calls() -> usize {
    YIELDING.try_with(Cell::get).unwrap_or(0)
}

/// Calls `run_jobs`, as one more call of the pile. Rayon lets no panic out of a job.
fn yielding(mut run_jobs: impl FnMut()) {
    let before = yielding_calls();
    _ = YIELDING.try_with(|calls| calls.set(before + 1));
    with_room(&mut run_jobs);
    _ = YIELDING.try_with(|calls| calls.set(before));
}

/// A pile or the laps of a cycle must not overflow a stack that would do for one call.
fn with_room(f: &mut dyn FnMut()) {
    let height = || with_stack(|stack| count_trials(stack)) + yielding_calls();
    with_more_stack(|| height() >= HEIGHT_TO_MOVE, f);
}
