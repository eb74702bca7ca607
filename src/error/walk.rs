//! The one walk through an error and the branches of its joins, which visits a shared node once.

use alloc::vec::Vec;

use super::Error;
use super::node::Node;
#[cfg(any(feature = "std", feature = "serde"))]
use super::node::Trace;
use super::node_numbers::NodeNumbers;

/// Gives a segment for the error, and then one for each branch, depth first.
///
/// Each node is in one segment, however many branches share it. The walk does not recurse, and
/// allocates only when it enters a join.
#[derive(Default)]
pub(crate) struct Walk<'a> {
    start: Option<&'a Node>,
    /// The joins around the last segment, outermost first, with how many branches each has given.
    joins: Vec<(&'a [Error], usize)>,
    /// The nodes inside branches are numbered in the order that they are met.
    next_number: usize,
    /// The numbers of those that have several owners. No others can be met twice.
    numbers: NodeNumbers,
}

/// The nodes of an error or a branch, up to its origin or to a node that was met before.
#[derive(Clone, Copy)]
pub(crate) struct Segment<'a> {
    pub(crate) head: &'a Node,
    len: usize,
    /// The walk's number for `head`, if this is a branch. The other nodes have the next numbers.
    pub(crate) first_number: usize,
    pub(crate) end: SegmentEnd<'a>,
    /// How many joins lie around the segment.
    pub(crate) depth: u32,
    pub(crate) branch: Option<BranchNumber>,
}

#[derive(Clone, Copy)]
pub(crate) enum SegmentEnd<'a> {
    /// The last node, which has no tail, unless the walk was told to stop there.
    Origin(&'a Node),
    /// The path goes on at the node with this number, in an earlier segment.
    Shared(usize),
}

/// Which of its join's branches a segment is, counted from 1.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct BranchNumber {
    pub(crate) number: u32,
    pub(crate) of: u32,
}

impl<'a> Segment<'a> {
    /// Returns the segment of a whole error, up to its origin or to a node for which `stop` holds.
    fn until(head: &'a Node, stop: impl Fn(&Node) -> bool) -> Self {
        let (mut len, mut last) = (1, head);
        while let Some(tail) = last.tail().filter(|_| !stop(last)) {
            (len, last) = (len + 1, tail.head());
        }
        Self { head, len, first_number: 0, end: SegmentEnd::Origin(last), depth: 0, branch: None }
    }

    /// Returns the nodes, outermost first.
    pub(crate) fn nodes(self) -> impl Iterator<Item = &'a Node> {
        self.head.nodes().take(self.len)
    }

    pub(crate) fn origin(self) -> Option<&'a Node> {
        match self.end {
            SegmentEnd::Origin(origin) => Some(origin),
            SegmentEnd::Shared(_) => None,
        }
    }

    /// Returns the branches of the join that ends this segment, or none.
    pub(crate) fn branches(self) -> &'a [Error] {
        self.origin().map_or(&[], Node::branches)
    }
}

impl<'a> Walk<'a> {
    pub(crate) fn new(head: &'a Node) -> Self {
        Self { start: Some(head), ..Self::default() }
    }

    /// As `next`, but a segment also ends with a node for which `stop` holds.
    fn next_until(&mut self, stop: impl Fn(&Node) -> bool) -> Option<Segment<'a>> {
        let segment = match self.start.take() {
            Some(head) => Segment::until(head, stop),
            None => self.next_branch(stop)?,
        };
        if !segment.branches().is_empty() {
            self.joins.push((segment.branches(), 0));
        }
        Some(segment)
    }

    fn next_branch(&mut self, stop: impl Fn(&Node) -> bool) -> Option<Segment<'a>> {
        while self.joins.last().is_some_and(|(branches, given)| *given == branches.len()) {
            self.joins.pop();
        }
        let narrow = |count: usize| u32::try_from(count).unwrap_or(u32::MAX);
        let depth = narrow(self.joins.len());
        let (branches, given) = self.joins.last_mut()?;
        let mut rest = &branches[*given].trace;
        *given += 1;
        let branch = Some(BranchNumber { number: narrow(*given), of: narrow(branches.len()) });

        let (head, first_number) = (rest.head(), self.next_number);
        let end = loop {
            let node = rest.head();
            if rest.is_shared() {
                let number = self.numbers.get_or_insert(node, self.next_number);
                if number != self.next_number {
                    break SegmentEnd::Shared(number);
                }
            }
            self.next_number += 1;
            match node.tail() {
                Some(tail) if !stop(node) => rest = tail,
                _ => break SegmentEnd::Origin(node),
            }
        };
        let len = self.next_number - first_number;
        Some(Segment { head, len, first_number, end, depth, branch })
    }
}

impl<'a> Iterator for Walk<'a> {
    type Item = Segment<'a>;

    fn next(&mut self) -> Option<Segment<'a>> {
        self.next_until(|_| false)
    }
}

/// Returns, for each of `branches`, its outermost node that `is_wanted`. It enters no further join.
pub(crate) fn outermost_in_each(
    branches: &[Error],
    is_wanted: impl Fn(&Node) -> bool,
) -> impl Iterator<Item = Option<&Node>> {
    let mut walk = Walk { joins: alloc::vec![(branches, 0)], ..Walk::default() };
    let mut found_by_number = Vec::new();
    core::iter::from_fn(move || {
        let found = match walk.next_branch(&is_wanted)?.end {
            SegmentEnd::Origin(node) => is_wanted(node).then_some(node),
            SegmentEnd::Shared(number) => found_by_number[number],
        };
        found_by_number.resize(walk.next_number, found);
        Some(found)
    })
}

/// Works out a `T` for each node of `error`, from the origins outwards, and returns the head's.
///
/// `combine` gets the list that starts at a node, and the `T`s of its tail and its branches. It gets
/// no tail for a node at which `stop` holds, since the walk goes no further there.
#[cfg(any(feature = "std", feature = "serde"))]
pub(crate) fn fold_outwards<'a, T: Clone + Default, E>(
    error: &'a Error,
    stop: impl Fn(&Node) -> bool,
    mut combine: impl FnMut(&'a Trace, Option<T>, Vec<T>) -> Result<T, E>,
) -> Result<T, E> {
    let mut walk = Walk::new(error.head());
    // The segments whose branches are still being folded, outermost first, with their `T`s so far.
    let mut open: Vec<(Segment<'a>, &'a Trace, Vec<T>)> = Vec::new();
    let mut by_number: Vec<T> = Vec::new();
    let mut lists = Vec::new();
    while let Some(segment) = walk.next_until(&stop) {
        let list = open.last().map_or(error, |(join, _, done)| &join.branches()[done.len()]);
        open.push((segment, &list.trace, Vec::new()));
        by_number.resize(walk.next_number, T::default());

        while let Some((segment, list, mut branches)) =
            open.pop_if(|(segment, _, done)| done.len() == segment.branches().len())
        {
            let mut folded = match segment.end {
                SegmentEnd::Origin(_) => None,
                SegmentEnd::Shared(number) => Some(by_number[number].clone()),
            };
            let rests = core::iter::successors(Some(list), |list| list.head().tail());
            lists.extend(rests.take(segment.len));
            while let Some(list) = lists.pop() {
                let value = combine(list, folded, core::mem::take(&mut branches))?;
                if segment.branch.is_some() {
                    by_number[segment.first_number + lists.len()] = value.clone();
                }
                folded = Some(value);
            }
            match open.last_mut() {
                Some((_, _, done)) => done.extend(folded),
                None => return Ok(folded.unwrap_or_default()),
            }
        }
    }
    // The outermost segment is always the last to close, and has returned above.
    Ok(T::default())
}
