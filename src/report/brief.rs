//! `{}` and `{:#}`: the messages alone, verbatim.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Display};
use core::mem;

use super::escape::shorten;
use crate::error::{Error, Node, NodeNumbers, Trace, outermost_in_each};
use crate::lenient::Lenient;

/// The most characters of a shared message that a later branch repeats.
const MAX_REPEATED: usize = 200;

/// The bytes that repeated messages may fill in all, with `ROOM_PER_BRANCH` more for each branch.
/// A branch can be one byte of an encoded error, so it cannot be allowed a whole message.
const ROOM_FOR_REPEATS: usize = 8 << 10;
const ROOM_PER_BRANCH: usize = 8;

pub(super) fn write_outermost(trace: &Trace, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    trace.head().nodes().find_map(first_message).map_or(Ok(()), |text| Lenient(text).fmt(f))
}

#[inline(never)]
fn first_message(node: &Node) -> Option<&dyn Display> {
    Some(*node.messages().texts.first()?)
}

pub(super) fn write_all(trace: &Trace, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    for (index, text) in trace.head().nodes().flat_map(|node| node.messages().texts).enumerate() {
        f.write_str(if index == 0 { "" } else { ": " })?;
        Lenient(text).fmt(f)?;
    }
    let mut separator = ": ";
    for_each_branch(trace.head().last().branches(), &mut |message| {
        f.write_str(mem::replace(&mut separator, "; "))?;
        f.write_str(message)
    })
}

/// Formats a user's value, whose `Display` may fail.
#[inline(never)]
pub(super) fn text_of(value: &dyn Display) -> String {
    alloc::format!("{}", Lenient(value))
}

/// Gives `write` the outermost message of each branch, and formats one that they share once.
///
/// When repeats of shared messages have filled their room, further ones are only counted, in a last
/// item.
pub(super) fn for_each_branch(
    branches: &[Error],
    write: &mut dyn FnMut(&str) -> fmt::Result,
) -> fmt::Result {
    let mut index_of = NodeNumbers::default();
    let mut repeats: Vec<String> = Vec::new();
    let mut room = ROOM_FOR_REPEATS + ROOM_PER_BRANCH * branches.len();
    let mut left_out = 0_usize;
    for node in outermost_in_each(branches, |node| first_message(node).is_some()) {
        let Some(node) = node else { continue };
        let index = index_of.get_or_insert(node, repeats.len());
        if let Some(repeat) = repeats.get(index) {
            match room.checked_sub(room_for(repeat)) {
                Some(rest) => {
                    room = rest;
                    write(repeat)?;
                }
                None => left_out += 1,
            }
        } else {
            let message = first_message(node).map(text_of).unwrap_or_default();
            write(&message)?;
            let (start, ellipsis) = shorten(&message, MAX_REPEATED);
            repeats.push(text_of(&format_args!("{start}{ellipsis}")));
        }
    }
    if left_out > 0 {
        write(&text_of(&format_args!("and {left_out} more like these")))
    } else {
        Ok(())
    }
}

/// Returns the most bytes that a repeat fills, which is where `{:#?}` escapes it and gives it a line.
#[inline(never)]
fn room_for(repeat: &str) -> usize {
    const LONGEST_ESCAPE: usize = r"\u{10ffff}".len();
    let width = |character| if matches!(character, ' '..='~') { 1 } else { LONGEST_ESCAPE };
    repeat.chars().map(width).sum::<usize>().max(ROOM_PER_BRANCH)
}
