//! A call on a rayon worker that *yields*: it lets other jobs go first, on top of it.

use core::cell::Cell;
use std::time::Instant;

use rayon_core::{Yield, current_thread_has_pending_tasks};

use super::gate::{self, LONG_PATIENCE, working_time};
use super::job;
use super::proof::{is_behind_seal, prove_cycle, spans_jobs};
use super::stack::{ActiveRun, Stack, with_stack};
use super::threads::{thread_local, with_more_stack};

/// A pile of this height moves off a stack that the program made itself, whose size is not known.
const HEIGHT_TO_MOVE: usize = 16;

thread_local! {
    /// The calls on this thread's stack that are letting other jobs go first.
    static YIELDING: Cell<usize> = const { Cell::new(0) };
    /// Whether the innermost of those calls [empties the queue](Delay::empties_queue).
    static IS_EMPTYING_QUEUE: Cell<bool> = const { Cell::new(false) };
    static START_OF_LAST_TRIAL: Cell<Option<Instant>> = const { Cell::new(None) };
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
    pub(super) empties_queue: bool,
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
    pub(super) fn empties_queue_first(&mut self, stack: &mut Stack, depth: usize) -> bool {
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
        if !self.empties_queue {
            return false;
        }
        stack.runs[0].notes().has_emptied_queue = true;
        // A job may queue itself again for ever.
        self.began.is_none_or(|began| began.elapsed() < LONG_PATIENCE)
            && current_thread_has_pending_tasks() == Some(true)
    }

    /// Tells whether it has let fewer than `most` jobs go first, and more may yet come.
    pub(super) fn may_go_on(&self, most: usize, now: Instant) -> bool {
        self.jobs < most && !(self.is_idle && self.end < Some(now))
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

pub(super) fn note_trial(now: Instant) {
    _ = START_OF_LAST_TRIAL.try_with(|start| start.set(Some(now)));
}

pub(super) fn count_trials(stack: &Stack) -> usize {
    stack.runs.iter().rev().find_map(ActiveRun::trial).map_or(0, |trial| trial.number)
}

pub(super) fn yielding_calls() -> usize {
    YIELDING.try_with(Cell::get).unwrap_or(0)
}

/// Calls `run_jobs`, as one more call of the pile. Rayon lets no panic out of a job.
pub(super) fn yielding(mut run_jobs: impl FnMut()) {
    let before = yielding_calls();
    _ = YIELDING.try_with(|calls| calls.set(before + 1));
    with_room(&mut run_jobs);
    _ = YIELDING.try_with(|calls| calls.set(before));
}

/// A pile or the laps of a cycle must not overflow a stack that would do for one call.
pub(super) fn with_room(f: &mut dyn FnMut()) {
    let height = || with_stack(|stack| count_trials(stack)) + yielding_calls();
    with_more_stack(|| height() >= HEIGHT_TO_MOVE, f);
}
