//! Runs the body of a call that missed.

use core::mem;
use core::pin::Pin;
use core::task::{Context, Poll, Waker};

use super::config::Config;
use super::shard::{Finished, Outcome};
use super::stack::{self, ActiveRun, Entered, PlaceOnCycle, with_stack};
use super::{cycles, pool, proof};

/// Where the result of a run goes. Dropping it unfinished gives the run up.
pub trait Destination {
    /// The result of the body.
    type Value;

    /// Leaves the run and stores its result, which it may replace.
    fn finish(&mut self, value: &mut Self::Value, entered: Entered);

    /// Is called before each poll of an async body.
    fn resume(&mut self) {}

    /// Is called whenever an async body is pending.
    fn suspend(&mut self, waker: &Waker);
}

/// A call that has to run the body.
pub struct Run<D> {
    pub(super) destination: D,
    pub(super) state: ActiveRun,
}

impl<D: Destination> Run<D> {
    /// Runs the body and stores its result.
    // Not inlined, so that a hit does not set up the body's stack frame.
    #[inline(never)]
    pub fn call(self, body: impl FnOnce() -> D::Value) -> D::Value {
        self.call_in_line(body)
    }

    #[inline(always)]
    pub(super) fn call_in_line(mut self, body: impl FnOnce() -> D::Value) -> D::Value {
        if self.state.trial().is_some() {
            return self.call_as_trial(body);
        }
        let entered = self.state.enter();
        let mut value = body();
        self.destination.finish(&mut value, entered);
        value
    }

    #[cold]
    #[inline(never)]
    fn call_as_trial(&mut self, body: impl FnOnce() -> D::Value) -> D::Value {
        pool::try_run(mem::take(&mut self.state), |state| {
            let entered = state.enter();
            let mut value = body();
            self.destination.finish(&mut value, entered);
            value
        })
    }

    /// Returns a future that awaits the body and stores its result.
    ///
    /// The caller pins the body, and awaits this directly. Any `async fn` in between would be one
    /// more level for the compiler to look through, and it gives up on `Send` after 128.
    pub fn drive<'a, F>(&'a mut self, body: Pin<&'a mut F>) -> Drive<'a, D, F> {
        Drive { run: self, body }
    }
}

/// The future of [`Run::drive`].
pub struct Drive<'a, D, F> {
    run: &'a mut Run<D>,
    body: Pin<&'a mut F>,
}

impl<D: Destination, F: Future<Output = D::Value>> Future for Drive<'_, D, F> {
    type Output = D::Value;

    // Not inlined, so that the run has a frame apart from that of its job.
    #[inline(never)]
    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<D::Value> {
        self.run.destination.resume();
        let state = mem::take(&mut self.run.state);
        if state.trial().is_some() {
            return pool::try_run(state, |state| self.poll_body(state, context));
        }
        self.poll_body(state, context)
    }
}

impl<D: Destination, F: Future<Output = D::Value>> Drive<'_, D, F> {
    #[inline]
    fn poll_body(&mut self, state: ActiveRun, context: &mut Context<'_>) -> Poll<D::Value> {
        let (Drive { run, body }, entered) = (self, state.enter());
        let Poll::Ready(mut value) = body.as_mut().poll(context) else {
            run.state = entered.leave();
            pool::suspend(&mut run.state);
            run.destination.suspend(context.waker());
            return Poll::Pending;
        };
        run.destination.finish(&mut value, entered);
        Poll::Ready(value)
    }
}

impl<K, V> Config<K, V> {
    /// Returns the copy to store, if the result has no conditions and its run has no notes, and then
    /// takes the run off the stack.
    #[inline(always)]
    pub(super) fn judge_usual(&self, value: &V, entered: &mut Option<Entered>) -> Option<V> {
        if !self.keeps_successes || self.options.is_failure(value) || stack::innermost_has_notes() {
            return None;
        }
        let copy = (self.clone_value)(value);
        entered.take()?.leave_plain();
        Some(copy)
    }

    /// Judges the result of a run, and takes the run off the stack. Until then, a call for the same
    /// key from `cache_if` or `Clone` is a cycle.
    pub(super) fn judge(&self, value: &mut V, entered: Option<Entered>) -> Outcome<V> {
        let place = entered
            .as_ref()
            .and_then(|_| with_stack(|stack| Some(stack.runs.last()?.notes.as_ref()?.place)));
        let (stores, timing) = self.options.admit(value);
        let mut copy = stores.then(|| self.copy_for_others(value));
        let run = entered.map(Entered::leave).unwrap_or_default();
        let mut notes = run.notes.map_or_else(Default::default, |notes| *notes);
        // A cycle that only they met is no part of the result.
        notes.place = place.unwrap_or_default();
        let mut is_success = self.options.is_success(value);
        let trial = notes.trial.take().map(|trial| (trial.caller, trial.shared_since));
        let for_yielded = trial.and_then(|(_, since)| Some((since?, self.copy_for_others(value))));
        if let Some((caller, _)) = trial
            && notes.place >= PlaceOnCycle::Inside
            // Another thread can close a cycle before any gate is sealed.
            && (with_stack(|stack| proof::is_cyclic(stack, run.key))
                || notes.place == PlaceOnCycle::Across && (self.options.is_cycle)(value))
            && self.options.reports_cycles()
        {
            // The trial has shown a cycle, so its call gets what it would have got off a pool.
            cycles::close(run.key);
            // What it lent goes with it. But to work that out again for each of many trials would be exponential.
            if !with_stack(|stack| proof::is_in_vain(stack)) {
                (notes.members, notes.sources) = Default::default();
            }
            (*value, copy) = (self.options.cycle(caller), None);
            // As off a pool, that failure is built on no key.
            is_success = true;
        }
        Outcome { copy, for_yielded, timing, is_success, notes }
    }

    /// Gives the caller what became of its run's result.
    pub(super) fn conclude<W>(&self, finished: &mut Finished<V, W>, value: &mut V) {
        if let Some(success) = &mut finished.fallback {
            mem::swap(value, success);
            if finished.conditions.expiry.is_stale {
                self.stale_calls.add_one();
            }
        }
        cycles::record_use(&finished.conditions.sources);
    }
}
