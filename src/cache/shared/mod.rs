//! The cache behind `Cache` and `#[shared_cached]`, which keeps the same `Store` in a `static`.

mod handoff;
mod lock;
mod miss;
mod store;
mod waits;
mod watchdog;

use core::any::Any;
use core::marker::PhantomData;

pub(super) use self::miss::Miss;
pub(super) use self::store::Store;
use super::handle::Visitor;
use super::key::{Key, Query};
use super::options::Options;
use super::slot::{Locator, Marked, Slot};
use crate::raw::Tagged;

/// A type that a shared cache can return.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be cached for all threads",
    label = "must be `Clone + Send + Sync`",
    note = "each caller gets a clone: derive `Clone`, or return the value in an `Arc`",
    note = "for an error that is not `Clone`, such as `io::Error`, return a `Maybe`",
    note = "`#[thread_local_cached]` needs neither `Send` nor `Sync`"
)]
pub trait SharedValue: Clone + Send + Sync + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Clone + Send + Sync + 'static> SharedValue for T {}

/// A key that threads can share.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the key of a cache for all threads",
    label = "must be `Send + Sync`",
    note = "`#[thread_local_cached]` needs neither `Send` nor `Sync`"
)]
pub trait SharedKey: Send + Sync {}

#[diagnostic::do_not_recommend]
impl<T: Send + Sync> SharedKey for T {}

/// The type of a cached function's `static`.
pub type Static = Slot<dyn Any + Send + Sync>;

/// Returns the result of a call, or the miss that must compute it or wait for it.
#[inline(always)]
pub fn get<Q: Query<Key: SharedKey>, V: SharedValue, M: 'static>(
    cache: Locator<Static, Q::Key, V, M>,
    query: Q,
) -> Result<V, Miss<'static, Q::Key, V>> {
    let Locator { slot, options, counts_hits, .. } = cache;
    let Marked(store, _) = slot.get().unwrap_or_else(|| create::<Q::Key, V, M>(slot, options));
    let hash = store.config.hash(&query);
    match store.get(hash, |key| query.matches(key), counts_hits) {
        Some(value) => Ok(value),
        None => Err(Miss::new(store, hash, query.into_key(), None)),
    }
}

#[cold]
#[inline(never)]
fn create<K: Key + SharedKey, V: SharedValue, M: 'static>(
    slot: &Static,
    options: fn() -> Options<V>,
) -> &Marked<Store<K, V>, M> {
    slot.insert(Tagged::shared(Marked::<_, M>(Store::<K, V>::new(options()), PhantomData)))
}

/// Calls `visitor` with a function's store, if it has one.
pub fn visit<K: 'static, V: 'static, M: 'static>(
    cache: Locator<Static, K, V, M>,
    visitor: Visitor<'_, K>,
) {
    if let Some(Marked(store, _)) = cache.slot.get::<Marked<Store<K, V>, M>>() {
        visitor(store);
    }
}
