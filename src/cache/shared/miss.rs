//! A call that found no stored result: it waits for a run, or becomes one.

use core::pin::Pin;
use core::task::{Context, Poll};
use std::boxed::Box;
use std::sync::Arc;
use std::thread;

use super::handoff::{Ending, Handoff, Ticket, WaitingTask};
use super::lock::Locking;
use super::store::Store;
use crate::cache::expiry::Expiry;
use crate::cache::lineage::Lineage;
use crate::cache::run::{Run, Seat};
use crate::cache::shard::Claim;
use crate::cache::stack::{Entered, FlightId};
use crate::cache::table::Terms;

/// A call that found no stored result. Await it, or call [`Miss::wait`], for its [`Turn`].
///
/// `C` gives the result of a call that needs its own, or `None` if the body is to run again.
pub struct Miss<'a, K, V, C> {
    store: &'a Store<K, V>,
    hash: u64,
    /// Moves into the flight, if this call starts one.
    key: Option<K>,
    on_cycle: C,
    /// Boxed, so that the futures of calls that never wait stay small.
    waiting: Option<Box<WaitingTask<V>>>,
}

/// A call's result, or the run that must compute it.
pub type Turn<'a, K, V> = Result<V, Run<SharedSeat<'a, K, V>>>;

impl<'a, K, V, C: Fn() -> Option<V>> Miss<'a, K, V, C> {
    #[inline]
    pub(in crate::cache) fn new(store: &'a Store<K, V>, hash: u64, key: K, on_cycle: C) -> Self {
        Miss { store, hash, key: Some(key), on_cycle, waiting: None }
    }

    /// Blocks while another call runs the body.
    // Not inlined, since the caller's frame stays on the stack all through a recursion.
    #[cold]
    #[inline(never)]
    pub fn wait(mut self) -> Turn<'a, K, V> {
        loop {
            let turn = self.claim(false).map_or_else(|handoff| self.resume(handoff.wait()), Some);
            if let Some(turn) = turn {
                return turn;
            }
        }
    }

    /// Returns this call's turn, or else the handoff to wait for.
    fn claim(&mut self, is_takeover: bool) -> Result<Turn<'a, K, V>, Arc<Handoff<V>>> {
        let Self { store, hash, .. } = *self;
        let Some(locking) = Locking::begin() else {
            return Ok(self.run(None, false));
        };
        let mut shard = store.shard_of(hash).shard.write();
        let flight = match shard.claim(&store.base, hash, &mut self.key) {
            Claim::Stored(value) => return Ok(self.hit(value)),
            Claim::Concurrent(flight) if store.base.policy.single_flight => {
                let handoff =
                    flight.companion.get_or_insert_with(|| Arc::new(Handoff::new(flight.id)));
                return Err(Arc::clone(handoff));
            }
            Claim::Concurrent(flight) => {
                flight.runs += 1;
                flight.id
            }
            Claim::Started(flight) => flight.id,
            Claim::Cycle => {
                drop((shard, locking));
                return Ok(self.cycle());
            }
        };
        Ok(self.run(Some(flight), is_takeover))
    }

    /// Goes on after a wait. Returns `None` if the key must be claimed again.
    fn resume(&self, ending: Option<&Ending<V>>) -> Option<Turn<'a, K, V>> {
        let base = &self.store.base;
        match ending {
            Some(Ending::Finished(value, terms)) => {
                base.serve(terms).then(|| self.hit((base.clone_value)(value)))
            }
            Some(Ending::Abandoned { .. }) => None,
            None => Some(self.cycle()),
        }
    }

    fn hit(&self, value: V) -> Turn<'a, K, V> {
        self.store.shard_of(self.hash).other_hits.add_one();
        Ok(value)
    }

    fn run(&self, flight: Option<FlightId>, is_takeover: bool) -> Turn<'a, K, V> {
        let Self { store, hash, .. } = *self;
        store.count_miss();
        let seat = SharedSeat { store, hash, flight, is_takeover };
        Err(Run { seat, state: store.base.new_run(hash, flight) })
    }

    fn cycle(&self) -> Turn<'a, K, V> {
        let Some(failure) = (self.on_cycle)() else {
            return self.run(None, false);
        };
        self.store.count_miss();
        Ok(failure)
    }
}

impl<K, V, C> Unpin for Miss<'_, K, V, C> {}

impl<'a, K, V, C: Fn() -> Option<V>> Future for Miss<'a, K, V, C> {
    type Output = Turn<'a, K, V>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        loop {
            let mut ticket = None;
            if let Some(mut task) = self.waiting.take() {
                let Poll::Ready(ending) = task.poll(context.waker()) else {
                    self.waiting = Some(task);
                    return Poll::Pending;
                };
                if let Some(turn) = self.resume(ending) {
                    return Poll::Ready(turn);
                }
                ticket = Some(task.ticket);
            }
            match self.claim(ticket.is_some()) {
                Ok(turn) => return Poll::Ready(turn),
                Err(handoff) => {
                    let ticket = ticket.unwrap_or_else(Ticket::next);
                    self.waiting = Some(Box::new(WaitingTask::new(handoff, ticket)));
                }
            }
        }
    }
}

/// A run's place in a flight. If it is dropped unfinished, a waiting call takes over.
pub struct SharedSeat<'a, K, V> {
    store: &'a Store<K, V>,
    hash: u64,
    /// Without one, the result is neither stored nor shared.
    flight: Option<FlightId>,
    /// Whether this is a task that waited for another run first.
    is_takeover: bool,
}

impl<K, V> Seat for SharedSeat<'_, K, V> {
    type Value = V;

    #[inline]
    fn finish(&mut self, value: &mut V, entered: Entered) -> Option<Lineage> {
        let base = &self.store.base;
        let Some(flight) = self.flight else {
            return base.lineage(value, entered.leave());
        };
        let mut verdict = base.judge(value, entered);
        // What was removed is dropped last: a destructor may be slow, or call the function again.
        let (mut ended, _displaced) = self.store.finish((self.hash, flight), &mut verdict);
        self.flight = None;
        let ended = ended.as_mut().expect("a flight lasts until its runs have left it");
        ended.apply_fallback(base, &mut verdict, value);
        if let Some(handoff) = &ended.companion {
            let _in_case_of_panic = AbandonOnDrop(handoff);
            let expiry = Expiry { is_stale: ended.is_stale, ..Expiry::NEVER };
            let terms = Terms { expiry, lineage: verdict.lineage.clone() };
            handoff.end(Ending::Finished((base.clone_value)(value), terms));
        }
        verdict.lineage
    }
}

impl<K, V> Drop for SharedSeat<'_, K, V> {
    fn drop(&mut self) {
        let Some(id) = self.flight else { return };
        let flight = self.store.shard_of(self.hash).shard.write().flights.leave(self.hash, id);
        if let Some(handoff) = flight.as_ref().and_then(|flight| flight.companion.as_ref()) {
            // A task that took over and was cancelled may have had too little of its timeout left.
            // Unless the newest gets the next try, the same could happen to each in turn.
            let ran_out_of_time = self.is_takeover && !thread::panicking();
            let successor = handoff.newest_task().filter(|_| ran_out_of_time);
            handoff.end(Ending::Abandoned { successor });
        }
    }
}

/// Releases the waiting calls, unless they have been given a result.
struct AbandonOnDrop<'a, V>(&'a Handoff<V>);

impl<V> Drop for AbandonOnDrop<'_, V> {
    fn drop(&mut self) {
        self.0.end(Ending::Abandoned { successor: None });
    }
}
