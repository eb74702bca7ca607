//! Keeps a rayon worker from taking up any job but those that it spawns from now on.
//!
//! A worker looks for its next job in its own queue, newest first, and only then anywhere else. So it
//! cannot get past jobs of ours in that queue. If it takes one, that naps and queues itself again.
//! Another worker can steal one, which then keeps the thief waiting, so that it steals no second.
//!
//! A body may need a job or a worker that is kept waiting. So a gate has only so much *patience*, after
//! which its jobs do nothing. Whether it is still shut is told by counting them, never by the time.

use core::cell::Cell;
use core::sync::atomic::Ordering::SeqCst;
use core::sync::atomic::{AtomicBool, AtomicUsize};
use core::time::Duration;
use std::sync::Arc;
use std::thread::{panicking, sleep};
use std::time::Instant;

use rayon_core::{Yield, current_num_threads, current_thread_index, spawn_fifo, yield_local};

const SHORTEST_NAP: Duration = Duration::from_micros(50);
const LONGEST_NAP: Duration = Duration::from_millis(20);

pub(super) const LONG_PATIENCE: Duration = Duration::from_millis(500);

/// A worker that has spent a long patience in vain has none to spare for this long, for each worker that
/// could do the same.
const REST: Duration = Duration::from_secs(4);

/// The jobs of past gates stay queued until the worker next waits, unless there are more than this.
const MAX_QUEUED_JOBS: usize = 1024;

std::thread_local! {
    /// How long gates have kept this worker waiting, its own or others'.
    static TIME_HELD: Cell<Duration> = const { Cell::new(Duration::ZERO) };
    static END_OF_REST: Cell<Option<Instant>> = const { Cell::new(None) };
    /// Each job that this worker has queued holds a clone.
    static QUEUED_JOBS: Arc<()> = Arc::new(());
}

/// Dropping it ends its patience.
pub(super) struct Gate(Arc<State>);

struct State {
    worker: Option<usize>,
    workers: usize,
    end_of_patience: Instant,
    is_patience_long: bool,
    /// Its jobs that have not been stolen or ended. Each thief may have one that still counts here.
    queued: AtomicUsize,
    was_reached: AtomicBool,
    is_ended: AtomicBool,
}

impl Gate {
    pub(super) fn shut(patience: Duration) -> Gate {
        let workers = current_num_threads();
        // One for each thief to hold, and enough left over for `is_shut`.
        let jobs = 2 * workers - 1;
        let state = Arc::new(State {
            worker: current_thread_index(),
            workers,
            end_of_patience: Instant::now() + patience,
            is_patience_long: patience >= LONG_PATIENCE,
            queued: jobs.into(),
            was_reached: false.into(),
            is_ended: false.into(),
        });
        (0..jobs).for_each(|_| queue_job(Arc::clone(&state)));
        Gate(state)
    }

    /// Tells whether one of its jobs is sure to have been in the worker's queue all along.
    pub(super) fn is_shut(&self) -> bool {
        self.0.queued.load(SeqCst) >= self.0.workers
    }

    /// Tells whether the worker has looked for other work than its own.
    pub(super) fn was_reached(&self) -> bool {
        self.0.was_reached.load(SeqCst)
    }

    pub(super) fn end_patience(&self) {
        self.0.is_ended.store(true, SeqCst);
    }

    pub(super) fn patience_left(&self) -> Duration {
        self.0.end_of_patience.saturating_duration_since(Instant::now())
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        self.end_patience();
        // This also runs what the body has spawned and left, so it is done only if need be.
        if QUEUED_JOBS.try_with(Arc::strong_count).unwrap_or(0) > MAX_QUEUED_JOBS && !panicking() {
            while self.0.queued.load(SeqCst) > 0 && yield_local() == Some(Yield::Executed) {}
        }
    }
}

impl State {
    /// Naps as one that has waited `since` then, unless the patience is over.
    fn hold(&self, since: Instant) -> bool {
        let now = Instant::now();
        let holds = now < self.end_of_patience && !self.is_ended.load(SeqCst);
        if holds {
            nap(now - since);
            _ = TIME_HELD.try_with(|held| held.set(held.get() + now.elapsed()));
        }
        holds
    }
}

fn queue_job(gate: Arc<State>) {
    let counted = QUEUED_JOBS.try_with(Arc::clone);
    rayon_core::spawn(move || {
        drop(counted);
        let began = Instant::now();
        if current_thread_index() == gate.worker {
            gate.was_reached.store(true, SeqCst);
            // What the body waits for may be ready, and the worker looks only between jobs.
            if gate.hold(began) {
                return queue_job(gate);
            }
            if gate.is_patience_long && !gate.is_ended.load(SeqCst) {
                _ = END_OF_REST.try_with(|end| end.set(Some(began + REST * gate.workers as u32)));
            }
        }
        gate.queued.fetch_sub(1, SeqCst);
        while gate.hold(began) {}
    });
}

/// Returns a long patience, or none if this worker has lately spent one in vain.
pub(super) fn spare_patience() -> Duration {
    let end_of_rest = END_OF_REST.try_with(Cell::get).unwrap_or_default();
    if end_of_rest < Some(Instant::now()) { LONG_PATIENCE } else { Duration::ZERO }
}

/// Sleeps for a small part of a `wait`.
pub(super) fn nap(wait: Duration) {
    sleep((wait / 8).clamp(SHORTEST_NAP, LONGEST_NAP));
}

/// Returns the time by a clock that stands still while a gate keeps this worker waiting.
pub(super) fn working_time() -> Instant {
    let now = Instant::now();
    now.checked_sub(TIME_HELD.try_with(Cell::get).unwrap_or_default()).unwrap_or(now)
}

/// A `spawn_fifo` queues the oldest of its worker's jobs in place of its own, which would get that past a
/// gate. So this runs those, and leaves only jobs that do nothing. It cannot reach those of a `scope_fifo`.
pub(super) fn run_fifo_jobs() {
    let last = Arc::new(());
    let queued = Arc::clone(&last);
    spawn_fifo(move || drop(queued));
    while yield_local().is_some() && Arc::strong_count(&last) > 1 {
        spawn_fifo(|| ());
    }
}
