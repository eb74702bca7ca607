//! Tells a cycle from a pile of jobs, on a worker of a rayon pool.
//!
//! While a body waits for the pool, its worker runs other jobs on top of it, and one of them may ask
//! for the same key. That looks just like a cycle, so such a call runs the body again, as a *trial*.
//!
//! Whenever the pile of these calls has doubled, the trial runs behind a [`Gate`], which keeps other jobs
//! off it. A pile then ends with a result, and a cycle asks for the key even so. If it does, one more
//! gate is *sealed* against the jobs of `spawn_fifo`, and a call from behind that is on a cycle.
//!
//! A gate's patience grows with the pile, until it outlasts a slow body. As gates are few, they cost
//! little if the body needs a job that is kept waiting. Between gates, a key that has been tried often
//! *yields*: it lets other jobs go first, in the hope that a later trial stores its result.

use core::cell::Cell;
use core::time::Duration;
use std::time::Instant;

use rayon_core::Yield;

use super::gate::{self, Gate, working_time};
use super::stack::{ActiveRun, Caller, Stack, Trial, with_stack};
use super::threads::{index_in_pool, thread_local, with_more_stack};

/// This much is enough for a cycle whose bodies are quick.
const LEAST_PATIENCE: Duration = Duration::from_millis(1);

/// Jobs pile up in no time on a body that waits, so a pile of this height has more patience besides.
const GREAT_HEIGHT: usize = 64;
const PATIENCE_AT_GREAT_HEIGHT: Duration = Duration::from_millis(250);
const PATIENCE_FOR_EACH_CALL: Duration = Duration::from_micros(250);

/// Nested parallel iterators often try a key once or twice, and are better not held up for it.
const USUAL_TRIALS: usize = 2;

/// Keys that have yielded are then tried one after another, and not at once. So the more keys a pile
/// has, the later they yield, but always after so many trials.
const MAX_TRIALS_BEFORE_YIELDING: usize = 32;

/// No gate can show a cycle that needs a job that it keeps waiting. So a key gets `Cycle` once its trials
/// times those of all keys come to this: after 1,024 laps, or fewer if a lap is long, but at least 64.
const MAX_TRIALS_SQUARED: usize = 1 << 20;
const LEAST_LAPS_WITHOUT_PROOF: usize = 64;

/// A pile of this height moves off a stack that the program made itself, whose size is not known.
const HEIGHT_TO_MOVE: usize = 16;

thread_local! {
    /// The calls on this thread's stack that are letting other jobs go first.
    static YIELDING: Cell<usize> = const { Cell::new(0) };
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
    began: Option<Instant>,
    jobs: usize,
    is_idle: bool,
}

impl Delay {
    #[cold]
    pub(super) fn yield_once(&mut self) {
        let began = *self.began.get_or_insert_with(working_time);
        self.is_idle.then(|| gate::nap(working_time() - began));
        yielding(|| self.is_idle = rayon_core::yield_now() != Some(Yield::Executed));
        self.jobs += usize::from(!self.is_idle);
    }

    /// Calls may be trickling in. So this one waits a little longer for the next than it came after the
    /// last trial.
    fn is_over(&self, last_trial: Instant, now: Instant) -> bool {
        let began = self.began.unwrap_or(now);
        self.is_idle && now - began > (began - last_trial) * 5 / 4
    }
}

/// Judges a call for the key of the run at `depth`, which is the newest of that key.
#[cold]
pub(super) fn judge(stack: &Stack, depth: usize, caller: Caller, delay: &Delay) -> Verdict {
    let (runs, now) = (&stack.runs, working_time());
    let of_key = runs[..=depth].iter().filter(|run| run.key == runs[depth].key);
    let (last, last_of_key) = (newest_trial(runs.iter()), newest_trial(of_key));
    let (trials, laps) = (last.map_or(0, |it| it.number), last_of_key.map_or(0, |it| it.lap));
    let gated = |up_to: usize| {
        stack.gated.iter().filter(move |&&at| at <= up_to).filter_map(|&at| runs[at].trial())
    };
    let shut = |up_to: usize| gated(up_to).filter(|trial| trial.is_behind_gate());
    if shut(depth).any(|trial| trial.is_sealed)
        || laps >= LEAST_LAPS_WITHOUT_PROOF && laps.saturating_mul(trials) >= MAX_TRIALS_SQUARED
    {
        return Verdict::Cycle;
    }
    let (height, top) = (trials + yielding_calls() + 1, runs.len());
    let bodies_wait = gated(top).filter_map(|trial| trial.gate.as_ref()).any(Gate::was_reached);
    let first_began = last_of_key.map_or(now, |trial| trial.first_began);
    let passed = shut(depth).next_back().filter(|_| !shut(top).any(|trial| trial.is_sealed));
    let patience = if let Some(passed) = passed {
        passed.patience.map(|patience| patience * 2)
    } else if height.is_power_of_two() {
        let mut patience = LEAST_PATIENCE;
        if laps >= USUAL_TRIALS {
            // No time is counted for two gates.
            patience += now - gated(top).map(|trial| trial.began).fold(first_began, Ord::max);
        }
        if height >= GREAT_HEIGHT && bodies_wait {
            patience += PATIENCE_AT_GREAT_HEIGHT + PATIENCE_FOR_EACH_CALL * height as u32;
        }
        Some(patience)
    } else if laps >= trials.isqrt().clamp(USUAL_TRIALS, MAX_TRIALS_BEFORE_YIELDING)
        && delay.jobs < height
        && last.is_some_and(|last| !delay.is_over(last.began, now))
        // Other jobs must not run inside a body that would let none in.
        && bodies_wait
        && shut(top).next().is_none()
    {
        return Verdict::Yield;
    } else {
        None
    };
    let (number, lap, is_sealed) = (trials + 1, laps + 1, passed.is_some());
    let began = now;
    Verdict::Try(Trial { caller, number, lap, began, first_began, patience, is_sealed, gate: None })
}

/// Calls `f`, which puts the trial `run` on the stack and takes it off again.
#[cold]
#[inline(never)]
pub(super) fn try_run<R>(mut run: ActiveRun, f: impl FnOnce(ActiveRun) -> R) -> R {
    shut_gate(&mut run);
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

fn newest_trial<'a>(runs: impl DoubleEndedIterator<Item = &'a ActiveRun>) -> Option<&'a Trial> {
    runs.rev().find_map(ActiveRun::trial)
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
    let trials = || with_stack(|stack| newest_trial(stack.runs.iter()).map_or(0, |it| it.number));
    with_more_stack(|| trials() + yielding_calls() >= HEIGHT_TO_MOVE, f);
}
