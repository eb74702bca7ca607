//! The cache behind `#[thread_local_cached]`.

use core::any::Any;
use core::cell::RefCell;
use core::marker::PhantomData;
use core::mem::ManuallyDrop;
use std::rc::Rc;
use std::sync::Arc;
use std::thread::LocalKey;

use foldhash::fast::RandomState;

use super::base::Base;
use super::handle::{Control, REENTERED, Visitor};
use super::key::{Key, Query};
use super::lineage::Lineage;
use super::policy::Policy;
use super::run::{Run, Seat};
use super::shard::{Claim, Shard};
use super::slot::{Locator, Marked};
use super::stack::{ActiveRun, Entered, FlightId};
use super::stats::{CacheStats, Counter};
use crate::raw::Tagged;

/// A type that a thread-local cache can return.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be cached",
    label = "must be `Clone`",
    note = "each caller gets a clone: derive `Clone`, or return the value in an `Rc` or an `Arc`",
    note = "for an error that is not `Clone`, such as `io::Error`, return a `Maybe`"
)]
pub trait Cacheable: Clone + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Clone + 'static> Cacheable for T {}

/// The type of a cached function's thread-local.
pub type Slot = super::Slot<dyn Any>;

/// The type of a cached function's `static`.
pub type Static = LocalKey<Slot>;

/// Is held by a flight and by each of its suspended runs. A future that is dropped on another
/// thread cannot end its flight, but it does let go of this.
type Presence = Arc<()>;

fn is_lost(presence: &Presence) -> bool {
    Arc::strong_count(presence) == 1
}

/// One thread's results for one instantiation of a function.
struct Store<K, V> {
    /// If this cannot be borrowed, the call comes from a key's `Eq` or a value's `Clone`.
    shard: RefCell<Shard<K, V, Presence>>,
    base: Base<K, V>,
    hits: Counter,
    misses: Counter,
}

/// Returns the result of a call, or the run that must compute it. `on_cycle` gives the result of a
/// call that needs its own, or `None` if the body is to run again.
#[inline(always)]
pub fn get<Q: Query, V: Cacheable, M: 'static>(
    cache: Locator<Static, Q::Key, V, M>,
    query: Q,
    on_cycle: impl FnOnce() -> Option<V>,
) -> Result<V, Run<LocalSeat<Q::Key, V, M>>> {
    let hit = cache.slot.try_with(
        #[inline(always)]
        |slot| {
            let Marked(store, _) = slot.get::<Marked<Store<Q::Key, V>, M>>()?;
            let shard = store.shard.try_borrow().ok()?;
            let value =
                shard.get(&store.base, store.base.hash(&query), |key| query.matches(key))?;
            if cache.counts_hits {
                store.hits.add_one_exclusively();
            }
            Some(value.clone())
        },
    );
    match hit {
        Ok(Some(value)) => Ok(value),
        _ => miss(cache.slot, cache.policy, query.into_key(), on_cycle),
    }
}

#[cold]
#[inline(never)]
fn miss<K: Key, V: Cacheable, M: 'static>(
    slot: &'static Static,
    policy: fn() -> Policy<V>,
    key: K,
    on_cycle: impl FnOnce() -> Option<V>,
) -> Result<V, Run<LocalSeat<K, V, M>>> {
    let _stand_in = StandIn::if_needed(slot);
    let mut seat = LocalSeat { slot, flight: None, presence: None, _stand_in, types: PhantomData };
    let turn = with_slot(slot, |slot| {
        let Marked(store, _) = slot.get().unwrap_or_else(|| create::<K, V, M>(slot, policy));
        let hash = store.base.hash(&key);
        // Declared before the borrow, so that they are dropped after it.
        let (mut key, mut _lost) = (Some(key), None);
        let mut is_cycle = false;
        if let Ok(mut shard) = store.shard.try_borrow_mut() {
            if shard.flights.is_full() {
                _lost = Some(shard.flights.remove_if(is_lost));
            }
            match shard.claim(&store.base, hash, &mut key) {
                Claim::Stored(value) => {
                    store.hits.add_one_exclusively();
                    return Ok(value);
                }
                Claim::Started(flight) => seat.flight = Some((hash, flight.id)),
                Claim::Concurrent(flight) => {
                    flight.runs = flight.runs.saturating_add(1);
                    seat.flight = Some((hash, flight.id));
                    seat.presence.clone_from(&flight.companion);
                }
                Claim::Cycle => is_cycle = true,
            }
        }
        store.misses.add_one_exclusively();
        match is_cycle.then(on_cycle).flatten() {
            Some(failure) => Ok(failure),
            None => Err(store.base.new_run(hash, seat.flight.map(|(_, id)| id))),
        }
    });
    turn.unwrap_or_else(|| Err(ActiveRun::default())).map_err(|state| Run { seat, state })
}

#[cold]
#[inline(never)]
fn create<K: Key, V: Cacheable, M: 'static>(
    slot: &Slot,
    policy: fn() -> Policy<V>,
) -> &Marked<Store<K, V>, M> {
    let (shard, hits, misses) = Default::default();
    let store = Store::<K, V> { shard, base: Base::new(policy()), hits, misses };
    slot.insert(Tagged::local(Marked::<_, M>(store, PhantomData)))
}

/// A run's place in a flight. It holds no key or value, so that a future stays `Send`.
pub struct LocalSeat<K: 'static, V: 'static, M: 'static> {
    slot: &'static Static,
    /// The key's hash and its flight. Without them, the result is not stored.
    flight: Option<(u64, FlightId)>,
    presence: Option<Presence>,
    _stand_in: Option<StandIn>,
    types: PhantomData<fn(K, V, M)>,
}

impl<K, V, M> Seat for LocalSeat<K, V, M> {
    type Value = V;

    #[inline]
    fn finish(&mut self, value: &mut V, entered: Entered) -> Option<Lineage> {
        with_store::<K, V, M, _>(self.slot, |Store { shard, base, .. }| {
            let Some(flight) = self.flight else {
                return base.lineage(value, entered.leave());
            };
            let mut verdict = base.judge(value, entered);
            // Declared before the borrow, so that they are dropped after it.
            let (mut _swept, mut ended) = (None, None);
            if let Ok(mut shard) = shard.try_borrow_mut() {
                if base.policy.has_time_limit() {
                    _swept = Some(shard.table.sweep(verdict.timing.now));
                }
                ended = shard.finish(base, flight, &mut verdict, |len| len < base.policy.capacity);
                self.flight = None;
            }
            if let Some(ended) = &mut ended {
                ended.apply_fallback(base, &mut verdict, value);
            }
            verdict.lineage
        })?
    }

    fn suspend(&mut self) {
        if let (Some((hash, id)), None) = (self.flight, &self.presence) {
            self.presence = with_store::<K, V, M, _>(self.slot, |store| {
                let mut shard = store.shard.try_borrow_mut().ok()?;
                Some(Arc::clone(shard.flights.get(hash, id)?.companion.get_or_insert_default()))
            })
            .flatten();
        }
    }
}

impl<K, V, M> Drop for LocalSeat<K, V, M> {
    #[inline]
    fn drop(&mut self) {
        if let Some((hash, id)) = self.flight {
            let leave =
                |store: &Store<K, V>| store.shard.try_borrow_mut().ok()?.flights.leave(hash, id);
            drop(with_store::<K, V, M, _>(self.slot, leave));
        }
    }
}

/// Calls `visitor` with this thread's store, if it has one.
pub fn visit<K: 'static, V: 'static, M: 'static>(
    cache: Locator<Static, K, V, M>,
    visitor: Visitor<'_, K>,
) {
    with_store::<K, V, M, _>(cache.slot, |store| visitor(store));
}

impl<K, V> Control<K> for Store<K, V> {
    fn clear(&self) {
        let _removed = {
            let Ok(mut shard) = self.shard.try_borrow_mut() else { panic!("{REENTERED}") };
            (shard.flights.remove_if(is_lost), shard.clear())
        };
    }

    fn len(&self) -> usize {
        let now = self.base.policy.now();
        self.shard.try_borrow().map_or(0, |shard| shard.table.count_served(now))
    }

    fn invalidate(&self, hash: &dyn Fn(&RandomState) -> u64, is_key: &dyn Fn(&K) -> bool) -> bool {
        let (hash, now) = (hash(&self.base.hasher), self.base.policy.now());
        let removed = self.shard.try_borrow_mut().expect(REENTERED).invalidate(hash, is_key, now);
        removed.is_some_and(|(was_served, _)| was_served)
    }

    fn stats(&self) -> CacheStats {
        self.base.stats(self.hits.get(), self.misses.get())
    }
}

#[inline]
fn with_store<K: 'static, V: 'static, M: 'static, R>(
    slot: &'static Static,
    f: impl FnOnce(&Store<K, V>) -> R,
) -> Option<R> {
    with_slot(slot, |slot| Some(f(&slot.get::<Marked<Store<K, V>, M>>()?.0)))?
}

/// Calls `f` with this thread's slot or, once that has been destroyed, with the stand-in.
#[inline]
fn with_slot<R>(slot: &'static Static, f: impl FnOnce(&Slot) -> R) -> Option<R> {
    if !is_destroyed(slot) {
        return slot.try_with(f).ok();
    }
    let stand_in = STAND_IN.try_with(|stand_in| stand_in.borrow().clone()).ok()??;
    Some(f(&stand_in))
}

#[inline]
fn is_destroyed(slot: &'static Static) -> bool {
    slot.try_with(|_| ()).is_err()
}

std::thread_local! {
    /// Takes the place of the slots that the thread's exit has destroyed, so that a call from a
    /// destructor can still recurse cheaply and see a cycle.
    static STAND_IN: ManuallyDrop<RefCell<Option<Rc<Slot>>>> =
        const { ManuallyDrop::new(RefCell::new(None)) };
}

/// Is held by the outermost call that uses the stand-in, which it frees when dropped.
struct StandIn(());

impl StandIn {
    /// Makes the stand-in, if `slot` has been destroyed and no enclosing call has made it.
    #[inline]
    fn if_needed(slot: &'static Static) -> Option<StandIn> {
        let create = |stand_in: &ManuallyDrop<RefCell<Option<_>>>| {
            let is_absent = stand_in.borrow().is_none();
            is_absent.then(|| {
                stand_in.replace(Some(Rc::new(Slot::empty())));
                StandIn(())
            })
        };
        is_destroyed(slot).then(|| STAND_IN.try_with(create).ok()?)?
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        drop(STAND_IN.try_with(|stand_in| stand_in.take()));
    }
}
