//! The cache behind `#[thread_local_cached]`.

use core::any::Any;
use core::cell::RefCell;
use core::marker::PhantomData;
use core::task::Waker;
use std::thread::LocalKey;

use foldhash::fast::RandomState;

use super::config::Config;
use super::control::{Control, REENTERED};
use super::delay::Delay;
use super::handle::Visitor;
use super::key::{Key, Query};
use super::key_in_use::Claim;
use super::options::Options;
use super::run::{Destination, Run};
use super::shard::{Next, Outcome, Shard};
use super::slot::{Locator, Marked};
use super::stack::{ActiveRun, Entered, Id};
use super::stand_in::{StandIn, is_destroyed, with_slot};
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

/// Returns the result of a call, or the miss that must compute it.
#[inline(always)]
pub fn get<Q: Query, V: Cacheable, M: 'static>(
    cache: Locator<Static, Q::Key, V, M>,
    query: Q,
) -> Result<V, Miss<Q::Key, V, M>> {
    let hit = cache.slot.try_with(
        #[inline(always)]
        |slot| {
            let Marked(store, _) = slot.get::<Marked<Store<Q::Key, V>, M>>()?;
            let shard = store.shard.try_borrow().ok()?;
            let value =
                shard.get(&store.config, store.config.hash(&query), |key| query.matches(key))?;
            if cache.counts_hits {
                store.hits.add_one_exclusively();
            }
            Some(value.clone())
        },
    );
    match hit {
        Ok(Some(value)) => Ok(value),
        _ => Err(Miss {
            slot: cache.slot,
            options: cache.options,
            key: query.into_key(),
            marker: PhantomData,
        }),
    }
}

/// A call that found no stored result.
pub struct Miss<K, V, M> {
    slot: &'static Static,
    options: fn() -> Options<V>,
    key: K,
    marker: PhantomData<fn(M)>,
}

// The bounds are on the methods, so that the compiler sees one that fails as the error of `get` again.
impl<K, V, M> Miss<K, V, M> {
    /// Returns the call's result, or the run that must compute it.
    // A debug build would keep all that is inlined on the stack, all through a recursion.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn begin(self) -> Result<V, Run<LocalRun<K, V, M>>>
    where
        K: Key,
        V: Cacheable,
        M: 'static,
    {
        let (slot, mut key) = (self.slot, Some(self.key));
        let first = slot.try_with(
            #[inline(always)]
            |slot| slot.get::<Marked<Store<K, V>, M>>()?.0.begin_first(&mut key),
        );
        match (first, key) {
            (Ok(Some((hash, id))), _) => {
                let (claim, state) = Claim::first(hash, id);
                Err(LocalRun::start(slot, Some(claim), state, None))
            }
            (_, key) => {
                unusual_miss(slot, self.options, key.expect("only a first run takes the key"))
            }
        }
    }

    /// Returns the call's result, for which it runs `body` if need be.
    #[cold]
    #[inline(never)]
    pub fn call(self, body: impl FnOnce() -> V) -> V
    where
        K: Key,
        V: Cacheable,
        M: 'static,
    {
        match self.begin() {
            Ok(value) => value,
            Err(run) => run.call_in_line(body),
        }
    }
}

/// The store is new, gone or borrowed, or the key is in use.
#[cold]
#[inline(never)]
fn unusual_miss<K: Key, V: Cacheable, M: 'static>(
    slot: &'static Static,
    options: fn() -> Options<V>,
    key: K,
) -> Result<V, Run<LocalRun<K, V, M>>> {
    let stand_in = is_destroyed(slot).then(StandIn::if_absent).flatten();
    let next = with_slot(slot, |slot| {
        let Marked(store, _) = slot.get().unwrap_or_else(|| create::<K, V, M>(slot, options));
        let (config, hash, mut key) = (&store.config, store.config.hash(&key), Some(key));
        let mut delay = Delay::default();
        let next = loop {
            let shard = store.shard.try_borrow_mut().ok();
            match shard
                .map(|mut shard| shard.begin(config, hash, &mut key, None, &mut delay, |()| None))
            {
                Some(Next::Yield) => delay.yield_once(),
                next => break next,
            }
        };
        if let Some(Next::Return(_)) = next { &store.hits } else { &store.misses }
            .add_one_exclusively();
        match next? {
            Next::FailWithCycle => Some(Next::Return(config.options.cycle(None))),
            next => Some(next),
        }
    });
    match next.flatten() {
        Some(Next::Return(value)) => Ok(value),
        Some(Next::Run(claim, state)) => Err(LocalRun::start(slot, Some(claim), state, stand_in)),
        _ => Err(LocalRun::start(slot, None, ActiveRun::default(), stand_in)),
    }
}

impl<K: Key, V> Store<K, V> {
    /// Takes a key that is not in use, and returns its hash and id.
    #[inline(always)]
    fn begin_first(&self, key: &mut Option<K>) -> Option<(u64, Id)> {
        let wanted = key.as_ref()?;
        let (hash, mut shard) = (self.config.hash(wanted), self.shard.try_borrow_mut().ok()?);
        if shard.find_in_use(hash, |other| other == wanted).is_some() {
            return None;
        }
        self.misses.add_one_exclusively();
        Some((hash, shard.begin_first(hash, key.take()?)))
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

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn finish(&mut self, value: &mut V, entered: Entered) {
        let (mut entered, mut copy) = (Some(entered), None);
        let is_done = self.slot.try_with(
            #[inline(always)]
            |slot| {
                let Marked(Store { shard, config, .. }, _) =
                    slot.get::<Marked<Store<K, V>, M>>()?;
                let (claim, usual) =
                    (self.claim.as_ref()?, config.judge_usual(value, &mut entered)?);
                let mut shard = shard.try_borrow_mut().ok()?;
                let has_room = shard.table.len() < config.options.capacity;
                let evicted = shard.finish_alone(claim, usual, has_room);
                drop(shard);
                evicted.map_err(|usual| copy = Some(usual)).map(|_| self.claim = None).ok()
            },
        );
        if is_done != Ok(Some(())) {
            self.finish_unusual(value, entered, copy);
        }
    }

    fn suspend(&mut self, _: &Waker) {
        let (Some(claim), mut removed) = (&mut self.claim, Removed::new()) else { return };
        with_store::<K, V, M, _>(self.slot, |store| {
            store.shard.try_borrow_mut().map(|mut shard| shard.detach(claim, &mut removed)).is_ok()
        });
    }
}

impl<K, V, M> Drop for LocalRun<K, V, M> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.claim.is_some() {
            self.give_up();
        }
    }
}

impl<K, V, M> LocalRun<K, V, M> {
    #[inline(always)]
    fn start(
        slot: &'static Static,
        claim: Option<Claim>,
        state: ActiveRun,
        _stand_in: Option<StandIn>,
    ) -> Run<Self> {
        Run { destination: LocalRun { slot, claim, _stand_in, types: PhantomData }, state }
    }

    #[cold]
    #[inline(never)]
    fn finish_unusual(&mut self, value: &mut V, entered: Option<Entered>, copy: Option<V>) {
        with_store::<K, V, M, _>(self.slot, |Store { shard, config, .. }| {
            let mut outcome = copy.map_or_else(|| config.judge(value, entered), Outcome::usual);
            let mut removed = Removed::new();
            let (Some(claim), Ok(mut shard)) = (&self.claim, shard.try_borrow_mut()) else {
                return;
            };
            shard.table.sweep(outcome.timing.now, &mut removed);
            let has_room = shard.table.len() < config.options.capacity;
            let mut finished = shard.finish(config, claim, &mut outcome, has_room, &mut removed);
            shard.release(self.claim.take(), |()| false, &mut removed);
            drop(shard);
            finished.iter_mut().for_each(|finished| config.conclude(finished, value));
        });
    }

    #[cold]
    #[inline(never)]
    fn give_up(&mut self) {
        let (claim, mut removed) = (self.claim.take(), Removed::new());
        with_store::<K, V, M, _>(self.slot, |store| {
            store
                .shard
                .try_borrow_mut()
                .map(|mut shard| shard.release(claim, |()| false, &mut removed))
                .is_ok()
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
        let expiry =
            self.shard.try_borrow_mut().expect(REENTERED).invalidate(hash, is_key, &mut removed);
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
