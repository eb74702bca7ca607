//! Tells a cycle from a pile of jobs, on a worker of a rayon pool.
//!
//! While a body waits for the pool, its worker runs other jobs on top of it, and one of them may ask
//! for the same key. That looks just like a cycle, so such a call runs the body again, as a *trial*.
//! A few trials prove nothing. Once there are many, the worker *isolates* one: for a while it takes no
//! job but that trial's own. A pile then ends with a result, and a cycle asks for the key even so.
//!
//! A worker looks for its next job in its own queue, newest first; then among broadcasts; and only
//! then in the queues of others. So one job of ours on top of its queue and one broadcast hold it, each
//! by napping and then queueing itself again. Another worker can steal the first of the two, but only
//! after all that lay beneath it. Earlier broadcasts still get by, and so do the jobs of `spawn_fifo`.

use core::cell::Cell;
use core::ptr;
use core::time::Duration;
use std::sync::Arc;

use rayon_core::Yield;

use super::stack::{ActiveRun, Id, Trial, with_stack};
use super::threads::{index_in_pool, sleep, thread_local};

/// Every so many trials, one is isolated. Not for long, since it may need a job that is kept waiting.
const TRIALS_TO_ISOLATE: usize = 64;
const PATIENCE: Duration = Duration::from_millis(500);

/// Half of a worker's usual stack. Once trials have used that, each is isolated, and for much longer.
/// If even that does not end them, they are taken for a cycle, since the stack would soon overflow.
const MAX_STACK_BYTES: usize = 1 << 20;
const LAST_PATIENCE: Duration = Duration::from_secs(60);

const SHORTEST_NAP: Duration = Duration::from_micros(50);
const LONGEST_NAP: Duration = Duration::from_millis(20);

thread_local! {
    /// A broadcast goes to every worker, so one serves all the trials that begin before it runs.
    static HAS_BROADCAST: Cell<bool> = const { Cell::new(false) };
}

/// Tells whether the trials on this worker show that a run of `key` needs the current call.
pub(super) fn proves_cycle(key: Id) -> bool {
    let is_proof = |run: &mut ActiveRun| {
        let is_own = run.key == key;
        run.trial().is_some_and(|it| if it.is_isolated() { is_own } else { it.is_last })
    };
    with_stack(|stack| stack.runs.iter_mut().any(is_proof))
}

/// Is called just before `run` goes on the stack.
#[inline(always)]
pub(super) fn enter(run: &mut ActiveRun) {
    let id = run.id;
    if let Some(trial) = run.trial() {
        isolate_if_due(id, trial);
    }
}

#[cold]
#[inline(never)]
fn isolate_if_due(run: Id, trial: &mut Trial) {
    let Some(worker) = index_in_pool() else { return };
    trial.stack_address = ptr::from_ref(&worker).addr();
    let (count, first) = with_stack(|stack| {
        let mut trials = stack.runs.iter_mut().filter_map(ActiveRun::trial);
        let first = trials.next().map(|first| first.stack_address);
        (trials.count() + 2, first)
    });
    trial.is_last = first.is_some_and(|it| it.abs_diff(trial.stack_address) > MAX_STACK_BYTES);
    trial.patience = match trial.is_last {
        true => LAST_PATIENCE,
        false if count.is_multiple_of(TRIALS_TO_ISOLATE) => PATIENCE,
        false => return,
    };
    if rayon_core::current_thread_has_pending_tasks() == Some(true) {
        hold_queue(worker, run, Duration::ZERO, Arc::clone(trial.queued.insert(Arc::new(()))));
    }
    if HAS_BROADCAST.try_with(|has| has.replace(true)) != Ok(true) {
        hold_stealing(worker, Duration::ZERO);
    }
}

/// Is called once `run` has left the stack. It takes our job off the worker's queue, where those of
/// many cycles would gather.
pub(super) fn leave(run: &mut ActiveRun) {
    let Some(trial) = run.trial() else { return };
    (trial.patience, trial.is_last) = (Duration::ZERO, false);
    let Some(queued) = trial.queued.take() else { return };
    while Arc::strong_count(&queued) > 1 && rayon_core::yield_local() == Some(Yield::Executed) {}
}

#[expect(clippy::only_used_in_recursion, reason = "`queued` is only counted")]
fn hold_queue(worker: usize, run: Id, waited: Duration, queued: Arc<()>) {
    rayon_core::spawn(move || {
        if index_in_pool() == Some(worker)
            && let Some(waited) = nap(waited, |id| id == run)
        {
            hold_queue(worker, run, waited, queued);
        }
    });
}

fn hold_stealing(worker: usize, waited: Duration) {
    rayon_core::spawn_broadcast(move |context| {
        if context.index() == worker {
            let again = nap(waited, |_| true).inspect(|&waited| hold_stealing(worker, waited));
            _ = HAS_BROADCAST.try_with(|has| has.set(again.is_some()));
        }
    });
}

/// Sleeps a little and returns the new total, unless none of these runs is isolated any more.
fn nap(waited: Duration, is_held: impl Fn(Id) -> bool) -> Option<Duration> {
    let length = (waited / 8).clamp(SHORTEST_NAP, LONGEST_NAP);
    let goes_on = with_stack(|stack| {
        let held = stack.runs.iter_mut().filter(|run| is_held(run.id));
        held.filter_map(ActiveRun::trial).fold(false, |goes_on, trial| {
            trial.patience = trial.patience.saturating_sub(length);
            goes_on || trial.is_isolated()
        })
    });
    goes_on.then(|| sleep(length)).map(|()| waited + length)
}
