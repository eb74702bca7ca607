//! Runs the body of a call that missed.

use core::mem;
use core::pin::Pin;
use core::task::{Context, Poll};

use super::lineage::Lineage;
use super::stack::{self, ActiveRun, Entered};

/// A run's place in a flight of one kind of cache. Dropping it unfinished gives the place up.
pub trait Seat {
    /// The result of the body.
    type Value;

    /// Leaves the run and stores its result, or replaces the result with a stale success. Returns
    /// the lineage of what `value` then is.
    fn finish(&mut self, value: &mut Self::Value, entered: Entered) -> Option<Lineage>;

    /// Is called whenever an async body is pending.
    fn suspend(&mut self) {}
}

/// A call that has to run the body.
pub struct Run<S> {
    pub(super) seat: S,
    pub(super) state: ActiveRun,
}

impl<S: Seat> Run<S> {
    /// Runs the body and stores its result.
    // Not inlined, so that a hit does not set up the body's stack frame.
    #[inline(never)]
    pub fn call(mut self, body: impl FnOnce() -> S::Value) -> S::Value {
        let entered = self.state.enter();
        let mut value = body();
        finish(&mut self.seat, &mut value, entered);
        value
    }

    /// Returns a future that awaits the body and stores its result.
    ///
    /// The caller pins the body, and awaits this directly. Any `async fn` in between would be one
    /// more level for the compiler to look through, and it gives up on `Send` after 128.
    pub fn drive<'a, F>(&'a mut self, body: Pin<&'a mut F>) -> Drive<'a, S, F> {
        Drive { run: self, body }
    }
}

/// The future of [`Run::drive`].
pub struct Drive<'a, S, F> {
    run: &'a mut Run<S>,
    body: Pin<&'a mut F>,
}

impl<S: Seat, F: Future<Output = S::Value>> Future for Drive<'_, S, F> {
    type Output = S::Value;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<S::Value> {
        let Drive { run, body } = &mut *self;
        let entered = mem::take(&mut run.state).enter();
        let Poll::Ready(mut value) = body.as_mut().poll(context) else {
            run.state = entered.leave();
            run.seat.suspend();
            return Poll::Pending;
        };
        finish(&mut run.seat, &mut value, entered);
        Poll::Ready(value)
    }
}

// Not inlined, since the caller's frame stays on the stack all through a recursion.
#[inline(never)]
fn finish<S: Seat>(seat: &mut S, value: &mut S::Value, entered: Entered) {
    if let Some(lineage) = seat.finish(value, entered) {
        stack::record_use(&lineage);
    }
}
