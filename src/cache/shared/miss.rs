//! A call that found no stored result: it waits for a run, or becomes one.
//!
//! The rule for waiting: a run that panics, is cancelled or is set aside has come to nothing. One of
//! its waiting calls then takes over, and the others wait for that. But takeovers are not relied on
//! for ever. A call that they have let down too often runs its own body. After two in a row, so does
//! the next new call, which under timeouts has all of its time left.

use core::pin::Pin;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use core::task::{Context, Poll, Waker};
use std::boxed::Box;
use std::sync::Arc;
use std::task::Wake;

use super::handoff::{Ending, Handoff, Release, Waiter};
use super::lock::Locking;
use super::store::Store;
use crate::cache::cycles;
use crate::cache::delay::Delay;
use crate::cache::key_in_use::Claim;
use crate::cache::run::{Destination, Run};
use crate::cache::shard::{Next, Outcome};
use crate::cache::stack::{ActiveRun, Caller, Entered, PlaceOnCycle, with_stack};
use crate::cache::table::Removed;
use crate::cache::threads::{self, Thread, index_in_pool};
use crate::cache::time::Moment;

const MAX_TAKEOVERS: u8 = 2;

/// After so many runs that broke or were of no use to it, a call runs its own body.
const MAX_USELESS_RUNS: u8 = 2;

/// A call that has outlasted so many cancelled runs waits only for the run of another such call.
const MAX_CANCELLATIONS: u8 = 4;

/// A call that found no stored result. Await it, or call [`Miss::wait`], for its [`Turn`].
pub struct Miss<'a, K, V> {
    store: &'a Store<K, V>,
    hash: u64,
    /// Moves into the shard, if this call is the first to use it.
    key: Option<K>,
    caller: Caller,
    /// Boxed, so that the futures of calls that never wait stay small.
    waiting: Option<Box<Waiting<V>>>,
}

struct Waiting<V> {
    waiter: Waiter<V>,
    useless_runs: u8,
    cancellations: u8,
}

/// A call's result, or the run that must compute it.
pub type Turn<'a, K, V> = Result<V, Run<SharedRun<'a, K, V>>>;

impl<'a, K, V> Miss<'a, K, V> {
    #[inline]
    pub(in crate::cache) fn new(store: &'a Store<K, V>, hash: u64, key: K, caller: Caller) -> Self {
        Miss { store, hash, key: Some(key), caller, waiting: None }
    }

    /// Blocks while another call runs the body.
    // Not inlined, since the caller's frame stays on the stack all through a recursion.
    #[cold]
    #[inline(never)]
    pub fn wait(mut self) -> Turn<'a, K, V> {
        struct Unparker(Thread);

        impl Wake for Unparker {
            fn wake(self: Arc<Self>) {
                self.0.unpark();
            }
        }

        if let Some(turn) = self.begin(false, None, false) {
            return turn;
        }
        let waker = Waker::from(Arc::new(Unparker(threads::current())));
        loop {
            match self.poll_wait(&waker, false) {
                Poll::Ready(turn) => return turn,
                Poll::Pending => threads::park(),
            }
        }
    }

    /// Returns this call's turn, or else begins to wait. `last` is its previous wait.
    fn begin(
        &mut self,
        is_async: bool,
        last: Option<&Waiting<V>>,
        is_hurried: bool,
    ) -> Option<Turn<'a, K, V>> {
        static TICKETS: AtomicUsize = AtomicUsize::new(0);
        let Self { store, hash, caller, .. } = *self;
        let config = &store.config;
        let (useless_runs, cancellations) =
            last.map_or((0, 0), |last| (last.useless_runs, last.cancellations));
        let is_patient = cancellations >= MAX_CANCELLATIONS;
        let is_reliable = |run: &Handoff<V>| {
            !run.has_ended()
                && (last.is_some() || run.takeovers < MAX_TAKEOVERS)
                && (run.is_patient || !is_patient)
        };
        let waits = |run: &Arc<Handoff<V>>| {
            // A worker that has given up one wait is likely to be needed for the next too.
            let was_hurried = || {
                index_in_pool().is_some()
                    && with_stack(|stack| {
                        stack.runs.iter().any(|run| run.has(|notes| notes.is_hurried))
                    })
            };
            let waits = is_reliable(run)
                && useless_runs < MAX_USELESS_RUNS
                && !is_hurried
                && !was_hurried();
            waits.then(|| run.progress()).map(|_| Arc::clone(run))
        };

        let mut delay = Delay::default();
        let (locking, mut shard, next) = loop {
            let Some(locking) = Locking::begin() else {
                return Some(self.run(None, None, ActiveRun::default()));
            };
            let mut shard = store.shard_of(hash).shard.write();
            match shard.begin(config, hash, &mut self.key, caller, &mut delay, waits) {
                Next::Yield => drop((shard, locking)),
                next => break (locking, shard, next),
            }
            delay.yield_once();
        };
        let (mut own, mut replaced) = (None, None);
        if let Next::Run(claim, state) = &next
            && let Some(awaited) = shard.awaited(claim)
            && config.options.single_flight
            && awaited.as_deref().is_none_or(|run| !is_reliable(run))
        {
            let previous = last.map(|last| &last.waiter.handoff);
            let takeovers = previous
                .filter(|run| run.is_patient || !is_patient)
                .map_or(0, |run| run.takeovers.saturating_add(1));
            own = Some(Arc::new(Handoff::new(state.id(), is_async, takeovers, is_patient)));
            replaced = core::mem::replace(awaited, own.clone());
        }
        drop((shard, locking));

        Some(match next {
            Next::Return(value) => self.hit(value),
            Next::FailWithCycle => self.cycle(),
            Next::Yield => unreachable!("the loop goes on after that"),
            Next::Run(claim, mut state) => {
                if is_hurried {
                    state.notes().is_hurried = true;
                }
                let turn = self.run(Some(claim), own, state);
                replaced.inspect(|run| run.end(|| Ending::Replaced));
                turn
            }
            Next::Wait(run) => {
                let ticket =
                    last.map_or_else(|| TICKETS.fetch_add(1, Relaxed), |last| last.waiter.ticket);
                self.waiting = Some(Box::new(Waiting {
                    waiter: Waiter::new(run, ticket),
                    useless_runs,
                    cancellations,
                }));
                return None;
            }
        })
    }

    fn poll_wait(&mut self, waker: &Waker, is_async: bool) -> Poll<Turn<'a, K, V>> {
        let config = &self.store.config;
        loop {
            let mut waiting = self.waiting.take().expect("the call is waiting");
            let Poll::Ready(release) = waiting.waiter.poll(waker, is_async) else {
                self.waiting = Some(waiting);
                return Poll::Pending;
            };
            let is_hurried = matches!(release, Release::NeededByPool);
            match release {
                Release::Ended(Ending::Finished(value, conditions, place)) => {
                    // A result from inside a cycle is good only for a run that may be on it too.
                    let is_across = *place == PlaceOnCycle::Across
                        && with_stack(|stack| !stack.runs.is_empty());
                    let is_whole = *place <= PlaceOnCycle::Start
                        && with_stack(|it| cycles::depth_on_cycle(it, &conditions.sources))
                            .is_none();
                    if (is_whole || is_across) && config.serve(conditions) {
                        is_across.then(cycles::close_across);
                        return Poll::Ready(self.hit((config.clone_value)(value)));
                    }
                    waiting.useless_runs += 1;
                }
                Release::Ended(Ending::Broken) => waiting.useless_runs += 1,
                Release::Ended(Ending::Cancelled) => {
                    waiting.cancellations = waiting.cancellations.saturating_add(1);
                }
                Release::Ended(Ending::Replaced) | Release::NeededByPool => {}
                Release::Cycle if config.options.reports_cycles() => {
                    cycles::close_across();
                    return Poll::Ready(self.cycle());
                }
                Release::Cycle => return Poll::Ready(self.run(None, None, ActiveRun::default())),
            }
            if let Some(turn) = self.begin(is_async, Some(&waiting), is_hurried) {
                return Poll::Ready(turn);
            }
        }
    }

    fn hit(&self, value: V) -> Turn<'a, K, V> {
        self.store.shard_of(self.hash).other_hits.add_one();
        Ok(value)
    }

    fn cycle(&self) -> Turn<'a, K, V> {
        self.store.count_miss();
        Ok(self.store.config.options.cycle(self.caller))
    }

    fn run(
        &self,
        claim: Option<Claim>,
        handoff: Option<Arc<Handoff<V>>>,
        state: ActiveRun,
    ) -> Turn<'a, K, V> {
        self.store.count_miss();
        Err(Run { destination: SharedRun { store: self.store, claim, handoff }, state })
    }
}

impl<K, V> Unpin for Miss<'_, K, V> {}

impl<'a, K, V> Future for Miss<'a, K, V> {
    type Output = Turn<'a, K, V>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let turn = self.waiting.is_none().then(|| self.begin(true, None, false)).flatten();
        turn.map_or_else(|| self.poll_wait(context.waker(), true), Poll::Ready)
    }
}

/// The way back from a run to its store, and to the calls that wait for it.
pub struct SharedRun<'a, K, V> {
    store: &'a Store<K, V>,
    /// Without one, the result is not stored.
    claim: Option<Claim>,
    /// Without one, no call waits for this run.
    handoff: Option<Arc<Handoff<V>>>,
}

impl<K, V> Destination for SharedRun<'_, K, V> {
    type Value = V;

    // Not inlined, since the caller's frame stays on the stack all through a recursion.
    #[inline(never)]
    fn finish(&mut self, value: &mut V, entered: Entered) {
        let Self { store, claim, handoff } = self;
        let (Some(hash), config) = (claim.as_ref().map(|claim| claim.hash), &store.config) else {
            return;
        };
        let (mut entered, mut removed) = (Some(entered), Removed::new());
        let mut outcome = match config.judge_usual(value, &mut entered) {
            None => config.judge(value, entered),
            Some(copy) => {
                let Err(copy) =
                    store.add_to(hash, Moment::START, &mut removed, |shard, has_room, removed| {
                        let held = claim.as_ref().expect("it was just seen");
                        // A waiting call needs the result handed over.
                        if handoff.as_ref().is_some_and(|own| own.may_be_awaited()) {
                            return Err(copy);
                        }
                        shard.finish_alone(held, copy, has_room).map(|evicted| removed.add(evicted))
                    })
                else {
                    return (*claim, *handoff) = (None, None);
                };
                Outcome::usual(copy)
            }
        };
        let finished =
            store.add_to(hash, outcome.timing.now, &mut removed, |shard, has_room, removed| {
                let finished =
                    shard.finish(config, claim.as_ref()?, &mut outcome, has_room, removed);
                shard.release(claim.take(), |run| is_own(handoff, run), removed);
                finished
            });
        let mut finished = finished.expect("a key is in use until its runs have ended");
        // If a clone panics, this releases the calls that wait for the other run.
        let other = SharedRun { store: *store, claim: None, handoff: finished.overtaken.take() };
        config.conclude(&mut finished, value);
        for run in [&*handoff, &other.handoff].into_iter().flatten().filter(|run| !run.has_ended())
        {
            run.end(|| {
                Ending::Finished(
                    config.copy_for_others(value),
                    finished.conditions.clone(),
                    finished.place,
                )
            });
        }
    }

    fn resume(&mut self) {
        self.handoff.as_ref().inspect(|own| own.set_suspended(None));
    }

    fn suspend(&mut self, waker: &Waker) {
        self.handoff.as_ref().inspect(|own| own.set_suspended(Some(waker)));
    }
}

fn is_own<V>(own: &Option<Arc<Handoff<V>>>, run: &Arc<Handoff<V>>) -> bool {
    own.as_ref().is_some_and(|own| Arc::ptr_eq(own, run))
}

impl<K, V> Drop for SharedRun<'_, K, V> {
    fn drop(&mut self) {
        let mut removed = Removed::new();
        if let Some(claim) = self.claim.take() {
            let mut shard = self.store.shard_of(claim.hash).shard.write();
            shard.release(Some(claim), |run| is_own(&self.handoff, run), &mut removed);
        }
        if let Some(handoff) = &self.handoff {
            handoff.set_suspended(None);
            handoff
                .end(|| if std::thread::panicking() { Ending::Broken } else { Ending::Cancelled });
        }
    }
}
