//! Hands the result of a run to the threads and tasks that wait for it.

use core::mem;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use core::task::{Poll, Waker};
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::waits::Wait;
use crate::cache::stack::FlightId;
use crate::cache::table::Terms;

/// Is made by the first call that waits for a flight.
pub(super) struct Handoff<V> {
    flight: FlightId,
    ending: OnceLock<Ending<V>>,
    /// These are woken and dropped outside the lock: either may drop a task that waits here.
    wakers: Mutex<BTreeMap<Ticket, Waker>>,
}

/// How a flight ended.
pub(super) enum Ending<V> {
    Finished(V, Terms),
    /// The run panicked or was cancelled. One of the waiting calls takes over.
    Abandoned {
        /// The call that should, if the others are to give it the chance.
        successor: Option<Ticket>,
    },
}

/// Orders async calls by when they first had to wait.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ticket(usize);

impl Ticket {
    pub(super) fn next() -> Self {
        static ISSUED: AtomicUsize = AtomicUsize::new(0);
        Ticket(ISSUED.fetch_add(1, Relaxed))
    }
}

impl<V> Handoff<V> {
    pub(super) fn new(flight: FlightId) -> Self {
        Handoff { flight, ending: OnceLock::new(), wakers: Mutex::default() }
    }

    /// Blocks the thread until the flight ends. Returns `None` if the flight waits for the caller.
    pub(super) fn wait(&self) -> Option<&Ending<V>> {
        let _wait = Wait::begin(self.flight, FlightId::enclosing())?;
        Some(self.ending.wait())
    }

    /// Returns the task that began to wait last.
    pub(super) fn newest_task(&self) -> Option<Ticket> {
        self.wakers.lock().last_key_value().map(|(&ticket, _)| ticket)
    }

    /// Releases the waiting calls. Only the first ending counts.
    pub(super) fn end(&self, ending: Ending<V>) {
        _ = self.ending.set(ending);
        let wakers = mem::take(&mut *self.wakers.lock());
        // If calls have timeouts, the newest has the most time left, so it should take over. Most
        // executors poll tasks in the order in which they were woken.
        wakers.into_values().rev().for_each(Waker::wake);
    }
}

/// An async call that waits for a flight. Dropping it takes back its waker.
pub(super) struct WaitingTask<V> {
    handoff: Arc<Handoff<V>>,
    pub(super) ticket: Ticket,
    wait: Option<Wait>,
    has_given_way: bool,
}

impl<V> WaitingTask<V> {
    pub(super) fn new(handoff: Arc<Handoff<V>>, ticket: Ticket) -> Self {
        WaitingTask { handoff, ticket, wait: None, has_given_way: false }
    }

    /// Is ready when the flight ends, or with `None` if the flight waits for the caller.
    pub(super) fn poll(&mut self, waker: &Waker) -> Poll<Option<&Ending<V>>> {
        let Handoff { flight, ending, wakers } = &*self.handoff;
        if ending.get().is_none() {
            // The waker goes in before the next look, so an ending that it misses will wake it.
            let waker = waker.clone();
            let _previous = wakers.lock().insert(self.ticket, waker);
        }
        match ending.get() {
            Some(&Ending::Abandoned { successor: Some(successor) })
                if successor != self.ticket && !self.has_given_way =>
            {
                // Only once, since the successor may never be polled again.
                self.has_given_way = true;
                waker.wake_by_ref();
                Poll::Pending
            }
            Some(ending) => Poll::Ready(Some(ending)),
            None => {
                // Each poll may come from inside other runs than the last.
                let blocked = FlightId::enclosing();
                if self.wait.as_ref().is_none_or(|wait| wait.blocked != blocked) {
                    self.wait = Wait::begin(*flight, blocked);
                }
                if self.wait.is_some() { Poll::Pending } else { Poll::Ready(None) }
            }
        }
    }
}

impl<V> Drop for WaitingTask<V> {
    fn drop(&mut self) {
        let _waker = self.handoff.wakers.lock().remove(&self.ticket);
    }
}
