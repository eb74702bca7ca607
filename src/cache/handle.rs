//! What the `handle` option defines.

use core::borrow::Borrow;
use core::ffi::CStr;
use core::fmt;
use core::hash::Hash;
use core::marker::PhantomData;
use std::boxed::Box;
use std::ffi::{CString, OsStr, OsString};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::string::String;
use std::sync::Arc;
use std::vec::Vec;

use super::key::for_tuples;

/// The panic of a handle that is used while its cache is being read.
pub(super) const REENTERED: &str = "a cache cannot be changed from the `Hash` or `Eq` of a cached key, or the `Clone` of a cached value";

/// Controls the cache of one function.
///
/// The handle of a `#[thread_local_cached]` function acts on the calling thread's cache.
#[derive(Clone, Copy)]
pub struct Handle<C, S>(C, PhantomData<S>);

impl<C, S> Handle<C, S> {
    #[doc(hidden)]
    #[inline]
    pub fn __new(cache: C) -> Self {
        Handle(cache, PhantomData)
    }
}

impl<C: Cache, S> Handle<C, S> {
    /// Removes every result and frees the memory. Results being computed will not be stored.
    pub fn clear(&self) {
        self.0.clear();
    }

    /// Counts the results that would be served now. With a time limit, this visits each.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Tells whether no result would be served now.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Removes the result for `key`, and tells whether one was being served. A result being
    /// computed for that key will not be stored.
    ///
    /// The key is the argument, or the tuple of the arguments. A `&str` will do for a `String`, in
    /// a tuple too.
    pub fn invalidate<Q: Names<C::Key, S> + ?Sized>(&self, key: &Q) -> bool {
        self.0.invalidate(key, |stored| key.names(stored))
    }

    /// Counts the calls so far. [`clear`](Self::clear) does not reset the counts.
    pub fn stats(&self) -> Stats {
        self.0.stats()
    }
}

impl<C, S> fmt::Debug for Handle<C, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handle").finish_non_exhaustive()
    }
}

/// How the calls of a cached function went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Calls that got a stored result, or that of a run that they waited for.
    pub hits: u64,
    /// Calls that ran the body, or met a cycle.
    pub misses: u64,
}

/// The operations of [`Handle`], as each kind of cache does them.
pub trait Cache {
    /// The stored key.
    type Key;

    /// See [`Handle::clear`].
    fn clear(&self);
    /// See [`Handle::len`].
    fn len(&self) -> usize;
    /// See [`Handle::invalidate`].
    fn invalidate(&self, key: impl Hash, is_key: impl Fn(&Self::Key) -> bool) -> bool;
    /// See [`Handle::stats`].
    fn stats(&self) -> Stats;
}

/// Marks a key that is compared as one value.
#[derive(Clone, Copy)]
pub struct Whole;

/// Marks a tuple key, whose fields can each be given borrowed.
#[derive(Clone, Copy)]
pub struct Parts;

/// A value that stands for a key `K` of shape `S`, and hashes as it does.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not name a key of this cache",
    label = "expected a reference to `{K}`, or to its borrowed form"
)]
pub trait Names<K, S>: Hash {
    /// Tells whether this stands for `key`.
    fn names(&self, key: &K) -> bool;
}

#[diagnostic::do_not_recommend]
impl<K: Borrow<Q>, Q: Hash + Eq + ?Sized> Names<K, Whole> for Q {
    fn names(&self, key: &K) -> bool {
        self == key.borrow()
    }
}

/// A value that stands for one field of a tuple key. `Borrow` cannot say both that a `String`
/// stands for itself and that a `&str` does.
pub trait NamesPart<K>: Hash {
    /// Tells whether this stands for `part`.
    fn names_part(&self, part: &K) -> bool;
}

impl<K: Hash + Eq> NamesPart<K> for K {
    fn names_part(&self, part: &K) -> bool {
        self == part
    }
}

macro_rules! borrowed_parts {
    ($($(<$item:ident>)? for $borrowed:ty => $owned:ty;)*) => {$(
        impl<$($item: Hash + Eq)?> NamesPart<$owned> for &$borrowed {
            fn names_part(&self, part: &$owned) -> bool {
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

macro_rules! tuple_names {
    ($(($index:tt $part:ident $key:ident))*) => {
        #[diagnostic::do_not_recommend]
        impl<$($key, $part: NamesPart<$key>),*> Names<($($key,)*), Parts> for ($($part,)*) {
            fn names(&self, key: &($($key,)*)) -> bool {
                $(self.$index.names_part(&key.$index))&&*
            }
        }
    };
}
for_tuples!(tuple_names);
