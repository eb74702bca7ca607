//! Looks up a stored key from a call's arguments without copying them.

use core::borrow::Borrow;
use core::hash::{Hash, Hasher};
use core::mem;
use std::borrow::ToOwned;
use std::vec::Vec;

use smallvec::SmallVec;

/// What a borrowed argument is stored as.
pub type OwnedForm<T> = <T as ToOwned>::Owned;

/// A type that can be stored as a key, or as part of one.
pub trait Key: Hash + Eq + Clone + 'static {}

impl<T: Hash + Eq + Clone + 'static> Key for T {}

/// A view of a call's arguments that hashes as its key does.
pub trait Query: Hash {
    /// The key that is stored.
    type Key: Key;

    /// Tells whether `key` is the key of these arguments.
    fn matches(&self, key: &Self::Key) -> bool;

    /// Makes the key, which only a miss needs.
    fn into_key(self) -> Self::Key;
}

/// Returns the query for one argument, or for the `key` option.
#[inline]
pub fn part<'a, T: KeyPart<'a, Q> + ?Sized, Q>(argument: &'a T) -> Q {
    argument.query()
}

/// A type whose owned form is a [`Key`], and whose query is `Q`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be part of a cache key",
    label = "must be `Hash + Eq + Clone`",
    note = "derive those traits, leave the argument out with `skip(…)`, or give a `key: Type = expr`"
)]
pub trait KeyPart<'a, Q> {
    /// Makes the query.
    fn query(&'a self) -> Q;
}

#[diagnostic::do_not_recommend]
impl<'a, T: Hash + Eq + ToOwned<Owned: Key> + ?Sized + 'a> KeyPart<'a, Borrowed<'a, T>> for T {
    #[inline]
    fn query(&'a self) -> Borrowed<'a, T> {
        Borrowed(self)
    }
}

/// Has no implementors. It is here for the error message; see below.
pub trait Decoy {}

// With two candidates, the compiler leaves `Q` unknown for a type that fits neither. It then
// reports that once, and not again at each use of the query.
#[diagnostic::do_not_recommend]
impl<T: Decoy + ?Sized> KeyPart<'_, ()> for T {
    fn query(&self) {}
}

/// The query for one value.
#[derive(Hash)]
pub struct Borrowed<'a, T: ?Sized>(&'a T);

impl<T: Hash + Eq + ToOwned<Owned: Key> + ?Sized> Query for Borrowed<'_, T> {
    type Key = T::Owned;

    #[inline]
    fn matches(&self, key: &T::Owned) -> bool {
        self.0 == key.borrow()
    }

    #[inline]
    fn into_key(self) -> T::Owned {
        self.0.to_owned()
    }
}

impl Query for () {
    type Key = ();

    #[inline]
    fn matches(&self, (): &()) -> bool {
        true
    }

    #[inline]
    fn into_key(self) {}
}

impl<Q: Query> Query for Option<Q> {
    type Key = Option<Q::Key>;

    #[inline]
    fn matches(&self, key: &Self::Key) -> bool {
        match (self, key) {
            (Some(query), Some(key)) => query.matches(key),
            (query, key) => query.is_none() && key.is_none(),
        }
    }

    #[inline]
    fn into_key(self) -> Self::Key {
        self.map(Q::into_key)
    }
}

/// The query for a sequence whose items borrow, such as a `&[&str]`. Its key is a `Vec`.
pub struct Each<'a, T, Q> {
    items: &'a [T],
    query: fn(&'a T) -> Q,
}

impl<'a, T, Q> Each<'a, T, Q> {
    /// `query` gives the query for one item.
    #[inline]
    pub fn new(items: &'a [T], query: fn(&'a T) -> Q) -> Self {
        Each { items, query }
    }
}

impl<T, Q: Query> Hash for Each<'_, T, Q> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let queries = self.items.iter().map(self.query);
        if mem::needs_drop::<Q::Key>() {
            self.items.len().hash(state);
            queries.for_each(|item| item.hash(state));
        } else {
            // A `Vec` of integers hashes them all in one write, which single writes do not equal.
            queries.map(Q::into_key).collect::<SmallVec<[_; 32]>>().hash(state);
        }
    }
}

impl<T, Q: Query> Query for Each<'_, T, Q> {
    type Key = Vec<Q::Key>;

    fn matches(&self, key: &Self::Key) -> bool {
        self.items.len() == key.len()
            && self.items.iter().map(self.query).zip(key).all(|(item, key)| item.matches(key))
    }

    fn into_key(self) -> Self::Key {
        self.items.iter().map(self.query).map(Q::into_key).collect()
    }
}

/// Calls `$each!` for tuples of 1 to 12 fields, the longest that the standard library can hash.
/// A field is given as its index and two names for type parameters.
macro_rules! for_tuples {
    ($each:ident) => {
        for_tuples!($each [] (0 A KA) (1 B KB) (2 C KC) (3 D KD) (4 E KE) (5 F KF) (6 G KG)
            (7 H KH) (8 I KI) (9 J KJ) (10 K KK) (11 L KL));
    };
    ($each:ident [$($done:tt)*] $next:tt $($rest:tt)*) => {
        $each!($($done)* $next);
        for_tuples!($each [$($done)* $next] $($rest)*);
    };
    ($each:ident [$($done:tt)*]) => {};
}
pub(super) use for_tuples;

macro_rules! tuple_query {
    ($(($index:tt $part:ident $key:ident))*) => {
        impl<$($part: Query),*> Query for ($($part,)*) {
            type Key = ($($part::Key,)*);

            #[inline]
            fn matches(&self, key: &Self::Key) -> bool {
                $(self.$index.matches(&key.$index))&&*
            }

            #[inline]
            fn into_key(self) -> Self::Key {
                ($(self.$index.into_key(),)*)
            }
        }
    };
}
for_tuples!(tuple_query);
