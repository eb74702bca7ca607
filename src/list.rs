//! An unrolled persistent list, which knows nothing of errors.
//!
//! A node holds a label, up to [`SLOTS`] items and a tail. A node is written only through a handle
//! that is its sole owner, so no handle ever sees another's change.
//!
//! | operation | time | allocations |
//! |---|---|---|
//! | `clone` | O(1) | none |
//! | `push`, `Draft::new` | O(1) | at most one node; none while the thread has a spare |
//! | drop | O(nodes freed), in constant stack | none, unless labels own lists |

use alloc::vec::Vec;
use core::cell::Cell;
use core::{iter, mem};

use triomphe::{Arc, UniqueArc};

use crate::raw::{Release, Releasing};

/// With an error's label, this makes a node fill a 176-byte chunk of glibc's allocator exactly.
const SLOTS: usize = 11;

/// The most nodes that a thread keeps for reuse.
const MAX_SPARES: usize = 16;

/// What a node carries besides its items.
pub(crate) trait Label: Default + 'static {
    type Item: Copy;

    /// Fills the slots that are not in use.
    const VACANT: Self::Item;

    /// Returns whether the label may own lists, which must not be dropped by recursion.
    fn may_own_lists(&self) -> bool;

    /// Moves the lists that the label of `node` owns to `orphans`.
    fn give_up_lists(node: &mut Node<Self>, orphans: &mut Vec<List<Self>>);

    /// Returns the tail that a label holds for its `node`, which has none linked.
    fn held_tail(node: &Node<Self>) -> Option<&List<Self>>;

    /// Returns the label to its default. If it may own lists, it has given them up.
    fn clear(&mut self);

    /// Returns one of this thread's spare nodes.
    fn take_spare() -> Option<Draft<Self>>;

    /// Keeps an empty node for this thread's later use, or frees it.
    fn keep_spare(node: Draft<Self>);
}

/// A handle on a list of at least one node.
pub(crate) struct List<L: Label>(Releasing<Arc<Node<L>>>);

// `len` and `slots` stay near the start, where a `push` that is inlined needs shorter instructions.
#[repr(C)]
pub(crate) struct Node<L: Label> {
    tail: Option<List<L>>,
    /// Whether the tail had other owners when it was linked. Only a hint for `release`.
    tail_was_shared: bool,
    len: u32,
    slots: [L::Item; SLOTS],
    pub(crate) label: L,
}

impl<L: Label> Node<L> {
    /// Returns this node's items, oldest first.
    pub(crate) fn items(&self) -> &[L::Item] {
        &self.slots[..self.len as usize]
    }

    #[inline(never)]
    pub(crate) fn tail(&self) -> Option<&List<L>> {
        self.linked_tail().or_else(|| L::held_tail(self))
    }

    pub(crate) fn linked_tail(&self) -> Option<&List<L>> {
        self.tail.as_ref()
    }

    pub(crate) fn unlink_tail(&mut self) {
        self.tail = None;
    }

    pub(crate) fn tail_mut(&mut self) -> Option<&mut List<L>> {
        self.tail.as_mut()
    }

    /// Returns this node and each one behind it.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = &Self> {
        iter::successors(Some(self), |node| node.tail().map(List::head))
    }

    /// Returns the oldest node, which has no tail.
    pub(crate) fn last(&self) -> &Self {
        self.nodes().last().unwrap_or(self)
    }

    /// Adds `item` if there is room for it.
    #[inline]
    pub(crate) fn try_push(&mut self, item: L::Item) -> bool {
        let len = self.len;
        let Some(slot) = self.slots.get_mut(len as usize) else {
            return false;
        };
        *slot = item;
        self.len = len + 1;
        true
    }
}

impl<L: Label> List<L> {
    #[inline]
    pub(crate) fn head(&self) -> &Node<L> {
        &self.0
    }

    /// Returns the head, if no other handle can see it.
    #[inline]
    pub(crate) fn head_mut(&mut self) -> Option<&mut Node<L>> {
        Arc::get_mut(&mut self.0)
    }

    /// Returns whether another handle, or another node, points to the head.
    pub(crate) fn is_shared(&self) -> bool {
        !self.0.is_unique()
    }

    /// Adds `item` in front: in place where nobody can tell, and otherwise in a new node.
    // Inlined so that a site can be recorded without a call, except in debug builds, which gain nothing.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn push(mut self, item: L::Item) -> Self {
        if self.head_mut().is_some_and(|head| head.try_push(item)) {
            return self;
        }
        self.push_node(item)
    }

    #[cold]
    #[inline(never)]
    fn push_node(self, item: L::Item) -> Self {
        Draft::new().with_item(item).over(self)
    }
}

impl<L: Label> Clone for List<L> {
    #[inline]
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// An empty node that is not yet in a list.
pub(crate) struct Draft<L: Label>(UniqueArc<Node<L>>);

impl<L: Label> Draft<L> {
    #[inline]
    pub(crate) fn new() -> Self {
        L::take_spare().unwrap_or_else(Self::allocate)
    }

    #[cold]
    #[inline(never)]
    fn allocate() -> Self {
        Self(UniqueArc::new(Node {
            label: L::default(),
            tail: None,
            tail_was_shared: false,
            len: 0,
            slots: [L::VACANT; SLOTS],
        }))
    }

    #[inline]
    pub(crate) fn label(&mut self) -> &mut L {
        &mut self.0.label
    }

    /// Makes `item` the node's only item.
    #[inline]
    pub(crate) fn with_item(mut self, item: L::Item) -> Self {
        self.0.slots[0] = item;
        self.0.len = 1;
        self
    }

    /// Gives the node the items of another.
    #[cfg(feature = "cache")]
    pub(crate) fn with_items_of(mut self, other: &Node<L>) -> Self {
        (self.0.slots, self.0.len) = (other.slots, other.len);
        self
    }

    /// Makes a list of this node alone.
    #[inline]
    pub(crate) fn alone(self) -> List<L> {
        List(Releasing::new(self.0.shareable()))
    }

    /// Puts this node in front of `tail`.
    #[inline]
    pub(crate) fn over(mut self, tail: List<L>) -> List<L> {
        self.0.tail_was_shared = tail.is_shared();
        // A draft has no tail to drop, which the compiler cannot see.
        mem::forget(self.0.tail.replace(tail));
        self.alone()
    }
}

/// Freed nodes that a thread keeps, so that its next failures need no allocation.
pub(crate) struct Spares<L: Label> {
    len: Cell<usize>,
    nodes: [Cell<Option<Draft<L>>>; MAX_SPARES],
}

impl<L: Label> Spares<L> {
    #[cfg(feature = "std")]
    pub(crate) const fn new() -> Self {
        Self { len: Cell::new(0), nodes: [const { Cell::new(None) }; MAX_SPARES] }
    }

    #[inline]
    pub(crate) fn take(&self) -> Option<Draft<L>> {
        let top = self.len.get().wrapping_sub(1);
        let node = self.nodes.get(top)?.take();
        self.len.set(top);
        node
    }

    #[cfg(feature = "std")]
    pub(crate) fn free(&self) {
        while self.take().is_some() {}
    }

    #[inline]
    pub(crate) fn keep(&self, node: Draft<L>) {
        let len = self.len.get();
        if let Some(place) = self.nodes.get(len) {
            self.len.set(len + 1);
            // The place was empty, which the compiler cannot see.
            mem::forget(place.replace(Some(node)));
        }
    }
}

impl<L: Label> Release for Arc<Node<L>> {
    // Most lists are one node with one owner. That case goes straight through, with no loop.
    #[inline(never)]
    fn release(self) {
        match Arc::try_unique(self) {
            Ok(node) if node.tail.is_none() && !node.label.may_own_lists() => _ = recycle(node),
            Ok(node) => release_chain(node),
            Err(shared) => release_shared(shared),
        }
    }
}

#[cold]
#[inline(never)]
fn release_shared<L: Label>(head: Arc<Node<L>>) {
    if let Some(head) = Arc::into_unique(head) {
        release_chain(head);
    }
}

/// Frees `head`, and each node behind it that only it kept alive.
#[cold]
#[inline(never)]
fn release_chain<L: Label>(head: UniqueArc<Node<L>>) {
    let mut next = Some(head);
    while let Some(node) = next {
        if node.label.may_own_lists() {
            return release_tree(node);
        }
        next = recycle(node);
    }
}

/// Frees `head`, and each node that only it kept alive, where labels may own further lists.
#[cold]
#[inline(never)]
fn release_tree<L: Label>(head: UniqueArc<Node<L>>) {
    let mut orphans = Vec::new();
    let mut next = Some(head);
    loop {
        while let Some(mut node) = next {
            L::give_up_lists(&mut node, &mut orphans);
            next = recycle(node);
        }
        let Some(orphan) = orphans.pop() else { return };
        next = claim(orphan.0.into_inner(), false);
    }
}

/// Clears a node, and keeps it as a spare or frees it. Returns its tail, if nothing else owns that.
#[inline(always)] // This runs for each node, so a call would slow every failure with messages.
fn recycle<L: Label>(mut node: UniqueArc<Node<L>>) -> Option<UniqueArc<Node<L>>> {
    // Every field is named, so that a new one does not compile until it is reset here. The hint and
    // the slots are written before they are read.
    let Node { tail, tail_was_shared, len, slots: _, label } = &mut *node;
    // The tail outlives the label, so that a label's own handle on it is never the last.
    let (tail, tail_was_shared) = (tail.take(), *tail_was_shared);
    *len = 0;
    label.clear();
    L::keep_spare(Draft(node));
    claim(tail?.0.into_inner(), tail_was_shared)
}

/// Gives up a handle, and returns the node if it was the last one.
#[inline]
fn claim<T>(node: Arc<T>, likely_shared: bool) -> Option<UniqueArc<T>> {
    // Reading the count first saves an atomic write on a node of our own, but costs a second trip
    // for the cache line of one that other threads are using.
    if likely_shared {
        return Arc::into_unique(node);
    }
    Arc::try_unique(node).map_or_else(Arc::into_unique, Some)
}
