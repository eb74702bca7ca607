//! Tells which runs on a worker's stack are sure to be in the same rayon job as the current call.
//!
//! Rayon does not say where a job begins, so this reads the frames between the call and the run. A job leaves two
//! signs there: a frame that catches its panics, and one of rayon's functions that run jobs. Either may be missing,
//! since a crate can be built to abort and a function can be inlined. A call with neither is nested in the run.
//!
//! Any other call is in doubt: `join` and `catch_unwind` catch panics too, a body has jobs of its own, and not every
//! system lets a program read its frames.

use core::ops::Range;
use std::sync::{LazyLock, mpsc};
use std::vec::Vec;

use rayon_core::{ThreadPoolBuilder, spawn, yield_local, yield_now};

use super::stack::{ActiveRun, Stack};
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

/// Returns the addresses of the innermost frames that show no sign of a job, as far as the one that holds `last`.
fn frames_of_this_job(last: usize) -> Range<usize> {
    let mut frames = stack_pointer()..stack_pointer();
    walk_callers(&mut |frame| {
        frames.end = frame.stack_pointer;
        let is_plain = |runners: &Vec<usize>| !runners.contains(&frame.function);
        !frames.contains(&last) && !frame.may_catch && JOB_RUNNERS.as_ref().is_some_and(is_plain)
    });
    frames
}

/// Returns the depth of the outermost run that the current call is sure to be nested in, or else that of the next.
pub(super) fn start(stack: &mut Stack) -> usize {
    let (Stack { runs, jobs, .. }, Some(_)) = (stack, index_in_pool()) else { return 0 };
    // Frames are slow to read, so those of each run are read once.
    let last = jobs.last().map_or(0, |job| job.end - 1);
    let Some(frames) = runs.get(last).map(|run| frames_of_this_job(run.frame)) else { return 0 };
    let nested = runs[last..].iter().rev().take_while(|run| frames.contains(&run.frame));
    let start = runs.len() - nested.count();
    let start = jobs.pop_if(|_| start == last).map_or(start, |job| job.start);
    if start < runs.len() {
        jobs.push(start..runs.len());
    }
    start
}

/// Counts the run that is entered next as part of the current job, even if that is on another stack.
pub(super) fn take_in_next_run(stack: &mut Stack) {
    let start = start(stack);
    stack.jobs.pop_if(|job| job.start >= start);
    stack.jobs.push(start..stack.runs.len() + 1);
}

/// Tells whether the worker is sure to have taken up a job since `run` began.
pub(super) fn has_begun_above(run: &ActiveRun) -> bool {
    let (mut frames, mut above, mut callee) = (stack_pointer()..stack_pointer(), Vec::new(), 0);
    let (mut is_above, mut is_job) = (true, false);
    // `join` runs jobs too, and is inlined. But such a job is known if one like it lies beneath the run.
    walk_callers(&mut |frame| {
        frames.end = frame.stack_pointer;
        is_above &= !frames.contains(&run.frame);
        above.extend(is_above.then_some(frame.function));
        let is_runner =
            JOB_RUNNERS.as_ref().is_some_and(|runners| runners.contains(&frame.function));
        is_job = is_runner && above.contains(&callee);
        callee = frame.function;
        !is_runner
    });
    is_job
}
