//! The items of an iterator, where they are results: in a `for` loop, and in the closure of an adaptor.

use std::any::type_name;

use super::claim::{path_of, recorded_path};
use super::journal::Journal;
use super::mixers;
use super::raw::is_err;
use super::returned;
use super::site::{self, CLOSURE, INDIRECT, NEXT, NOBODY, STORED, UNMIXED};
use super::source::{LOST, NONE, Source, now};
use super::type_names::is_result;
use super::upstream::Upstream;

/// Gives each item with its source.
pub struct Each<I> {
    items: I,
    site: u64,
}

/// Wraps what a `for` loop iterates over.
#[inline]
pub fn each<I: IntoIterator>(items: I, site: u64) -> Each<I::IntoIter> {
    Each { items: items.into_iter(), site }
}

impl<I: Iterator> Iterator for Each<I> {
    type Item = (I::Item, Source);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let before = now();
        if is_result::<I::Item>() {
            returned::expect_item();
        }
        let item = self.items.next()?;
        let source = if is_err(&item) {
            source_of(before, self.site, type_name::<I>(), Some(type_name::<I::Item>()))
        } else if is_result::<I::Item>() {
            NONE
        } else {
            // It may be a result with its index.
            if before.has_records() || makes_errors(type_name::<I>()) {
                source_of(before, self.site, type_name::<I>(), None)
            } else {
                LOST
            }
        };
        Some((item, source))
    }
}

/// Tells whether the iterator of this name reads from the system, and so holds no earlier failures.
#[inline]
fn makes_errors(iterator: &str) -> bool {
    let inner =
        iterator.strip_prefix("core::iter::adapters::enumerate::Enumerate<").unwrap_or(iterator);
    inner.starts_with("std::io::")
        || inner.starts_with("std::fs::")
        || inner.starts_with("std::net::")
        || inner.starts_with("std::os::")
}

#[inline(never)]
extern "C" fn source_of(
    before: Source,
    site: u64,
    iterator: &'static str,
    failed: Option<&'static str>,
) -> Source {
    let Some(result) = failed else {
        let otherwise = if makes_errors(iterator) { NONE } else { LOST };
        return recorded_path(before, site | INDIRECT, "").unwrap_or(otherwise);
    };
    let site = if makes_errors(iterator) { site } else { site | STORED };
    // Untraced code may have made it, and so not have noted it.
    if ["::Chain<", "::Flatten<", "::FlatMap<"].iter().any(|it| iterator.contains(it)) {
        mixers::note(iterator);
    }
    let is_unmixed = returned::fresh().is_some_and(|it| mixers::is_unmixed(iterator, it.function));
    let site = if is_unmixed { site | UNMIXED } else { site };
    Journal::own().map_or(NONE, |journal| path_of(journal, before, site, result))
}

/// Lives while the closure of an adaptor such as `map` has an item.
pub struct Item {
    /// Where the item's path is, if it is a failure.
    pub source: Source,
    is_result: bool,
    /// The closure runs only when the adaptor is read.
    is_lazy: bool,
}

/// Begins such a closure. `site` says which function makes the items. Where that is any `next`, a lazy
/// closure needs its `upstream` to tell which.
#[inline]
pub fn item<T>(item: &T, site: u64, is_lazy: bool, upstream: Option<&Upstream>) -> Item {
    let is_result = is_result::<T>();
    let source = if is_err(item) {
        source_of_item(site, type_name::<T>(), upstream)
    } else if is_result {
        NONE
    } else {
        LOST
    };
    Item { source, is_result, is_lazy }
}

/// The closure cannot note the height before the call that made its item, so it takes only a fresh record.
#[inline(never)]
extern "C" fn source_of_item(
    site: u64,
    result: &'static str,
    upstream: Option<&Upstream>,
) -> Source {
    let (before, site) = match (returned::fresh(), upstream) {
        (None, _) => (LOST, site),
        (Some(record), Some(upstream)) if !upstream.holds(record.function) => {
            // Under a `dyn` the record is likely to be the item's, so it serves as the guess.
            (if upstream.is_hidden() { Source::top() } else { LOST }, site::calling(NOBODY, 0))
        }
        _ => (Source::top(), site),
    };
    Journal::own().map_or(LOST, |journal| path_of(journal, before, site | STORED, result))
}

impl Drop for Item {
    /// What the closure has handled is not its next item. A lazy one's own failure may be the next closure's.
    #[inline]
    fn drop(&mut self) {
        if self.is_result
            && returned::fresh().is_some_and(|it| !self.is_lazy || it.function.key != CLOSURE)
        {
            returned::expect_item();
        }
    }
}

/// Begins a closure that gives its item in an `Option`, where a failure that leaves cannot always be seen.
#[inline]
pub fn replace_item() {
    if returned::height() != 0 {
        [NEXT, CLOSURE].into_iter().for_each(returned::pass_over);
    }
}
