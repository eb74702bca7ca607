//! The iterator of a `for` loop whose items are results.

use std::any::type_name;

use super::claim::{path_of, recorded_path};
use super::journal::Journal;
use super::mixers;
use super::raw::is_err;
use super::site::{INDIRECT, STORED};
use super::source::{LOST, NONE, Source, now};
use super::type_names::is_result;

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
    Journal::own().map_or(NONE, |journal| path_of(journal, before, site, result))
}
