//! The standard iterators that can drop one failure and give another in a single step.
//!
//! `rows.filter(Result::is_ok).chain(stored)` is one. To its reader it looks like `rows`, since the last
//! function that failed is the `next` of that. A `Box<dyn Iterator>` hides its type from the reader too, so
//! each is noted where it is made.

use std::any::type_name;
use std::marker::PhantomData;
use std::ops::Deref;

use super::function::Function;
use super::name_set::NameSet;
use super::type_names::is_result;

/// The names of the types that the process has made. Once it is full, no iterator is trusted.
static MIXERS: NameSet<128> = NameSet::new();

/// The type of what a call such as `chain` or `flatten` gave. If that is no iterator, method lookup
/// goes on to [`NoIterator`].
pub struct Made<T>(PhantomData<T>);

/// See [`Made`].
pub struct NoIterator;

/// Returns the type of `_value`.
#[inline(always)]
pub fn made<T>(_value: &T) -> Made<T> {
    Made(PhantomData)
}

impl<T: Iterator> Made<T> {
    /// Notes the iterator, if its items are results.
    #[inline(always)]
    pub fn note(&self) {
        if is_result::<T::Item>() {
            note(type_name::<T>());
        }
    }
}

impl<T> Deref for Made<T> {
    type Target = NoIterator;

    #[inline(always)]
    fn deref(&self) -> &NoIterator {
        &NoIterator
    }
}

impl NoIterator {
    /// Does nothing.
    #[inline(always)]
    pub fn note(&self) {}
}

/// Notes the iterator of this name.
#[inline(never)]
pub(super) extern "C" fn note(name: &'static str) {
    MIXERS.add(name);
}

/// Tells whether a failure of `function`, which makes items, may have been swapped for another.
#[inline]
pub(super) fn may_swap(function: &Function) -> bool {
    !MIXERS.is_empty() && is_in_mixer(function)
}

#[cold]
#[inline(never)]
fn is_in_mixer(function: &Function) -> bool {
    MIXERS.is_full()
        || MIXERS.iter().any(|mixer| hides_type(mixer) || can_drop(mixer) && holds(mixer, function))
}

/// Tells whether the iterator of this name has its items from `function`, with no mixer between.
pub(super) fn is_unmixed(iterator: &str, function: &Function) -> bool {
    !MIXERS.is_empty()
        && !MIXERS.is_full()
        && holds(iterator, function)
        && !hides_type(iterator)
        && !MIXERS.iter().any(|mixer| iterator.contains(mixer))
}

/// Any trait of a program's own may extend `Iterator`.
pub(super) fn hides_type(iterator: &str) -> bool {
    let is_other = |it: &str| it.starts_with("std::") || it.starts_with("core::error::");
    iterator.contains("fn(") || !iterator.split("dyn ").skip(1).all(is_other)
}

/// An iterator's name has the type whose `next` it calls, or the function that wrote its closure.
pub(super) fn holds(iterator: &str, function: &Function) -> bool {
    match (function.iterator)().split('<').next().unwrap_or_default() {
        "" => {
            let own_name = function.table.split('\n').nth(1).and_then(|it| it.rsplit(':').next());
            let mut words = iterator.split(|it: char| !it.is_alphanumeric() && it != '_');
            words.any(|word| Some(word) == own_name)
        }
        own_type => iterator.contains(own_type),
    }
}

/// A chain of iterators with no other adaptor in it gives every item.
fn can_drop(mixer: &str) -> bool {
    mixer.matches("core::iter::").count()
        > mixer.matches("core::iter::adapters::chain::").count()
            + mixer.matches("core::iter::sources::once::").count()
}
