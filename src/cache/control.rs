//! What a handle can do to either kind of store.

use foldhash::fast::RandomState;

use super::stats::CacheStats;

/// The panic of a cache that is changed while it is being read.
pub(super) const REENTERED: &str = "a cache cannot be changed during a lookup, from the `Hash` or `Eq` \
                                    of a key, the `Clone` of a result, or the `clock`";

/// The operations of a `CacheHandle`, which each kind of store has.
pub trait Control<K> {
    /// See `CacheHandle::clear`.
    fn clear(&self);
    /// See `CacheHandle::len`.
    fn len(&self) -> usize;
    /// See `CacheHandle::invalidate`.
    fn invalidate(&self, hash: &dyn Fn(&RandomState) -> u64, is_key: &dyn Fn(&K) -> bool) -> bool;
    /// See `CacheHandle::stats`.
    fn stats(&self) -> CacheStats;
}
