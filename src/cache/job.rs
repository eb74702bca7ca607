//! Tells where rayon's jobs begin, among the runs on a worker's stack.
//!
//! Rayon does not say, so this reads the frames between a call and a run. A job leaves two signs there: one of rayon's
//! functions that run jobs, and a frame that catches its panics. The first is missing if it was inlined, and the
//! second in a crate that is built to abort. Only a call with neither is sure to be nested in the run.
//!
//! Any other call is in doubt: `join` and `catch_unwind` catch panics too, a body has jobs of its own, and not every
//! system lets a program read its frames.

use core::mem;
use std::sync::{LazyLock, mpsc};
use std::vec::Vec;

use rayon_core::{ThreadPoolBuilder, spawn, yield_local, yield_now};

use super::stack::{ActiveRun, Stack, with_stack};
use super::threads::{index_in_pool, stack_pointer, walk_callers};

/// The addresses of the functions that run jobs, as seen from inside jobs on a pool that lives only for this.
static JOB_RUNNERS: LazyLock<Option<Vec<usize>>> = LazyLock::new(|| {
    let pool = ThreadPoolBuilder::new().num_threads(1).build().ok()?;
    let (send, receive) = mpsc::channel();
    pool.spawn(move || {
        for run_job in [yield_now, yield_local] {
            let send = send.clone();
            spawn(move || walk_callers(&mut |frame| send.send(frame.function).is_ok()));
            run_job();
        }
    });
    Some(receive.iter().collect())
});

/// What is taken as the edge of a job.
#[derive(Clone, Copy, PartialEq)]
enum Sign {
    Runner,
    RunnerOrCatch,
}

/// Returns the depth of the first run of the current job, or else that of the next run. A job is missed if its
/// runner was inlined. Where no frame can be read, each call counts as a job.
pub(super) fn start(stack: &mut Stack) -> usize {
    first_run_above(Sign::Runner, stack)
}

/// Tells whether the current call is sure to be nested in the run at `depth`.
pub(super) fn is_nested_in(depth: usize) -> bool {
    with_stack(|stack| depth >= first_run_above(Sign::RunnerOrCatch, stack))
}

/// Counts the run that is entered next as part of the current job, even if that is on another stack.
pub(super) fn take_in_next_run(stack: &mut Stack) {
    for sign in [Sign::Runner, Sign::RunnerOrCatch] {
        let start = first_run_above(sign, stack);
        let jobs = &mut stack.jobs[sign as usize];
        jobs.pop_if(|job| job.start >= start);
        jobs.push(start..stack.runs.len() + 1);
    }
}

fn first_run_above(sign: Sign, stack: &mut Stack) -> usize {
    let (runs, jobs) = (&stack.runs, &mut stack.jobs[sign as usize]);
    // Frames are slow to read, so those of each run are read once.
    let known = jobs.last().map_or(0, |job| job.end - 1);
    let Some(last) = index_in_pool().and(runs.get(known)) else { return 0 };
    let mut frames = stack_pointer()..stack_pointer();
    walk_callers(&mut |frame| {
        frames.end = frame.stack_pointer;
        let is_edge =
            sign == Sign::RunnerOrCatch && frame.may_catch || may_run_jobs(frame.function);
        !is_edge && !frames.contains(&last.frame)
    });
    let above = runs[known..].iter().rev().take_while(|run| frames.contains(&run.frame));
    let start = runs.len() - above.count();
    let start = jobs.pop_if(|_| start == known).map_or(start, |job| job.start);
    if start < runs.len() {
        jobs.push(start..runs.len());
    }
    start
}

/// Tells whether a job lies above `run` that has the same function as the job of the `outermost` run.
pub(super) fn is_same_kind_above(run: &ActiveRun, outermost: &ActiveRun) -> bool {
    let (mut above, mut callee) = (Vec::new(), (0, stack_pointer()));
    let (mut is_above, mut is_beneath, mut is_same) = (true, false, false);
    walk_callers(&mut |frame| {
        let (function, start) = mem::replace(&mut callee, (frame.function, frame.stack_pointer));
        is_above &= !(start..frame.stack_pointer).contains(&run.frame);
        is_beneath |= (start..frame.stack_pointer).contains(&outermost.frame);
        above.extend(is_above.then_some(frame.function));
        let has_job = is_beneath && may_run_jobs(frame.function);
        is_same = has_job && above.contains(&function);
        !has_job
    });
    is_same
}

fn may_run_jobs(function: usize) -> bool {
    JOB_RUNNERS.as_ref().is_none_or(|runners| runners.contains(&function))
}
