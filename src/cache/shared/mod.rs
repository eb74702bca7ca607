//! The cache behind `#[shared_cached]`.

mod outcome;
mod shard;
mod slot;
mod store;
mod waits;

use core::hash::Hash;
use core::marker::PhantomData;
use std::sync::Arc;

use self::outcome::{Outcome, Waited};
pub use self::slot::Slot;
use self::store::{Claim, Store};
use super::cycle::OnCycle;
use super::handle::{self, Stats};
use super::key::Query;
use super::policy::Policy;
use super::run::{Entered, Run, poll_inside};
use super::table::Expiry;

/// A type that a shared cache can return.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be cached for all threads",
    label = "must be `Clone + Send + Sync`",
    note = "each caller gets a clone: derive `Clone`, or return the value in an `Arc`",
    note = "for an error that is not `Clone`, such as `io::Error`, return a `Maybe`",
    note = "`#[thread_local_cached]` needs neither `Send` nor `Sync`"
)]
pub trait Value: Clone + Send + Sync + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Clone + Send + Sync + 'static> Value for T {}

/// A key that threads can share.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the key of a cache for all threads",
    label = "must be `Send + Sync`",
    note = "`#[thread_local_cached]` needs neither `Send` nor `Sync`"
)]
pub trait SharedKey: Send + Sync {}

#[diagnostic::do_not_recommend]
impl<T: Send + Sync> SharedKey for T {}

/// The way to the cache of the instantiation that `M` marks.
pub struct Cache<K, V, X, M> {
    slot: &'static Slot,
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

struct Marked<K, V, X, M>(Store<K, V, X>, PhantomData<fn(M)>);

impl<K, V, X: Expiry, M: 'static> Cache<K, V, X, M> {
    /// `marker` is a closure written in the cached function, so each instantiation has its own type.
    #[inline]
    pub fn new(
        slot: &'static Slot,
        _marker: M,
        counts_hits: bool,
        policy: fn() -> Policy<V, X>,
    ) -> Self {
        Cache { slot, policy, counts_hits, types: PhantomData }
    }

    #[inline]
    fn store(self) -> &'static Store<K, V, X>
    where
        K: Eq + SharedKey + 'static,
        V: Value,
    {
        let policy = self.policy;
        &self.slot.get(move || Marked::<K, V, X, M>(Store::new(policy()), PhantomData)).0
    }
}

/// Returns the result of a call, or the miss that must compute it or wait for it.
#[inline(always)]
pub fn get<Q: Query<Key: SharedKey>, V: Value, X: Expiry, M: 'static>(
    cache: Cache<Q::Key, V, X, M>,
    query: Q,
) -> Result<V, Miss<Q::Key, V, X>> {
    let store = cache.store();
    let hash = store.hash(&query);
    let Some(value) = store.get(hash, &query) else {
        return Err(Miss { store, hash, key: query.into_key() });
    };
    if cache.counts_hits {
        store.count_hit(hash);
    }
    Ok(value)
}

/// A call that found no stored result.
pub struct Miss<K: 'static, V: 'static, X: 'static> {
    store: &'static Store<K, V, X>,
    hash: u64,
    key: K,
}

impl<K, V, X: Expiry> Miss<K, V, X> {
    /// Runs the body and stores its result, or blocks until another caller has.
    #[cold]
    #[inline(never)]
    pub fn run(self, on_cycle: OnCycle<V>, body: impl FnOnce() -> V) -> V {
        let mut leader = match self.take_turn(on_cycle) {
            Ok(value) => return value,
            Err(leader) => leader,
        };
        let entered = leader.run.as_ref().map(Run::enter);
        let value = body();
        leader.finish(&value, entered);
        value
    }

    /// Awaits the body and stores its result, or is pending until another caller has.
    pub async fn run_async<F: Future<Output = V>>(
        self,
        on_cycle: OnCycle<V>,
        body: impl FnOnce() -> F,
    ) -> V {
        let mut leader = match self.take_turn_async(on_cycle).await {
            Ok(value) => return value,
            Err(leader) => leader,
        };
        let value = poll_inside(leader.run.as_ref(), body).await;
        leader.finish(&value, leader.run.as_ref().map(Run::enter));
        value
    }

    // Apart from `run`, whose frame stays on the stack all through a recursion.
    #[inline(never)]
    fn take_turn(self, on_cycle: OnCycle<V>) -> Turn<K, V, X> {
        let call = Call { store: self.store, hash: self.hash, on_cycle };
        let mut step = call.claim(self.key);
        loop {
            match step {
                Step::Done(turn) => return turn,
                Step::Wait(key, outcome) => step = call.resume(key, outcome.wait()),
            }
        }
    }

    async fn take_turn_async(self, on_cycle: OnCycle<V>) -> Turn<K, V, X> {
        let call = Call { store: self.store, hash: self.hash, on_cycle };
        let mut step = call.claim(self.key);
        loop {
            match step {
                Step::Done(turn) => return turn,
                Step::Wait(key, outcome) => step = call.resume(key, outcome.wait_async().await),
            }
        }
    }
}

/// A call's result, or its duty to run the body.
type Turn<K, V, X> = Result<V, Leader<K, V, X>>;

enum Step<K: 'static, V: 'static, X: Expiry> {
    Done(Turn<K, V, X>),
    Wait(K, Arc<Outcome<V>>),
}

/// The steps that blocking and async calls have in common.
struct Call<K: 'static, V: 'static, X: 'static> {
    store: &'static Store<K, V, X>,
    hash: u64,
    on_cycle: OnCycle<V>,
}

impl<K, V, X: Expiry> Call<K, V, X> {
    fn claim(&self, key: K) -> Step<K, V, X> {
        match self.store.claim(self.hash, key) {
            Claim::Stored(value) => self.hit(value),
            Claim::Lead(run) => self.lead(Some(run)),
            Claim::Wait(key, outcome) => Step::Wait(key, outcome),
            Claim::Cycle => self.cycle(),
            Claim::Bypass => self.lead(None),
        }
    }

    fn resume(&self, key: K, waited: Waited<'_, V>) -> Step<K, V, X> {
        match waited {
            Waited::Finished(value) => self.hit((self.store.copy)(value)),
            Waited::Abandoned => self.claim(key),
            Waited::Cycle => self.cycle(),
        }
    }

    fn hit(&self, value: V) -> Step<K, V, X> {
        self.store.count_hit(self.hash);
        Step::Done(Ok(value))
    }

    fn lead(&self, run: Option<Run>) -> Step<K, V, X> {
        self.store.count_miss();
        Step::Done(Err(Leader { store: self.store, hash: self.hash, run }))
    }

    fn cycle(&self) -> Step<K, V, X> {
        let Some(failure) = (self.on_cycle)() else {
            return self.lead(None);
        };
        self.store.count_miss();
        Step::Done(Ok(failure))
    }
}

/// A call that runs the body. If it is dropped unfinished, a waiter takes over.
struct Leader<K: 'static, V: 'static, X: Expiry> {
    store: &'static Store<K, V, X>,
    hash: u64,
    /// Without one, the result is neither stored nor shared.
    run: Option<Run>,
}

impl<K, V, X: Expiry> Leader<K, V, X> {
    #[inline(never)]
    fn finish(&mut self, value: &V, entered: Option<Entered>) {
        // Still inside the run, since `cache_if` and `Clone` may call the function again.
        let result = entered.and_then(|_entered| self.store.policy.admit(value, self.store.copy));
        if let Some(run) = self.run.take() {
            self.store.land(self.hash, &run, Some(value), result);
        }
    }
}

impl<K, V, X: Expiry> Drop for Leader<K, V, X> {
    fn drop(&mut self) {
        if let Some(run) = self.run.take() {
            self.store.land(self.hash, &run, None, None);
        }
    }
}

impl<K: Eq + SharedKey + 'static, V: Value, X: Expiry, M: 'static> handle::Cache
    for Cache<K, V, X, M>
{
    type Key = K;

    fn clear(&self) {
        self.store().clear();
    }

    fn len(&self) -> usize {
        self.store().len()
    }

    fn invalidate(&self, key: impl Hash, is_key: impl Fn(&K) -> bool) -> bool {
        self.store().invalidate(key, is_key)
    }

    fn stats(&self) -> Stats {
        self.store().stats()
    }
}
