//! A cache as a value.

use core::borrow::Borrow;
use core::fmt;
use core::hash::{BuildHasher, Hash};
use core::marker::PhantomData;
use core::panic::Location;
use std::borrow::ToOwned;
use std::boxed::Box;

use super::builder::CacheBuilder;
use super::control::Control;
use super::failure::{Maybe, options_for_maybe};
use super::shared::{Miss, Store};
use super::stats::CacheStats;

/// Keeps a [`Maybe<T>`] for each key, and runs one body for concurrent calls with one key.
///
/// This is the cache of [`#[shared_cached]`](crate::shared_cached) as a value. It can take its
/// limits from a configuration file, belong to one client, and be fresh for each test. Dropping it
/// frees everything.
///
/// ```
/// use std::time::Duration;
///
/// use errframe::{Cache, Maybe, just};
///
/// struct Resolver {
///     ports: Cache<String, u16>,
/// }
///
/// impl Resolver {
///     fn new(capacity: usize) -> Self {
///         let retry = Duration::from_secs(5);
///         Resolver { ports: Cache::builder().capacity(capacity).error_ttl(retry).build() }
///     }
///
///     fn port(&self, text: &str) -> Maybe<u16> {
///         self.ports.get_or_run(text, || Ok(just!(text.parse(), "bad port {text:?}")))
///     }
/// }
///
/// let resolver = Resolver::new(100);
/// let first = resolver.port("http").unwrap_err();
/// assert!(resolver.port("http").unwrap_err().same_origin(&first)); // the body ran once
/// assert!(resolver.ports.invalidate("http"));
/// ```
///
/// Threads and tasks share it by reference or in an `Arc`. Each caller gets a clone of the result,
/// so put a large `T` in an `Arc` too. A hit takes a read lock on a part of the cache, and
/// allocates only if that clone does. No lock is held while a body runs, so a body may use this
/// cache or any other. [Waiting](crate::shared_cached#waiting) and
/// [cycles](crate::shared_cached#cycles) are as for the attribute.
///
/// # Panics
///
/// `insert`, `invalidate` and `clear` panic if they are called from the `Eq` of a key, the `Clone`
/// of a result or a `clock`, during a lookup in any `Cache` or shared cached function.
pub struct Cache<K, T>(pub(super) Store<K, Maybe<T>>);

impl<K: Hash + Eq + Clone, T: Clone> Cache<K, T> {
    /// Returns an empty cache that keeps up to 65,536 results: a success with no time limit, and
    /// a failure for 5 seconds. Room for them is allocated as needed.
    #[must_use]
    pub fn new() -> Self {
        Self::builder().build()
    }

    /// Returns a builder, for a cache with other options than those of [`new`](Self::new).
    pub fn builder() -> CacheBuilder<K, T> {
        CacheBuilder { options: options_for_maybe(), key: PhantomData }
    }

    /// Returns the stored result for `key`, or else runs `body` and stores what it returns.
    ///
    /// If another call is computing that key, this blocks and returns its result. If that wait
    /// could never end, as when a body asks for its own key, it fails with [`Cycle`](crate::ErrorKind::Cycle).
    /// The key is copied only on a miss, and a `&str` will do for a `String`.
    ///
    /// ```
    /// let lengths = errframe::Cache::new();
    /// assert_eq!(lengths.get_or_run("four", || Ok(4))?, 4);
    /// assert_eq!(lengths.get_or_run("four", || unreachable!())?, 4);
    /// # Ok::<(), errframe::Error>(())
    /// ```
    #[inline]
    #[track_caller]
    pub fn get_or_run<Q>(&self, key: &Q, body: impl FnOnce() -> Maybe<T>) -> Maybe<T>
    where
        K: Borrow<Q>,
        Q: Hash + Eq + ToOwned<Owned = K> + ?Sized,
    {
        let (hash, stored) = self.lookup(key);
        let caller = Location::caller();
        stored.unwrap_or_else(|| {
            let miss = Miss::new(&self.0, hash, key.to_owned(), Some(caller));
            miss.wait().unwrap_or_else(|run| run.call(body))
        })
    }

    /// Is [`get_or_run`](Self::get_or_run) for async code: it waits without blocking the thread, on
    /// any executor, and polls `body` only if this call has to compute the result.
    ///
    /// If the future is dropped while it runs `body`, one of the waiting calls runs its own.
    ///
    /// ```
    /// # futures::executor::block_on(async {
    /// let limits = errframe::Cache::new();
    /// let limit = |user| {
    ///     limits.get_or_await(user, async {
    ///         tokio::task::yield_now().await;
    ///         Ok(25)
    ///     })
    /// };
    /// let (first, second) = tokio::join!(limit("ada"), limit("ada"));
    /// assert_eq!((first?, second?, limits.stats().misses), (25, 25, 1));
    /// # Ok::<(), errframe::Error>(())
    /// # }).unwrap();
    /// ```
    // Not an `async fn`, which could not know its caller, and would have room for `body` twice.
    #[track_caller]
    pub fn get_or_await<Q>(
        &self,
        key: &Q,
        body: impl Future<Output = Maybe<T>>,
    ) -> impl Future<Output = Maybe<T>>
    where
        K: Borrow<Q>,
        Q: Hash + Eq + ToOwned<Owned = K> + ?Sized,
    {
        let caller = Location::caller();
        async move {
            let hash = match self.lookup(key) {
                (_, Some(result)) => return result,
                (hash, None) => hash,
            };
            let mut run = match Miss::new(&self.0, hash, key.to_owned(), Some(caller)).await {
                Ok(result) => return result,
                Err(run) => run,
            };
            // Pinning it here would also take room for a second copy.
            let mut body = Box::pin(body);
            run.drive(body.as_mut()).await
        }
    }

    /// Returns the result that is being served for `key`. It does not wait for a run under way.
    #[inline]
    pub fn get<Q>(&self, key: &Q) -> Option<Maybe<T>>
    where
        K: Borrow<Q>,
        Q: Hash + Eq + ?Sized,
    {
        let (_, stored) = self.lookup(key);
        if stored.is_none() {
            self.0.count_miss();
        }
        stored
    }

    /// Stores `result` in place of any other for `key`, under the cache's time limits. A failure
    /// replaces even a success that is kept for `stale_if_error`.
    ///
    /// It wins over a run under way, whose result goes to its callers but is not stored. If
    /// `cache_if` refuses `result`, or its time limit is zero, this is the same as
    /// [`invalidate`](Self::invalidate).
    ///
    /// ```
    /// let names = errframe::Cache::new();
    /// names.insert(7, Ok("ada"));
    /// assert_eq!(names.get(&7).transpose()?, Some("ada"));
    /// # Ok::<(), errframe::Error>(())
    /// ```
    pub fn insert(&self, key: K, result: Maybe<T>) {
        self.0.insert(key, result);
    }

    /// Removes the result for `key`, even one kept for `stale_if_error`, and tells whether it was
    /// being served. A result being computed for that key will not be stored.
    pub fn invalidate<Q>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
        Q: Hash + Eq + ?Sized,
    {
        self.0.invalidate(&|hasher| hasher.hash_one(key), &|stored| stored.borrow() == key)
    }

    #[inline(always)]
    fn lookup<Q>(&self, key: &Q) -> (u64, Option<Maybe<T>>)
    where
        K: Borrow<Q>,
        Q: Hash + Eq + ?Sized,
    {
        let hash = self.0.config.hash(key);
        (hash, self.0.get(hash, |stored| stored.borrow() == key, true))
    }
}

impl<K, T> Cache<K, T> {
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

    /// Counts the calls so far. [`clear`](Self::clear) does not reset the counts.
    pub fn stats(&self) -> CacheStats {
        self.0.stats()
    }
}

impl<K: Hash + Eq + Clone, T: Clone> Default for Cache<K, T> {
    fn default() -> Self {
        Self::new()
    }
}

/// Shows the length, the counts and the options, but no key or result.
impl<K, T> fmt::Debug for Cache<K, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut output = f.debug_struct("Cache");
        self.0
            .config
            .options
            .describe(output.field("len", &self.len()).field("stats", &self.stats()))
    }
}
