//! Hands the result of a run to the threads and tasks that wait for it.

use core::mem;
use core::task::{Poll, Waker};
use std::sync::{Arc, OnceLock};

use super::waits::Wait;
use super::watchdog::{self, POOL_TICKS, Progress};
use crate::cache::stack::{self, Id, PlaceOnCycle};
use crate::cache::table::Conditions;
use crate::cache::threads::index_in_pool;

/// A waiting call takes a run to be set aside once it has seen it go unpolled at so many ticks. It
/// counts the ticks at which it ran itself, so that a stalled executor is not mistaken for one.
const TICKS_TO_GIVE_UP: u32 = 50;

/// What a tick counts for a task on the thread that polled the run. That thread is clearly not stalled.
const TICK_ON_SAME_THREAD: u32 = 10;

/// The part of a run that other calls see.
pub(super) struct Handoff<V> {
    pub(super) run: Id,
    pub(super) is_async: bool,
    /// How many runs in a row came to nothing before this one took over.
    pub(super) takeovers: u8,
    /// Whether its call has outlasted several others, and so is unlikely to be cancelled.
    pub(super) is_patient: bool,
    ending: OnceLock<Ending<V>>,
    /// Made by the first call that waits, under the shard's lock, or when the run is first pending.
    progress: OnceLock<Arc<Progress>>,
}

pub(super) enum Ending<V> {
    Finished(V, Conditions, PlaceOnCycle),
    /// The run panicked or is set aside.
    Broken,
    Cancelled,
    /// Another run is more likely to finish.
    Replaced,
}

impl<V> Handoff<V> {
    pub(super) fn new(run: Id, is_async: bool, takeovers: u8, is_patient: bool) -> Self {
        let (ending, progress) = Default::default();
        Handoff { run, is_async, takeovers, is_patient, ending, progress }
    }

    pub(super) fn has_ended(&self) -> bool {
        self.ending.get().is_some()
    }

    pub(super) fn may_be_awaited(&self) -> bool {
        self.progress.get().is_some()
    }

    pub(super) fn progress(&self) -> &Arc<Progress> {
        self.progress.get_or_init(Arc::default)
    }

    /// Records the waker of a run that is pending, or with `None` that it is being polled.
    pub(super) fn set_suspended(&self, waker: Option<&Waker>) {
        if waker.is_some() || self.may_be_awaited() {
            let suspended = waker.map(|waker| (waker.clone(), Id::new()));
            let mut state = self.progress().lock();
            state.woken_at = None;
            let previous = mem::replace(&mut state.suspended, suspended);
            drop((state, previous));
        }
    }

    /// Releases the waiting calls. Only the first ending counts. The shard must no longer offer this
    /// run to new calls, unless one has waited for it.
    pub(super) fn end(&self, ending: impl FnOnce() -> Ending<V>) {
        let Some(progress) = self.progress.get() else { return };
        _ = self.ending.set(ending());
        let wakers = mem::take(&mut progress.lock().wakers);
        // If calls have timeouts, the newest has the most time left, so it should take over. Most
        // executors poll tasks in the order in which they were woken.
        wakers.into_values().rev().for_each(Waker::wake);
    }
}

/// Why a wait is over.
pub(super) enum Release<'a, V> {
    Ended(&'a Ending<V>),
    /// The run is waiting for the caller.
    Cycle,
    /// The caller is a worker of a pool, which the run may need.
    NeededByPool,
}

/// A call that waits for a run. Dropping it takes back its waker.
pub(super) struct Waiter<V> {
    pub(super) handoff: Arc<Handoff<V>>,
    /// Orders calls by when they first had to wait.
    pub(super) ticket: usize,
    wait: Option<Wait>,
    /// When the run was woken in vain, the last tick at which this call saw so, and its count of them.
    unpolled: (u32, u32, u32),
}

impl<V> Waiter<V> {
    pub(super) fn new(handoff: Arc<Handoff<V>>, ticket: usize) -> Self {
        Waiter { handoff, ticket, wait: None, unpolled: (0, 0, 0) }
    }

    pub(super) fn poll(&mut self, waker: &Waker, is_async: bool) -> Poll<Release<'_, V>> {
        let (handoff, is_on_pool) = (&*self.handoff, index_in_pool().is_some());
        let (progress, waker) = (handoff.progress(), waker.clone());
        let mut state = progress.lock();
        // The waker goes in before the next look, so an ending that it misses will wake it.
        let _previous = state.wakers.insert(self.ticket, waker);
        state.holds_up_a_pool |= is_on_pool;
        if (handoff.is_async || is_on_pool) && !mem::replace(&mut state.is_watched, true) {
            watchdog::watch(handoff.run, progress);
        }
        let ticks = state.ticks;
        if let (Some(woken_at), Some((_, polled))) = (state.woken_at, &state.suspended) {
            let (since, seen, count) = self.unpolled;
            let weight =
                if is_async && polled.precedes(Id::new()) { TICK_ON_SAME_THREAD } else { 1 };
            let earlier = if since == woken_at { count } else { 0 };
            let is_new = ticks != woken_at && ticks != seen;
            self.unpolled = (woken_at, ticks, earlier + if is_new { weight } else { 0 });
        }
        drop(state);

        if self.unpolled.2 >= TICKS_TO_GIVE_UP {
            handoff.end(|| Ending::Broken);
        }
        if let Some(ending) = handoff.ending.get() {
            return Poll::Ready(Release::Ended(ending));
        }
        if is_on_pool {
            // The runs beneath a worker's job need not be waiting for it, so it records no wait.
            return if ticks < POOL_TICKS {
                Poll::Pending
            } else {
                Poll::Ready(Release::NeededByPool)
            };
        }
        // Each poll may come from inside other runs than the last.
        let blocked = stack::enclosing_runs();
        if self.wait.as_ref().is_none_or(|wait| wait.blocked != blocked) {
            self.wait = Wait::begin(handoff.run, blocked);
        }
        if self.wait.is_some() { Poll::Pending } else { Poll::Ready(Release::Cycle) }
    }
}

impl<V> Drop for Waiter<V> {
    fn drop(&mut self) {
        let mut state = self.handoff.progress().lock();
        let waker = state.wakers.remove(&self.ticket);
        if state.wakers.is_empty() && mem::take(&mut state.is_watched) {
            watchdog::unwatch(self.handoff.run);
        }
        drop((state, waker));
    }
}
