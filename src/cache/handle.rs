//! What the `handle` option defines.

use core::borrow::Borrow;
use core::ffi::CStr;
use core::fmt;
use core::hash::{BuildHasher, Hash};
use std::boxed::Box;
use std::ffi::{CString, OsStr, OsString};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::string::String;
use std::sync::Arc;
use std::vec::Vec;

use super::control::Control;
use super::key::for_tuples;
use super::stats::CacheStats;

/// Controls the cache of a function that has the `handle` option.
///
/// ```
/// use errframe::{CacheHandle, shared_cached};
///
/// #[shared_cached(handle = lengths)]
/// fn length(text: &str) -> usize {
///     text.len()
/// }
///
/// let handle: CacheHandle<String> = lengths();
/// assert_eq!((length("four"), handle.len()), (4, 1));
/// assert!(handle.invalidate("four"));
/// ```
///
/// `K` is the key as it is stored. A function with several arguments in its key has a handle such
/// as `CacheHandle<(String, u32), true>`. The handle of a
/// [`#[thread_local_cached]`](crate::thread_local_cached) function acts on the cache of whichever
/// thread uses it.
pub struct CacheHandle<K, const IS_TUPLE: bool = false>(fn(Visitor<'_, K>));

/// Is called with a function's store, unless the function has not been called yet.
pub type Visitor<'a, K> = &'a mut dyn FnMut(&dyn Control<K>);

impl<K, const IS_TUPLE: bool> CacheHandle<K, IS_TUPLE> {
    #[doc(hidden)]
    pub fn __new(visit_store: fn(Visitor<'_, K>)) -> Self {
        CacheHandle(visit_store)
    }

    /// Removes every result and frees the memory. Results being computed will not be stored.
    pub fn clear(&self) {
        self.with_store(|store| store.clear());
    }

    /// Counts the results that would be served now. With a time limit, this visits each.
    pub fn len(&self) -> usize {
        self.with_store(|store| store.len())
    }

    /// Tells whether no result would be served now.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Removes the result for `key`, even one kept for `stale_if_error`, and tells whether it was
    /// being served. A result being computed for that key will not be stored.
    ///
    /// The key is the argument, or the tuple of the arguments. A `&str` will do for a `String`, in
    /// a tuple too.
    pub fn invalidate<Q: MatchesKey<K, IS_TUPLE> + ?Sized>(&self, key: &Q) -> bool {
        self.with_store(|store| {
            store.invalidate(&|hasher| hasher.hash_one(key), &|stored| key.matches_key(stored))
        })
    }

    /// Counts the calls so far. [`clear`](Self::clear) does not reset the counts.
    pub fn stats(&self) -> CacheStats {
        self.with_store(|store| store.stats())
    }

    fn with_store<R: Default>(&self, f: impl Fn(&dyn Control<K>) -> R) -> R {
        let mut result = R::default();
        (self.0)(&mut |store| result = f(store));
        result
    }
}

impl<K, const IS_TUPLE: bool> Clone for CacheHandle<K, IS_TUPLE> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K, const IS_TUPLE: bool> Copy for CacheHandle<K, IS_TUPLE> {}

impl<K, const IS_TUPLE: bool> fmt::Debug for CacheHandle<K, IS_TUPLE> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handle").finish_non_exhaustive()
    }
}

/// A value that stands for a key `K`, and hashes as it does. If `IS_TUPLE`, each field of the key
/// can be given in its borrowed form.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not name a key of this cache",
    label = "expected a reference to `{K}`, or to its borrowed form"
)]
pub trait MatchesKey<K, const IS_TUPLE: bool>: Hash {
    /// Tells whether this stands for `key`.
    fn matches_key(&self, key: &K) -> bool;
}

#[diagnostic::do_not_recommend]
impl<K: Borrow<Q>, Q: Hash + Eq + ?Sized> MatchesKey<K, false> for Q {
    fn matches_key(&self, key: &K) -> bool {
        self == key.borrow()
    }
}

/// A value that stands for one field of a tuple key. `Borrow` cannot say both that a `String`
/// stands for itself and that a `&str` does.
pub trait MatchesPart<K>: Hash {
    /// Tells whether this stands for `part`.
    fn matches_part(&self, part: &K) -> bool;
}

impl<K: Hash + Eq> MatchesPart<K> for K {
    fn matches_part(&self, part: &K) -> bool {
        self == part
    }
}

macro_rules! borrowed_parts {
    ($($(<$item:ident>)? for $borrowed:ty => $owned:ty;)*) => {$(
        impl<$($item: Hash + Eq)?> MatchesPart<$owned> for &$borrowed {
            fn matches_part(&self, part: &$owned) -> bool {
                **self == **part
            }
        }
    )*};
}
borrowed_parts! {
    for str => String;
    for str => Box<str>;
    for str => Rc<str>;
    for str => Arc<str>;
    for Path => PathBuf;
    for OsStr => OsString;
    for CStr => CString;
    <T> for [T] => Vec<T>;
}

macro_rules! match_tuples {
    ($(($index:tt $part:ident $key:ident))*) => {
        #[diagnostic::do_not_recommend]
        impl<$($key, $part: MatchesPart<$key>),*> MatchesKey<($($key,)*), true> for ($($part,)*) {
            fn matches_key(&self, key: &($($key,)*)) -> bool {
                $(self.$index.matches_part(&key.$index))&&*
            }
        }
    };
}
for_tuples!(match_tuples);
