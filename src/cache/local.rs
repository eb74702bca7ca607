//! The cache behind `#[thread_local_cached]`.

use core::any::Any;
use core::cell::RefCell;
use core::marker::PhantomData;
use core::mem::ManuallyDrop;
use core::task::Waker;
use std::rc::Rc;
use std::thread::LocalKey;

use foldhash::fast::RandomState;

use super::config::Config;
use super::control::{Control, REENTERED};
use super::handle::Visitor;
use super::key::{Key, Query};
use super::options::Options;
use super::run::{Destination, Run};
use super::shard::{Claim, Next, Outcome, Shard};
use super::slot::{Locator, Marked};
use super::stack::{ActiveRun, Entered};
use super::stats::{CacheStats, Counter};
use super::table::Removed;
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

/// One thread's results for one instantiation of a function.
struct Store<K, V> {
    /// If this cannot be borrowed, the call comes from a key's `Eq` or a value's `Clone`.
    shard: RefCell<Shard<K, V, ()>>,
    config: Config<K, V>,
    hits: Counter,
    misses: Counter,
}

/// Returns the result of a call, or the run that must compute it.
#[inline(always)]
pub fn get<Q: Query, V: Cacheable, M: 'static>(
    cache: Locator<Static, Q::Key, V, M>,
    query: Q,
) -> Result<V, Run<LocalRun<Q::Key, V, M>>> {
    let hit = cache.slot.try_with(
        #[inline(always)]
        |slot| {
            let Marked(store, _) = slot.get::<Marked<Store<Q::Key, V>, M>>()?;
            let shard = store.shard.try_borrow().ok()?;
            let value = shard.get(&store.config, store.config.hash(&query), |key| query.matches(key))?;
            if cache.counts_hits {
                store.hits.add_one_exclusively();
            }
            Some(value.clone())
        },
    );
    match hit {
        Ok(Some(value)) => Ok(value),
        _ => miss(cache.slot, cache.options, query.into_key()),
    }
}

#[cold]
#[inline(never)]
fn miss<K: Key, V: Cacheable, M: 'static>(
    slot: &'static Static,
    options: fn() -> Options<V>,
    key: K,
) -> Result<V, Run<LocalRun<K, V, M>>> {
    let uses_stand_in = is_destroyed(slot);
    let stand_in = uses_stand_in.then(StandIn::if_absent).flatten();
    let next = with_slot(slot, |slot| {
        let Marked(store, _) = slot.get().unwrap_or_else(|| create::<K, V, M>(slot, options));
        // The lookup cannot see the stand-in, so it is made again.
        let stored = uses_stand_in.then(|| store.shard.try_borrow().ok()?.get(&store.config, store.config.hash(&key), |other| *other == key).cloned());
        stored.flatten().map_or_else(|| store.begin(key), Ok)
    });
    let (claim, state) = match next {
        Some(Ok(value)) => return Ok(value),
        Some(Err(run)) => run,
        None => Default::default(),
    };
    Err(Run { destination: LocalRun { slot, claim, _stand_in: stand_in, types: PhantomData }, state })
}

impl<K: Key, V: Clone> Store<K, V> {
    /// Returns the result of a call that missed, or else its run.
    #[inline(always)]
    fn begin(&self, key: K) -> Result<V, (Option<Claim>, ActiveRun)> {
        let Store { config, hits, misses, .. } = self;
        let hash = config.hash(&key);
        let Ok(mut shard) = self.shard.try_borrow_mut() else {
            misses.add_one_exclusively();
            return Err(Default::default());
        };
        let Some(position) = shard.find_in_use(hash, |other| *other == key) else {
            misses.add_one_exclusively();
            let (claim, state) = shard.begin_first(hash, key);
            return Err((Some(claim), state));
        };
        let next = shard.begin_again(config, (hash, position), None, |()| None);
        drop(shard);
        if matches!(next, Next::Return(_)) { hits } else { misses }.add_one_exclusively();
        match next {
            Next::Return(value) => Ok(value),
            Next::FailWithCycle => Ok(config.options.cycle(None)),
            Next::Run(claim, state) => Err((Some(claim), state)),
            Next::Wait(()) => unreachable!("it declined to wait"),
        }
    }
}

#[cold]
#[inline(never)]
fn create<K: Key, V: Cacheable, M: 'static>(
    slot: &Slot,
    options: fn() -> Options<V>,
) -> &Marked<Store<K, V>, M> {
    let (shard, hits, misses) = Default::default();
    let store = Store::<K, V> { shard, config: Config::new(options()), hits, misses };
    slot.insert(Tagged::local(Marked::<_, M>(store, PhantomData)))
}

/// The way back from a run to its thread's store.
pub struct LocalRun<K: 'static, V: 'static, M: 'static> {
    slot: &'static Static,
    /// Without one, the result is not stored.
    claim: Option<Claim>,
    _stand_in: Option<StandIn>,
    types: PhantomData<fn(K, V, M)>,
}

impl<K, V, M> Destination for LocalRun<K, V, M> {
    type Value = V;

    // Not inlined, since the caller's frame stays on the stack all through a recursion.
    #[inline(never)]
    fn finish(&mut self, value: &mut V, entered: Entered) {
        with_store::<K, V, M, _>(self.slot, |store| {
            let Store { shard, config, .. } = store;
            let copy = match config.judge_usual(value, entered) {
                Ok(copy) => copy,
                Err(entered) => return store.finish(&mut self.claim, Err(entered), value),
            };
            let (Some(claim), Ok(mut shard)) = (&self.claim, shard.try_borrow_mut()) else { return };
            let has_room = shard.table.len() < config.options.capacity;
            let evicted = shard.finish_alone(claim, copy, has_room);
            drop(shard);
            match evicted {
                Ok(_) => self.claim = None,
                Err(copy) => store.finish(&mut self.claim, Ok(copy), value),
            }
        });
    }

    fn suspend(&mut self, _: &Waker) {
        let (Some(claim), mut removed) = (&mut self.claim, Removed::new()) else { return };
        with_store::<K, V, M, _>(self.slot, |store| {
            store.shard.try_borrow_mut().map(|mut shard| shard.detach(claim, &mut removed)).is_ok()
        });
    }
}

impl<K, V> Store<K, V> {
    #[cold]
    #[inline(never)]
    fn finish(&self, claim: &mut Option<Claim>, usual: Result<V, Entered>, value: &mut V) {
        let Store { shard, config, .. } = self;
        let mut outcome = usual.map_or_else(|entered| config.judge(value, Some(entered)), Outcome::usual);
        let mut removed = Removed::new();
        let (Some(held), Ok(mut shard)) = (&claim, shard.try_borrow_mut()) else { return };
        shard.table.sweep(outcome.timing.now, &mut removed);
        let has_room = shard.table.len() < config.options.capacity;
        let mut finished = shard.finish(config, held, &mut outcome, has_room, &mut removed);
        shard.release(claim.take(), |()| false, &mut removed);
        drop(shard);
        if let Some(finished) = &mut finished {
            config.conclude(finished, value);
        }
    }
}

impl<K, V, M> Drop for LocalRun<K, V, M> {
    #[inline]
    fn drop(&mut self) {
        if self.claim.is_some() {
            self.give_up();
        }
    }
}

impl<K, V, M> LocalRun<K, V, M> {
    #[cold]
    #[inline(never)]
    fn give_up(&mut self) {
        let (claim, mut removed) = (self.claim.take(), Removed::new());
        with_store::<K, V, M, _>(self.slot, |store| {
            store.shard.try_borrow_mut().map(|mut shard| shard.release(claim, |()| false, &mut removed)).is_ok()
        });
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
        let mut removed = Removed::new();
        let table = self.shard.try_borrow_mut().expect(REENTERED).clear(&mut removed);
        drop(table);
        self.shard.borrow_mut().forget_all_unused(&mut removed);
    }

    fn len(&self) -> usize {
        let now = || self.config.options.clock.now();
        self.shard.try_borrow().map_or(0, |shard| shard.table.count_served(now))
    }

    fn invalidate(&self, hash: &dyn Fn(&RandomState) -> u64, is_key: &dyn Fn(&K) -> bool) -> bool {
        let (hash, mut removed) = (hash(&self.config.hasher), Removed::new());
        let expiry = self.shard.try_borrow_mut().expect(REENTERED).invalidate(hash, is_key, &mut removed);
        expiry.is_some_and(|expiry| expiry.is_served(&self.config.options.clock))
    }

    fn stats(&self) -> CacheStats {
        self.config.stats(self.hits.get(), self.misses.get())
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
#[inline(always)]
fn with_slot<R>(slot: &'static Static, f: impl FnOnce(&Slot) -> R) -> Option<R> {
    #[cold]
    #[inline(never)]
    fn with_stand_in<R>(f: impl FnOnce(&Slot) -> R) -> Option<R> {
        Some(f(&*STAND_IN.try_with(|stand_in| stand_in.borrow().clone()).ok()??))
    }

    if is_destroyed(slot) { with_stand_in(f) } else { slot.try_with(f).ok() }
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
    /// Makes the stand-in, unless an enclosing call has.
    #[cold]
    fn if_absent() -> Option<StandIn> {
        let create = |stand_in: &ManuallyDrop<RefCell<Option<_>>>| {
            let is_absent = stand_in.borrow().is_none();
            is_absent.then(|| {
                stand_in.replace(Some(Rc::new(Slot::empty())));
                StandIn(())
            })
        };
        STAND_IN.try_with(create).ok()?
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        drop(STAND_IN.try_with(|stand_in| stand_in.take()));
    }
}
