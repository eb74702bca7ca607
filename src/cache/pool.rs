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
//! after all that lay beneath it.
//!
//! Other broadcasts still get by, and so do the jobs of `spawn_fifo`. So if the key comes again, one more
//! trial is *sealed*, which shuts those out too but also holds up the pool's idle workers. Only a call
//! from inside a sealed trial is taken for a cycle.
//!
//! A body may need a job that is kept waiting. So the worker gives up after a while, and then *rests*: it
//! holds jobs back only for an instant, and lets a pile grow as it would with no cache. The body may also be
//! only slow, so the *last* isolation before the stack runs out is a very long one.

use core::cell::Cell;
use core::ops::Range;
use core::ptr;
use core::time::Duration;
use std::sync::{Arc, Weak};
use std::time::Instant;
use std::vec::Vec;

use rayon_core::Yield;

use super::stack::{ActiveRun, Id, Stack, Trial, with_stack};
use super::threads::{index_in_pool, sleep, stack_bounds, thread_local};

/// A trial is isolated once so many have begun since the last that was, or one share of the stack is used.
const TRIALS_TO_ISOLATE: usize = 64;

/// The stack of a rayon worker, unless its pool says otherwise.
const USUAL_STACK_BYTES: usize = 2 << 20;

/// The last of these is kept free, since a key that repeats there had better get `Cycle` than crash.
const SHARES_OF_STACK: usize = 8;

/// A cycle that no seal can show would take far too long to fill a large stack.
const MAX_REPEATS: usize = 4096;

/// A trial is isolated only for this long, and for a few laps, in which a slow cycle comes round.
const LEAST_PATIENCE: Duration = Duration::from_millis(500);
const PATIENT_LAPS: u32 = 8;

/// This much is enough for a cycle whose bodies do not wait.
const PATIENCE_AT_REST: Duration = Duration::from_millis(2);

/// Each trial of a pile may have queued work on another pool, ahead of the last one's.
const LAST_PATIENCE_FOR_EACH_TRIAL: Duration = Duration::from_millis(250);

/// A rest is so many times as long as the isolation that failed, for each worker that could do the same.
const REST_FACTOR: u32 = 4;

/// Any one lap may include the time for which another worker held up the pool. So the shortest of
/// this many counts, and until there are so many only a short one is believed.
const LAPS_TO_TRUST: usize = 3;
const LONGEST_UNTRUSTED_LAP: Duration = Duration::from_millis(250);

const SHORTEST_NAP: Duration = Duration::from_micros(50);
const LONGEST_NAP: Duration = Duration::from_millis(20);

thread_local! {
    /// A broadcast goes to every worker, so one serves all the trials that begin before it runs.
    static HAS_BROADCAST: Cell<bool> = const { Cell::new(false) };
    static BOUNDS: Range<usize> = stack_bounds();
    static END_OF_REST: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// Tells whether the trials on this worker show that a run of `key` needs the current call.
pub(super) fn proves_cycle(key: Id) -> bool {
    let here = stack_address();
    with_stack(|stack| {
        let room = room(stack, here);
        // A sealed trial takes one more lap.
        let is_proof = |it: &Trial| it.is_sealed() || it.bytes_to(here) > room;
        let repeats = trials(stack, key).count();
        repeats >= if room == 0 { 1 } else { MAX_REPEATS }
            || trials(stack, key).any(|it| it.is_isolated() && is_proof(it))
    })
}

/// Returns the bytes of stack that may still be used.
fn room(stack: &mut Stack, here: usize) -> usize {
    let bounds = BOUNDS.try_with(Range::clone).unwrap_or_default();
    let left = if bounds.contains(&here) {
        here - bounds.start
    } else if bounds.is_empty() {
        let first = stack.runs.iter_mut().find_map(ActiveRun::trial);
        USUAL_STACK_BYTES.saturating_sub(first.map_or(0, |it| it.bytes_to(here)))
    } else {
        // The program has moved to a stack of its own, as `stacker` does.
        usize::MAX
    };
    left.saturating_sub(share())
}

/// Returns the bytes in one share of the stack, which a larger one than usual does not increase.
fn share() -> usize {
    let bytes =
        BOUNDS.try_with(Range::len).ok().filter(|bytes| (1..USUAL_STACK_BYTES).contains(bytes));
    bytes.unwrap_or(USUAL_STACK_BYTES) / SHARES_OF_STACK
}

fn end_of_rest() -> Option<Instant> {
    END_OF_REST.try_with(Cell::get).ok().flatten()
}

/// Begins a rest if the time of `trial` has run out.
fn rest_if_in_vain(trial: &mut Trial) {
    let has_run_out = !trial.is_isolated() || trial.seal.is_some() && !trial.is_sealed();
    if let Some(spent) = trial.granted.take_if(|_| has_run_out) {
        let workers = rayon_core::current_num_threads().max(2) as u32;
        let end = Instant::now().checked_add(spent.saturating_mul(REST_FACTOR * workers));
        _ = END_OF_REST.try_with(|it| it.set(end.max(it.get())));
    }
}

/// Returns how long `key` takes to come again. The trials that `began` then stand in while few laps are known.
fn lap(stack: &mut Stack, key: Id, began: Instant, now: Instant) -> Option<Duration> {
    let starts: Vec<_> =
        trials(stack, key).filter_map(|it| Some(it.start?.1)).chain([now]).collect();
    let shortest = starts.windows(2).map(|pair| pair[1] - pair[0]).min();
    let trusted = shortest.filter(|_| starts.len() > LAPS_TO_TRUST);
    trusted.or(Some(now - began).filter(|it| *it < LONGEST_UNTRUSTED_LAP))
}

fn trials(stack: &mut Stack, key: Id) -> impl DoubleEndedIterator<Item = &mut Trial> {
    stack.runs.iter_mut().filter(move |run| run.key == key).filter_map(ActiveRun::trial)
}

fn stack_address() -> usize {
    let local = 0_u8;
    ptr::from_ref(&local).addr()
}

/// Is called just before `run` goes on the stack.
#[inline(always)]
pub(super) fn enter(run: &mut ActiveRun) {
    let (id, key) = (run.id, run.key);
    if let Some(trial) = run.trial() {
        isolate_if_due(id, key, trial);
    }
}

#[cold]
#[inline(never)]
fn isolate_if_due(run: Id, key: Id, trial: &mut Trial) {
    let Some(worker) = index_in_pool() else { return };
    let (here, now) = *trial.start.insert((stack_address(), Instant::now()));
    let (count, oldest, is_last) = with_stack(|stack| {
        stack.runs.iter_mut().filter_map(ActiveRun::trial).for_each(rest_if_in_vain);
        let all = stack.runs.iter_mut().rev().filter_map(ActiveRun::trial);
        let since_isolation = all.take_while(|it| !it.was_isolated).filter_map(|it| it.start);
        let (count, oldest) =
            since_isolation.fold((1, None), |(count, _), it| (count + 1, Some(it)));
        // Any sooner, and a pile that would have ended by itself could be held up for minutes.
        let is_near_end = room(stack, here) < share() / 4
            || trials(stack, key).count() + TRIALS_TO_ISOLATE >= MAX_REPEATS;
        let mut all = stack.runs.iter_mut().filter_map(ActiveRun::trial);
        (count, oldest, is_near_end && !all.any(|it| it.is_last))
    });
    // An isolated trial of this key has been asked for it again, and this one takes over from that.
    let unconvinced = with_stack(|stack| {
        let trial = trials(stack, key).rfind(|it| it.is_isolated() && it.seal.is_none())?;
        (trial.patience, trial.granted) = (Duration::ZERO, None);
        Some((trial.start?, trial.is_last))
    });
    let (address, began) = unconvinced.map(|it| it.0).or(oldest).unwrap_or((here, now));
    let is_due = count >= TRIALS_TO_ISOLATE || address.abs_diff(here) > share();
    let known_lap = || with_stack(|stack| lap(stack, key, began, now));
    // Where it can, an isolation is put off until the length of a lap is known.
    let lap = if is_last || unconvinced.is_some() {
        known_lap().or(Some(LONGEST_UNTRUSTED_LAP))
    } else {
        is_due.then(known_lap).flatten()
    };
    let Some(laps) = lap.map(|it| it * PATIENT_LAPS) else { return };
    let is_urgent = is_last || unconvinced.is_some_and(|(_, was_last)| was_last);
    let is_resting = !is_urgent && end_of_rest().is_some_and(|end| now < end);
    trial.patience = if is_resting { PATIENCE_AT_REST } else { LEAST_PATIENCE + laps };
    (trial.was_isolated, trial.granted) = (true, Some(trial.patience));
    if is_last && unconvinced.is_none() {
        let pile = with_stack(|stack| stack.runs.iter_mut().filter_map(ActiveRun::trial).count());
        trial.patience += LAST_PATIENCE_FOR_EACH_TRIAL * pile as u32;
        trial.is_last = true;
    }
    let holders = if unconvinced.is_some() {
        run_fifo_jobs();
        trial.seal = Some(Arc::new(Instant::now() + trial.patience.max(laps)));
        // Each other worker can steal one and then waits, so this worker's queue is never empty.
        rayon_core::current_num_threads()
    } else {
        usize::from(rayon_core::current_thread_has_pending_tasks() == Some(true))
    };
    for _ in 0..holders {
        let queued = Arc::clone(trial.queued.get_or_insert_default());
        let seal = trial.seal.as_ref().map(Arc::downgrade).unwrap_or_default();
        hold_queue(Holder { worker, run, queued, seal }, Duration::ZERO);
    }
    if HAS_BROADCAST.try_with(|has| has.replace(true)) != Ok(true) {
        hold_stealing(worker, Duration::ZERO);
    }
}

/// A `spawn_fifo` queues the oldest of its worker's jobs in place of its own, so a trial that called it
/// could run another's. This leaves only jobs that do nothing.
fn run_fifo_jobs() {
    let last = Arc::new(());
    let queued = Arc::clone(&last);
    rayon_core::spawn_fifo(move || drop(queued));
    while rayon_core::yield_local().is_some() && Arc::strong_count(&last) > 1 {
        rayon_core::spawn_fifo(|| ());
    }
}

/// Is called once `run` has left the stack. It takes our jobs off the worker's queue, where those of
/// many cycles would gather.
pub(super) fn leave(run: &mut ActiveRun) {
    let Some(trial) = run.trial() else { return };
    rest_if_in_vain(trial);
    (trial.patience, trial.seal, trial.granted) = (Duration::ZERO, None, None);
    let Some(queued) = trial.queued.take() else { return };
    while Arc::strong_count(&queued) > 1 && rayon_core::yield_local() == Some(Yield::Executed) {}
}

/// A job that holds the queue of `worker` for the trial `run`.
struct Holder {
    worker: usize,
    run: Id,
    queued: Arc<()>,
    seal: Weak<Instant>,
}

fn hold_queue(holder: Holder, waited: Duration) {
    rayon_core::spawn(move || {
        if index_in_pool() != Some(holder.worker) {
            drop(holder.queued);
            let began = Instant::now();
            while holder.seal.upgrade().is_some_and(|end| Instant::now() < *end) {
                sleep(nap_after(began.elapsed()));
            }
        } else if let Some(waited) = nap(waited, |id| id == holder.run) {
            hold_queue(holder, waited);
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
    let length = nap_after(waited);
    let goes_on = with_stack(|stack| {
        let held = stack.runs.iter_mut().filter(|run| is_held(run.id));
        held.filter_map(ActiveRun::trial).fold(false, |goes_on, trial| {
            trial.patience = trial.patience.saturating_sub(length);
            goes_on || trial.is_isolated()
        })
    });
    goes_on.then(|| sleep(length)).map(|()| waited + length)
}

fn nap_after(waited: Duration) -> Duration {
    (waited / 8).clamp(SHORTEST_NAP, LONGEST_NAP)
}
