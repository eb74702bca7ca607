//! Tells which runs on a worker's stack are sure to be in the same rayon job as the current call.
//!
//! Rayon does not say where a job begins. But it catches the panics of each, to hand them to the job's owner. So a
//! call is nested in a run if a panic in the call would unwind that run. If not, it may be another job, or the
//! run's own: `join` and `catch_unwind` catch panics too, and not every system lets a program see what does.

use super::stack::Stack;
use super::threads::{index_in_pool, uncaught_frames};

/// Returns the depth of the outermost run that the current call is sure to be nested in, or else that of the next.
pub(super) fn start(stack: &mut Stack) -> usize {
    let (Stack { runs, jobs, .. }, Some(_)) = (stack, index_in_pool()) else { return 0 };
    // Frames are slow to read, so those of each run are read once.
    let last = jobs.last().map_or(0, |job| job.end - 1);
    let Some(frames) = runs.get(last).map(|run| uncaught_frames(run.frame)) else { return 0 };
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
