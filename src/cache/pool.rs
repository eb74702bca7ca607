//! Tells a nested call from another job, on a worker of a rayon pool.
//!
//! While a body waits for the pool, its worker runs other jobs on top of it, and one of them may ask
//! for the same key. That looks just like a cycle. So such a call runs the body again, as a *trial*,
//! during which the worker takes no job but the trial's own. If the key is asked for even then, the
//! body needs its own result.
//!
//! A worker looks for its next job in its own queue, newest first; then among broadcasts; and only
//! then in the queues of others. One job of ours on top of its queue and one broadcast therefore
//! stand before all jobs that are not the trial's. Each naps and then queues itself again. Another
//! worker can steal the first of the two, but only after all that lay beneath it.

use core::cell::Cell;
use core::time::Duration;

use super::stack::{ActiveRun, Trial, with_stack};
use super::threads::{index_in_pool, sleep, thread_local};

/// How long a worker keeps other jobs waiting, one of which the trial may need. The time doubles with
/// each trial that has run out of it, so that a slow body too gets a trial to itself.
const FIRST_PATIENCE: Duration = Duration::from_millis(100);

const SHORTEST_NAP: Duration = Duration::from_micros(50);
const LONGEST_NAP: Duration = Duration::from_millis(20);

thread_local! {
    /// A broadcast goes to every worker, so one serves all the trials that begin before it runs.
    static HAS_BROADCAST: Cell<bool> = const { Cell::new(false) };
}

/// If `run` is a trial that is about to go on the stack, keeps other jobs off it.
#[inline(always)]
pub(super) fn isolate(run: &mut ActiveRun) {
    if let Some(trial) = run.trial() {
        isolate_trial(trial);
    }
}

#[cold]
#[inline(never)]
fn isolate_trial(trial: &mut Trial) {
    let Some(worker) = index_in_pool() else { return };
    let disturbed = with_stack(|stack| {
        let trials = stack.runs.iter_mut().filter_map(ActiveRun::trial);
        trials.filter(|trial| !trial.is_isolated()).count()
    });
    trial.patience = FIRST_PATIENCE * (1 << disturbed.min(31));
    if rayon_core::current_thread_has_pending_tasks() == Some(true) {
        block_queue(worker, Duration::ZERO);
    }
    if HAS_BROADCAST.try_with(|has| has.replace(true)) != Ok(true) {
        block_stealing(worker, Duration::ZERO);
    }
}

fn block_queue(worker: usize, waited: Duration) {
    rayon_core::spawn(move || {
        if index_in_pool() == Some(worker) {
            nap(waited).inspect(|&waited| block_queue(worker, waited));
        }
    });
}

fn block_stealing(worker: usize, waited: Duration) {
    rayon_core::spawn_broadcast(move |context| {
        if context.index() == worker {
            let again = nap(waited).inspect(|&waited| block_stealing(worker, waited));
            _ = HAS_BROADCAST.try_with(|has| has.set(again.is_some()));
        }
    });
}

/// Sleeps a little and returns the new total, unless no trial on this thread is isolated any more.
fn nap(waited: Duration) -> Option<Duration> {
    let length = (waited / 8).clamp(SHORTEST_NAP, LONGEST_NAP);
    let goes_on = with_stack(|stack| {
        stack.runs.iter_mut().filter_map(ActiveRun::trial).fold(false, |goes_on, trial| {
            trial.patience = trial.patience.saturating_sub(length);
            goes_on || trial.is_isolated()
        })
    });
    goes_on.then(|| sleep(length)).map(|()| waited + length)
}
