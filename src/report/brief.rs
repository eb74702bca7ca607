//! `{}` and `{:#}`: the messages alone, verbatim.

use alloc::collections::BTreeMap;
use alloc::rc::Rc;
use alloc::string::ToString;
use alloc::vec::Vec;
use core::fmt::{self, Display};
use core::ptr;

use super::escape::shorten;
use crate::error::{Error, Trace};
use crate::lenient::Lenient;

/// The most characters of a shared message that a later branch repeats.
const MAX_REPEATED: usize = 200;

/// The bytes that repeated messages may fill in all, with `ROOM_PER_BRANCH` more for each branch.
/// A branch can be one byte of an encoded error, so it cannot be allowed a whole message.
const ROOM_FOR_REPEATS: usize = 8 << 10;
const ROOM_PER_BRANCH: usize = 8;

pub(super) fn write_outermost(trace: &Trace, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    messages(trace).next().map_or(Ok(()), |text| Lenient(text).fmt(f))
}

pub(super) fn write_all(trace: &Trace, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    for (index, text) in messages(trace).enumerate() {
        f.write_str(if index == 0 { "" } else { ": " })?;
        Lenient(text).fmt(f)?;
    }
    for (index, text) in outermost_of_each(trace.head().last().branches()).iter().enumerate() {
        f.write_str(if index == 0 { ": " } else { "; " })?;
        f.write_str(text)?;
    }
    Ok(())
}

/// Returns the messages up to the origin, outermost first.
pub(super) fn messages(trace: &Trace) -> impl Iterator<Item = &dyn Display> {
    trace.head().nodes().flat_map(|node| node.messages().texts)
}

/// Returns the outermost message of each branch, and visits a node that they share once.
///
/// When repeats of shared messages have filled their room, further ones are only counted, in a last
/// item.
pub(super) fn outermost_of_each(branches: &[Error]) -> Vec<Rc<str>> {
    let mut texts = Vec::new();
    // For each node that was visited, the index in `repeats` of the message that it leads to.
    let mut repeat_of = BTreeMap::new();
    let mut repeats: Vec<Repeat> = Vec::new();
    let mut room = ROOM_FOR_REPEATS + ROOM_PER_BRANCH * branches.len();
    let mut left_out = 0;
    for branch in branches {
        for node in branch.nodes() {
            let index = *repeat_of.entry(ptr::from_ref(node)).or_insert(repeats.len());
            if let Some(repeat) = repeats.get(index) {
                // The nodes just visited lead to this message too.
                for visited in branch.nodes().take_while(|visited| !ptr::eq(*visited, node)) {
                    repeat_of.insert(ptr::from_ref(visited), index);
                }
                if repeat.size <= room {
                    room -= repeat.size;
                    texts.push(repeat.text.clone());
                } else {
                    left_out += 1;
                }
                break;
            }
            if let Some(message) = node.messages().texts.first() {
                let text = Rc::from(Lenient(message).to_string());
                repeats.push(Repeat::of(&text));
                texts.push(text);
                break;
            }
        }
    }
    if left_out > 0 {
        texts.push(alloc::format!("and {left_out} more like these").into());
    }
    texts
}

/// A message as a later branch gives it.
struct Repeat {
    text: Rc<str>,
    /// The room that it takes, which is most where `{:#?}` escapes it and gives it a line.
    size: usize,
}

impl Repeat {
    fn of(message: &str) -> Self {
        let (start, ellipsis) = shorten(message, MAX_REPEATED);
        let size = start.escape_debug().map(char::len_utf8).sum::<usize>().max(ROOM_PER_BRANCH);
        Self { text: [start, ellipsis].concat().into(), size }
    }
}
