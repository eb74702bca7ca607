//! The one walk through an error and the branches of its joins. The report, the log record and the
//! fingerprint all read an error this way.

use alloc::collections::BTreeMap;
use alloc::collections::btree_map::Entry;
use alloc::vec::Vec;
use core::ptr;

use crate::error::{Error, Node};

/// Gives a segment for the error, and then one for each branch, depth first.
///
/// Each node is in one segment, however many branches share it. The walk does not recurse, and
/// allocates only when it enters a join.
pub(super) struct Walk<'a> {
    start: Option<&'a Node>,
    /// The joins around the last segment, outermost first, with how many branches each has given.
    joins: Vec<(&'a [Error], usize)>,
    /// Numbers the nodes inside branches in the order that they were met. No others can be met twice.
    numbers: BTreeMap<*const Node, usize>,
}

/// The nodes of an error or a branch, up to its origin or to a node that was met before.
#[derive(Clone, Copy)]
pub(super) struct Segment<'a> {
    pub(super) head: &'a Node,
    len: usize,
    /// The walk's number for `head`, if this is a branch. The other nodes have the next numbers.
    pub(super) first_number: usize,
    pub(super) end: SegmentEnd<'a>,
    /// How many joins lie around the segment.
    pub(super) depth: u32,
    pub(super) branch: Option<BranchNumber>,
}

#[derive(Clone, Copy)]
pub(super) enum SegmentEnd<'a> {
    /// The last node, which has no tail.
    Origin(&'a Node),
    /// The path goes on at the node with this number, in an earlier segment.
    Shared(usize),
}

/// Which of its join's branches a segment is, counted from 1.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct BranchNumber {
    pub(super) number: u32,
    pub(super) of: u32,
}

impl<'a> Segment<'a> {
    /// Returns the segment of a whole error, which reaches its origin.
    pub(super) fn whole(head: &'a Node) -> Self {
        let (len, origin) = head.nodes().fold((0, head), |(len, _), node| (len + 1, node));
        let end = SegmentEnd::Origin(origin);
        Self { head, len, first_number: 0, end, depth: 0, branch: None }
    }

    /// Returns the nodes, outermost first.
    pub(super) fn nodes(self) -> impl Iterator<Item = &'a Node> {
        self.head.nodes().take(self.len)
    }

    pub(super) fn origin(self) -> Option<&'a Node> {
        match self.end {
            SegmentEnd::Origin(origin) => Some(origin),
            SegmentEnd::Shared(_) => None,
        }
    }

    /// Returns the branches of the join that ends this segment, or none.
    pub(super) fn branches(self) -> &'a [Error] {
        self.origin().map_or(&[], Node::branches)
    }
}

impl<'a> Walk<'a> {
    pub(super) fn new(head: &'a Node) -> Self {
        Self { start: Some(head), joins: Vec::new(), numbers: BTreeMap::new() }
    }

    fn next_branch(&mut self) -> Option<Segment<'a>> {
        while self.joins.last().is_some_and(|(branches, given)| *given == branches.len()) {
            self.joins.pop();
        }
        let narrow = |count: usize| u32::try_from(count).unwrap_or(u32::MAX);
        let depth = narrow(self.joins.len());
        let (branches, given) = self.joins.last_mut()?;
        let head = branches[*given].head();
        *given += 1;
        let branch = Some(BranchNumber { number: narrow(*given), of: narrow(branches.len()) });

        let first_number = self.numbers.len();
        let mut end = SegmentEnd::Origin(head);
        for (node, number) in head.nodes().zip(first_number..) {
            match self.numbers.entry(ptr::from_ref(node)) {
                Entry::Vacant(new) => {
                    new.insert(number);
                    end = SegmentEnd::Origin(node);
                }
                Entry::Occupied(known) => {
                    end = SegmentEnd::Shared(*known.get());
                    break;
                }
            }
        }
        let len = self.numbers.len() - first_number;
        Some(Segment { head, len, first_number, end, depth, branch })
    }
}

impl<'a> Iterator for Walk<'a> {
    type Item = Segment<'a>;

    fn next(&mut self) -> Option<Segment<'a>> {
        let segment = self.start.take().map(Segment::whole).or_else(|| self.next_branch())?;
        if !segment.branches().is_empty() {
            self.joins.push((segment.branches(), 0));
        }
        Some(segment)
    }
}
