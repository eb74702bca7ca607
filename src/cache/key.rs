//! Looks up a stored key from a call's arguments without copying them.

use core::borrow::Borrow;
use core::hash::Hash;
use std::borrow::ToOwned;

/// What a borrowed argument is stored as.
pub type Owned<T> = <T as ToOwned>::Owned;

/// A type that can be stored as a key, or as part of one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be part of a cache key",
    label = "must be `Hash + Eq + Clone`",
    note = "derive those traits, leave the argument out with `skip(…)`, or give a `key: Type = expr`"
)]
pub trait Key: Hash + Eq + Clone + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Hash + Eq + Clone + 'static> Key for T {}

/// A type whose owned form is a [`Key`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be part of a cache key",
    label = "must be `Hash + Eq + Clone`",
    note = "derive those traits, leave the argument out with `skip(…)`, or give a `key: Type = expr`"
)]
pub trait BorrowedKey: Hash + Eq {
    /// The owned form.
    type Key: Key + Borrow<Self>;

    /// Makes the owned form.
    fn to_key(&self) -> Self::Key;
}

#[diagnostic::do_not_recommend]
impl<T: Hash + Eq + ToOwned<Owned: Key> + ?Sized> BorrowedKey for T {
    type Key = T::Owned;

    fn to_key(&self) -> T::Owned {
        self.to_owned()
    }
}

/// A view of a call's arguments that hashes as its key does.
pub trait Query: Hash {
    /// The key that is stored.
    type Key: Key;

    /// Tells whether `key` is the key of these arguments.
    fn matches(&self, key: &Self::Key) -> bool;

    /// Makes the key, which only a miss needs.
    fn into_key(self) -> Self::Key;
}

/// The query for an argument that is passed by value.
#[inline]
pub fn by_value<T: Key>(argument: &T) -> impl Query<Key = T> {
    Borrowed(argument)
}

/// The query for an argument that is passed by reference.
#[inline]
pub fn by_ref<T: BorrowedKey + ?Sized>(argument: &T) -> impl Query<Key = T::Key> {
    Borrowed(argument)
}

/// The query for the `key` option.
#[inline]
pub fn custom<T: Key>(key: T) -> impl Query<Key = T> {
    Custom(key)
}

#[derive(Hash)]
struct Borrowed<'a, T: ?Sized>(&'a T);

impl<T: BorrowedKey + ?Sized> Query for Borrowed<'_, T> {
    type Key = T::Key;

    #[inline]
    fn matches(&self, key: &T::Key) -> bool {
        self.0 == key.borrow()
    }

    #[inline]
    fn into_key(self) -> T::Key {
        self.0.to_key()
    }
}

#[derive(Hash)]
struct Custom<T>(T);

impl<T: Key> Query for Custom<T> {
    type Key = T;

    #[inline]
    fn matches(&self, key: &T) -> bool {
        self.0 == *key
    }

    #[inline]
    fn into_key(self) -> T {
        self.0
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

/// Calls `$each!` for tuples of 2 to 12 fields, the longest that the standard library can hash.
/// A field is given as its index and two names for type parameters.
macro_rules! for_tuples {
    ($each:ident) => {
        for_tuples!($each [(0 A KA)] (1 B KB) (2 C KC) (3 D KD) (4 E KE) (5 F KF) (6 G KG)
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
