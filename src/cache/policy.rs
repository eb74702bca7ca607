//! The options of one cached function: what it keeps, and for how long.

use core::marker::PhantomData;
use core::time::Duration;

use super::table::{Deadline, Expiry, MAX_ENTRIES};

const DEFAULT_CAPACITY: usize = 65_536;

/// The options of a function that returns `V`, whose entries expire as `X` does.
pub struct Policy<V, X> {
    pub(super) capacity: usize,
    ttl: Option<Duration>,
    error_ttl: Option<Duration>,
    is_error: fn(&V) -> bool,
    cache_if: fn(&V) -> bool,
    expiry: PhantomData<X>,
}

impl<V, X> Clone for Policy<V, X> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<V, X> Copy for Policy<V, X> {}

impl<V, X: Expiry> Policy<V, X> {
    /// The policy of an attribute with no options.
    pub fn standard() -> Self {
        Policy {
            capacity: DEFAULT_CAPACITY,
            ttl: None,
            error_ttl: None,
            is_error: |_| false,
            cache_if: |_| true,
            expiry: PhantomData,
        }
    }

    /// The `capacity` option.
    pub fn capacity(self, capacity: usize) -> Self {
        Policy { capacity: capacity.min(MAX_ENTRIES), ..self }
    }

    /// The `unbounded` option.
    pub fn unbounded(self) -> Self {
        self.capacity(MAX_ENTRIES)
    }

    /// The `cache_if` option.
    pub fn cache_if(self, cache_if: fn(&V) -> bool) -> Self {
        Policy { cache_if, ..self }
    }

    /// Returns the copy of a fresh result to store, and its expiry, if it is to be kept.
    pub(super) fn admit(&self, value: &V, copy: fn(&V) -> V) -> Option<(V, X)> {
        if self.capacity == 0 || !(self.cache_if)(value) {
            return None;
        }
        let error_ttl = self.error_ttl.filter(|_| (self.is_error)(value));
        Some((copy(value), X::after(error_ttl.or(self.ttl))))
    }
}

impl<V> Policy<V, Deadline> {
    /// The `ttl` option.
    pub fn ttl(self, ttl: Duration) -> Self {
        Policy { ttl: Some(ttl), ..self }
    }

    /// The `error_ttl` option.
    pub fn error_ttl(self, ttl: Duration) -> Self
    where
        V: Fallible,
    {
        Policy { error_ttl: Some(ttl), is_error: V::is_error, ..self }
    }
}

/// A `Result`, under any name.
#[diagnostic::on_unimplemented(
    message = "`error_ttl` needs a function that returns a `Maybe` or a `Result`, not `{Self}`",
    label = "use `ttl` to limit every result"
)]
pub trait Fallible {
    /// Tells whether this is an `Err`.
    fn is_error(&self) -> bool;
}

#[diagnostic::do_not_recommend]
impl<T, E> Fallible for Result<T, E> {
    fn is_error(&self) -> bool {
        self.is_err()
    }
}
