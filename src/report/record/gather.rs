//! Reads an error into the contents of a log record.
//!
//! The record of a branch is whole, even where other branches share its nodes. Reading every branch
//! could therefore take exponential time, so the reading has a budget. If the whole tree is over
//! that, the record lists the failures at its ends instead, each cut to a share of the room.

use alloc::collections::BTreeSet;
use alloc::string::ToString;
use alloc::vec::Vec;

use super::contents::{Contents, EscapedText, Field, Frame};
use super::cut::MIN_ROOM;
use crate::error::{Detail, Error, Node, Segment, Walk};
use crate::kind::ErrorKind;
use crate::lenient::Lenient;
use crate::report::condition;
use crate::report::fingerprint::Fingerprint;

/// The most bytes of a record.
const MAX_SIZE: usize = 64 << 10;

/// How deep branches nest. Serializers recurse, and readers of JSON refuse a deep document.
const MAX_DEPTH: usize = 16;

/// How many nodes and frames may be read again for the sake of branches that share them.
const SPARE_READS: usize = 1 << 19;

/// What the branches of a record may still use.
struct Budget {
    bytes: usize,
    /// Of nodes and frames.
    reads: usize,
}

pub(super) fn contents(error: &Error) -> Contents<'_> {
    let (mut record, reads) = read(error.head());
    if error.branches().is_empty() {
        record.cut_to(MAX_SIZE);
        return record;
    }
    // One branch costs at most `reads`, so this always allows the first and the last.
    let budget = |record: &Contents<'_>| Budget {
        bytes: MAX_SIZE.saturating_sub(record.own_size()),
        reads: 2 * reads + SPARE_READS,
    };
    let mut for_whole = budget(&record);
    if add_whole_branches(&mut record, error, &mut for_whole, 1).is_none() {
        record.cut_to(MAX_SIZE / 2);
        record.branches = end_failures(error, budget(&record));
        record.truncated = true;
    }
    record
}

/// Adds the branches of `error`, and theirs, or gives `None` if they do not all fit.
fn add_whole_branches<'a>(
    record: &mut Contents<'a>,
    error: &'a Error,
    budget: &mut Budget,
    depth: usize,
) -> Option<()> {
    for branch in error.branches() {
        if depth > MAX_DEPTH {
            return None;
        }
        let (mut inner, reads) = read(branch.head());
        budget.spend(&inner, reads)?;
        add_whole_branches(&mut inner, branch, budget, depth + 1)?;
        record.truncated |= inner.truncated;
        record.branches.push(inner);
    }
    Some(())
}

/// Returns the first and the last of the failures under a join, skipping any joins in between.
fn end_failures(error: &Error, mut budget: Budget) -> Vec<Contents<'_>> {
    let has_inner_join = Walk::new(error.head()).any(|segment| segment.depth > 1);
    // A branch that runs into an earlier one may lead to a join, if there is one.
    let is_end =
        |it: &Segment<'_>| it.branches().is_empty() && (it.origin().is_some() || !has_inner_join);
    let heads: Vec<&Node> = Walk::new(error.head()).filter(is_end).map(|it| it.head).collect();
    let share = (budget.bytes / heads.len()).max(2 * MIN_ROOM);

    let (mut first, mut last) = (Vec::new(), Vec::new());
    for turn in 0..heads.len() {
        let (side, index) = match turn % 2 {
            0 => (&mut first, turn / 2),
            _ => (&mut last, heads.len() - 1 - turn / 2),
        };
        let (mut branch, reads) = read(heads[index]);
        branch.cut_to(share);
        if budget.spend(&branch, reads).is_none() {
            break;
        }
        side.push(branch);
    }
    first.extend(last.into_iter().rev());
    first
}

impl Budget {
    fn spend(&mut self, record: &Contents<'_>, reads: usize) -> Option<()> {
        self.bytes = self.bytes.checked_sub(record.own_size())?;
        self.reads = self.reads.checked_sub(reads)?;
        Some(())
    }
}

/// Returns the record of one error without its branches, and how many nodes and frames it read.
fn read(head: &Node) -> (Contents<'_>, usize) {
    let Fingerprint { value: fingerprint, reads } = Fingerprint::of(head);
    let mut record = Contents {
        message: EscapedText::default(),
        causes: Vec::new(),
        kind: head.nodes().find_map(Node::kind).unwrap_or(ErrorKind::Other),
        fields: Vec::new(),
        help: Vec::new(),
        frames: Vec::with_capacity(head.nodes().map(Node::frame_count).sum()),
        branches: Vec::new(),
        fingerprint,
        cached: head.nodes().any(Node::is_cache_mark),
        truncated: false,
    };
    let mut has_message = false;
    let mut field_names = BTreeSet::new();
    for node in head.nodes() {
        let messages = node.messages();
        record.truncated |= messages.cut;
        for message in messages.texts {
            let mut text = Lenient(message).to_string();
            condition::remove(node, &mut text, 0);
            if has_message {
                record.causes.push(EscapedText::new(text));
            } else {
                (record.message, has_message) = (EscapedText::new(text), true);
            }
        }
        match node.detail() {
            Some(Detail::Field { name, value }) if field_names.insert(name) => {
                let (name, value) = (EscapedText::new(name), EscapedText::new(value));
                record.fields.push(Field { name, value });
            }
            Some(Detail::Help(help)) => record.help.push(EscapedText::new(help)),
            Some(Detail::Field { .. }) | None => {}
        }
        record.frames.extend(node.frames().map(|frame| Frame {
            function: frame.function().map(EscapedText::new),
            file: EscapedText::new(frame.file()),
            line: frame.line(),
            column: frame.column(),
        }));
    }
    (record, reads)
}
