//! `{}` and `{:#}`: the messages alone, verbatim.

use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::{self, Display};
use core::ptr;

use super::escape::shorten;
use crate::error::Error;
use crate::error::Trace;
use crate::lenient::Lenient;

/// The most characters of a shared message that later branches repeat. Without a limit, a small
/// error could print as the product of its branches and its text.
const MAX_REPEATED: usize = 200;

pub(super) fn write_outermost(trace: &Trace, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    messages(trace).next().map_or(Ok(()), |text| Lenient(text).fmt(f))
}

pub(super) fn write_all(trace: &Trace, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    for (index, text) in messages(trace).enumerate() {
        f.write_str(if index == 0 { "" } else { ": " })?;
        Lenient(text).fmt(f)?;
    }
    for (index, text) in outermost_of_each(trace.head().last().branches()).enumerate() {
        f.write_str(if index == 0 { ": " } else { "; " })?;
        f.write_str(&text)?;
    }
    Ok(())
}

/// Returns the messages up to the origin, outermost first.
pub(super) fn messages(trace: &Trace) -> impl Iterator<Item = &dyn Display> {
    trace.head().nodes().flat_map(|node| node.messages().texts)
}

/// Returns the outermost message of each branch, and visits a node that they share once.
pub(super) fn outermost_of_each(branches: &[Error]) -> impl Iterator<Item = String> {
    let mut first_branch_at = BTreeMap::new();
    let mut repeats: Vec<String> = Vec::new();
    branches.iter().enumerate().map(move |(index, branch)| {
        let text = branch.nodes().find_map(|node| {
            let first = *first_branch_at.entry(ptr::from_ref(node)).or_insert(index);
            match repeats.get(first) {
                Some(repeat) => Some(repeat.clone()),
                None => Some(Lenient(node.messages().texts.first()?).to_string()),
            }
        });
        let text = text.unwrap_or_default();
        let (start, ellipsis) = shorten(&text, MAX_REPEATED);
        repeats.push([start, ellipsis].concat());
        text
    })
}
