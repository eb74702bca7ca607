//! The cache behind `#[thread_local_cached]`.

mod slot;
mod store;

use core::hash::Hash;
use core::marker::PhantomData;
use std::thread::LocalKey;

use self::slot::Late;
pub use self::slot::Slot;
use self::store::Store;
use super::cycle::OnCycle;
use super::flights::Found;
use super::handle::{self, REENTERED, Stats};
use super::key::{Key, Query};
use super::policy::Policy;
use super::run::{Entered, Run, poll_inside};
use super::table::{Expiry, KeyHash};
use crate::raw::Tagged;

/// A type that a thread-local cache can return.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be cached",
    label = "must be `Clone`",
    note = "each caller gets a clone: derive `Clone`, or return the value in an `Rc` or an `Arc`",
    note = "for an error that is not `Clone`, such as `io::Error`, return a `Maybe`"
)]
pub trait Value: Clone + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Clone + 'static> Value for T {}

/// The way to the cache of the instantiation that `M` marks, on whichever thread uses it.
pub struct Cache<K, V, X, M> {
    slot: &'static LocalKey<Slot>,
    policy: fn() -> Policy<V, X>,
    counts_hits: bool,
    types: PhantomData<fn(K, M)>,
}

impl<K, V, X, M> Clone for Cache<K, V, X, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K, V, X, M> Copy for Cache<K, V, X, M> {}

struct Marked<K, V, X, M>(Store<K, V, X>, PhantomData<M>);

/// The slot is borrowed: the call comes from a key's `Hash` or `Eq`, or a value's `Clone`.
struct Reentered;

impl<K: 'static, V: 'static, X: Expiry, M: 'static> Cache<K, V, X, M> {
    /// `marker` is a closure written in the cached function, so each instantiation has its own type.
    #[inline]
    pub fn new(
        slot: &'static LocalKey<Slot>,
        _marker: M,
        counts_hits: bool,
        policy: fn() -> Policy<V, X>,
    ) -> Self {
        Cache { slot, policy, counts_hits, types: PhantomData }
    }

    /// Calls `f` with the store, if there is one and it is not being changed.
    fn read<R>(self, f: impl FnOnce(&Store<K, V, X>) -> R) -> Option<R> {
        Slot::with(self.slot, |slot| {
            let stores = slot.0.try_borrow().ok()?;
            Some(f(&stores.get::<Marked<K, V, X, M>>()?.0))
        })?
    }

    /// Calls `f` with the store, if there is one.
    fn write<R>(self, f: impl FnOnce(&mut Store<K, V, X>) -> R) -> Result<Option<R>, Reentered> {
        let outcome = Slot::with(self.slot, |slot| {
            let mut stores = slot.0.try_borrow_mut().map_err(|_| Reentered)?;
            Ok(stores.get_mut::<Marked<K, V, X, M>>().map(|marked| f(&mut marked.0)))
        });
        outcome.unwrap_or(Ok(None))
    }

    #[cold]
    fn create(self) -> Option<Late> {
        let store = Tagged::local(Marked::<K, V, X, M>(Store::new((self.policy)()), PhantomData));
        let late = Late::claim(self.slot);
        Slot::with(self.slot, |slot| {
            if let Ok(mut stores) = slot.0.try_borrow_mut() {
                stores.insert(store);
            }
        });
        late
    }

    #[cold]
    #[inline(never)]
    fn miss(self, key: K) -> Result<V, Miss<K, V, X, M>>
    where
        K: Key,
        V: Clone,
    {
        let mut miss =
            Miss { cache: self, copy: V::clone, flight: None, is_cycle: false, _late: None };
        let found = self.read(|store| store.find(&key)).or_else(|| {
            miss._late = self.create();
            self.read(|store| store.find(&key))
        });
        match found {
            Some(Ok(value)) => return Ok(value),
            Some(Err((_, Found::Cycle))) => miss.is_cycle = true,
            Some(Err((hash, Found::Concurrent(run)))) => miss.flight = Some((hash, run)),
            Some(Err((hash, Found::Nothing))) => {
                let started = self.write(|Store { flights, .. }| {
                    (flights.remove_abandoned(), flights.start(hash, key))
                });
                if let Ok(Some((_abandoned, run))) = started {
                    miss.flight = Some((hash, run));
                }
            }
            None => {}
        }
        Err(miss)
    }
}

/// Returns the result of a call, or the miss that must compute it.
#[inline(always)]
pub fn get<Q: Query, V: Value, X: Expiry, M: 'static>(
    cache: Cache<Q::Key, V, X, M>,
    query: Q,
) -> Result<V, Miss<Q::Key, V, X, M>> {
    let hit = cache.slot.try_with(
        #[inline(always)]
        |slot| {
            let stores = slot.0.try_borrow().ok()?;
            let Marked(store, _) = stores.get::<Marked<Q::Key, V, X, M>>()?;
            let value = store.table.get(store.hash(&query), |key| query.matches(key))?;
            if cache.counts_hits {
                store.count_hit();
            }
            Some(value.clone())
        },
    );
    match hit {
        Ok(Some(value)) => Ok(value),
        _ => cache.miss(query.into_key()),
    }
}

/// A call that has to run the body. It holds no key or value, so a future stays `Send`.
pub struct Miss<K: 'static, V: 'static, X: Expiry, M: 'static> {
    cache: Cache<K, V, X, M>,
    copy: fn(&V) -> V,
    /// Without one, the result is not stored.
    flight: Option<(KeyHash, Run)>,
    is_cycle: bool,
    _late: Option<Late>,
}

impl<K, V, X: Expiry, M> Miss<K, V, X, M> {
    /// Runs the body and stores its result.
    #[inline(never)]
    pub fn run(mut self, on_cycle: OnCycle<V>, body: impl FnOnce() -> V) -> V {
        if let Some(failure) = self.is_cycle.then(on_cycle).flatten() {
            return failure;
        }
        let entered = self.current().map(Run::enter);
        let value = body();
        self.finish(&value, entered);
        value
    }

    /// Awaits the body and stores its result, unless the future has moved to another thread.
    pub async fn run_async<F: Future<Output = V>>(
        mut self,
        on_cycle: OnCycle<V>,
        body: impl FnOnce() -> F,
    ) -> V {
        if let Some(failure) = self.is_cycle.then(on_cycle).flatten() {
            return failure;
        }
        let value = poll_inside(self.current(), body).await;
        self.finish(&value, self.current().map(Run::enter));
        value
    }

    fn current(&self) -> Option<&Run> {
        self.flight.as_ref().map(|(_, run)| run)
    }

    #[inline(never)]
    fn finish(&mut self, value: &V, entered: Option<Entered>) {
        // Still inside the run, since `cache_if` and `Clone` may call the function again.
        let result = entered
            .and_then(|_entered| self.cache.read(|store| store.policy)?.admit(value, self.copy));
        self.land(result);
    }

    fn land(&mut self, mut result: Option<(V, X)>) {
        if let Some((hash, run)) = self.flight.take() {
            drop(self.cache.write(|store| store.land(hash, &run, &mut result)));
        }
    }
}

impl<K, V, X: Expiry, M> Drop for Miss<K, V, X, M> {
    fn drop(&mut self) {
        self.land(None);
    }
}

impl<K: 'static, V: 'static, X: Expiry, M: 'static> handle::Cache for Cache<K, V, X, M> {
    type Key = K;

    fn clear(&self) {
        assert!(self.write(Store::clear).is_ok(), "{REENTERED}");
    }

    fn len(&self) -> usize {
        self.read(|store| store.table.live()).unwrap_or(0)
    }

    fn invalidate(&self, key: impl Hash, is_key: impl Fn(&K) -> bool) -> bool {
        let Ok(removed) = self.write(|store| store.invalidate(key, is_key)) else {
            panic!("{REENTERED}");
        };
        removed.flatten().is_some_and(|entry| entry.is_live())
    }

    fn stats(&self) -> Stats {
        self.read(Store::stats).unwrap_or_default()
    }
}
