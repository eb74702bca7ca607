//! Reads an error into the facts of a log record.
//!
//! The record of a branch is whole, even where other branches share its nodes. Reading every branch
//! could therefore take exponential time, so the reading stops at limits that lie well beyond what
//! a record can show.

use alloc::collections::BTreeSet;
use alloc::string::ToString;
use alloc::vec::Vec;
use core::fmt::Display;

use super::facts::{EscapedText, Facts, Field, Frame};
use super::fit::{MAX_SIZE, Shrink, ends_first};
use crate::error::{Detail, Error, Node};
use crate::kind::ErrorKind;
use crate::lenient::Lenient;
use crate::report::condition;
use crate::report::fingerprint::Fingerprint;
use crate::report::walk::{Segment, Walk};

/// How deep branches nest. Serializers recurse, and readers of JSON refuse a deep document.
const MAX_DEPTH: usize = 16;

/// The most bytes of facts that are held before they are cut to fit.
const MAX_GATHERED: usize = 16 * MAX_SIZE;

/// How many nodes and frames may be read again for the sake of nested joins.
const SPARE_WORK: usize = 1 << 19;

pub(super) fn facts(error: &Error) -> Facts<'_> {
    let (mut facts, rest) = read(error.head());
    if !rest.branches.is_empty() {
        // One branch costs at most `rest.work`, so this always allows the first and the last.
        let max_work = 2 * (rest.work + SPARE_WORK);
        Gatherer { work: rest.work, max_work, size: 0 }.add_branches(&mut facts, rest, 1);
        facts.fit(MAX_SIZE);
    }
    facts
}

/// What is left to do after `read`.
#[derive(Clone, Copy)]
struct Unread<'a> {
    head: &'a Node,
    branches: &'a [Error],
    /// How many nodes and frames `read` went through.
    work: usize,
}

/// Returns the facts of one error, cut to fit and without its branches.
fn read(head: &Node) -> (Facts<'_>, Unread<'_>) {
    let Fingerprint { value: fingerprint, work } = Fingerprint::of(head);
    let segment = Segment::whole(head);
    let mut facts = Facts {
        message: EscapedText::default(),
        causes: Vec::new(),
        kind: segment.nodes().find_map(Node::kind).unwrap_or(ErrorKind::Other),
        fields: Vec::new(),
        help: Vec::new(),
        frames: Vec::with_capacity(segment.nodes().map(Node::frame_count).sum()),
        branches: Vec::new(),
        fingerprint,
        truncated: false,
    };
    let mut has_message = false;
    let mut field_names = BTreeSet::new();
    for node in segment.nodes() {
        let messages = node.messages();
        facts.truncated |= messages.cut;
        for text in messages.texts.into_iter().map(message_text) {
            if has_message {
                facts.causes.push(text);
            } else {
                (facts.message, has_message) = (text, true);
            }
        }
        match node.detail() {
            Some(Detail::Field { name, value }) if field_names.insert(name) => {
                facts
                    .fields
                    .push(Field { name: EscapedText::new(name), value: EscapedText::new(value) });
            }
            Some(Detail::Help(help)) => facts.help.push(EscapedText::new(help)),
            Some(Detail::Field { .. }) | None => {}
        }
        facts.frames.extend(node.frames().map(|frame| Frame {
            function: frame.function().map(EscapedText::new),
            file: EscapedText::new(frame.file()),
            line: frame.line(),
            column: frame.column(),
        }));
    }
    facts.fit(MAX_SIZE);
    (facts, Unread { head, branches: segment.branches(), work })
}

fn message_text<'a>(message: &dyn Display) -> EscapedText<'a> {
    let mut text = Lenient(message).to_string();
    condition::remove(&mut text, 0);
    EscapedText::new(text)
}

struct Gatherer {
    /// The work of every `read` so far.
    work: usize,
    max_work: usize,
    /// The size of the branches so far.
    size: usize,
}

impl Gatherer {
    /// Reads the branches of a join, and then theirs. It recurses at most `MAX_DEPTH` deep.
    fn add_branches<'a>(&mut self, facts: &mut Facts<'a>, join: Unread<'a>, depth: usize) {
        let must_flatten = depth == MAX_DEPTH || self.work + join.work > SPARE_WORK;
        let heads: Vec<&Node> = if must_flatten && has_inner_join(join.head) {
            facts.truncated = true;
            let is_leaf = |it: &Segment<'_>| it.origin().is_some() && it.branches().is_empty();
            Walk::new(join.head).filter(is_leaf).map(|leaf| leaf.head).collect()
        } else {
            join.branches.iter().map(Error::head).collect()
        };

        let mut branches = Vec::new();
        let mut least_size = 0;
        for index in ends_first(heads.len()) {
            if least_size > MAX_SIZE || self.size > MAX_GATHERED || self.work > self.max_work {
                facts.truncated = true;
                break;
            }
            let (branch, rest) = read(heads[index]);
            least_size += branch.size().min(Facts::USEFUL_SIZE);
            self.size += branch.size();
            self.work += rest.work;
            branches.push((index, branch, rest));
        }
        for (_, branch, rest) in &mut branches {
            if !rest.branches.is_empty() {
                self.add_branches(branch, *rest, depth + 1);
            }
            facts.truncated |= branch.truncated;
        }
        branches.sort_unstable_by_key(|(index, ..)| *index);
        facts.branches = branches.into_iter().map(|(_, branch, _)| branch).collect();
    }
}

fn has_inner_join(head: &Node) -> bool {
    Walk::new(head).any(|segment| segment.depth > 1)
}
