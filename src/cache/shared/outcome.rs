//! Hands the result of a run to the threads and tasks that wait for it.

use core::future::poll_fn;
use core::mem;
use core::task::{Poll, Waker};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::waits::Wait;
use crate::cache::run::Run;

/// How a wait ended.
pub(super) enum Waited<'a, V> {
    Finished(&'a V),
    /// The run panicked or was cancelled.
    Abandoned,
    /// The run is waiting for the caller.
    Cycle,
}

/// Made by the first caller that waits for a run.
pub(super) struct Outcome<V> {
    run: Run,
    /// `None` inside means that the run was abandoned.
    result: OnceLock<Option<V>>,
    tasks: Mutex<Tasks>,
}

/// Wakers are woken and dropped outside the lock: either may drop a task that waits here.
#[derive(Default)]
struct Tasks {
    wakers: BTreeMap<u64, Waker>,
    tickets: u64,
}

impl<V> Outcome<V> {
    pub(super) fn new(run: Run) -> Self {
        Outcome { run, result: OnceLock::new(), tasks: Mutex::default() }
    }

    /// Blocks the thread until the run ends.
    pub(super) fn wait(&self) -> Waited<'_, V> {
        match Wait::begin(&self.run) {
            Some(_wait) => ended(self.result.wait()),
            None => Waited::Cycle,
        }
    }

    /// Suspends the task until the run ends.
    pub(super) async fn wait_async(&self) -> Waited<'_, V> {
        let place = Place::new(self);
        let mut wait = None;
        poll_fn(|context| {
            // The waker goes in first, so that a result that is not seen below will wake it.
            place.set_waker(context.waker().clone());
            if let Some(result) = self.result.get() {
                return Poll::Ready(ended(result));
            }
            // Each poll may come from inside other runs than the last.
            wait = Wait::begin(&self.run);
            if wait.is_some() { Poll::Pending } else { Poll::Ready(Waited::Cycle) }
        })
        .await
    }

    fn tasks(&self) -> MutexGuard<'_, Tasks> {
        self.tasks.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn ended<V>(result: &Option<V>) -> Waited<'_, V> {
    result.as_ref().map_or(Waited::Abandoned, Waited::Finished)
}

/// A task's place among the wakers, which it gives up if it is cancelled.
struct Place<'a, V> {
    outcome: &'a Outcome<V>,
    ticket: u64,
}

impl<'a, V> Place<'a, V> {
    fn new(outcome: &'a Outcome<V>) -> Self {
        let mut tasks = outcome.tasks();
        tasks.tickets += 1;
        Place { outcome, ticket: tasks.tickets }
    }

    fn set_waker(&self, waker: Waker) {
        let _previous = self.outcome.tasks().wakers.insert(self.ticket, waker);
    }
}

impl<V> Drop for Place<'_, V> {
    fn drop(&mut self) {
        let _waker = self.outcome.tasks().wakers.remove(&self.ticket);
    }
}

/// Releases the waiters when dropped: with the result if it was given one, or else to try again.
pub(super) struct Release<V> {
    pub(super) outcome: Arc<Outcome<V>>,
    pub(super) result: Option<V>,
}

impl<V> Drop for Release<V> {
    fn drop(&mut self) {
        self.outcome.result.get_or_init(|| self.result.take());
        let wakers = mem::take(&mut self.outcome.tasks().wakers);
        wakers.into_values().for_each(Waker::wake);
    }
}
