//! The tail of a wrapper that `downcast_mut` has handed out.
//!
//! A foreign error that holds one of ours shares it with its node, as that node's tail. The user may
//! change or replace the inner error, and needs to be its only owner for that. So the node lets go of
//! its tail, and looks for it in the wrapper again when it is next read.

use alloc::collections::BTreeSet;
use alloc::vec;
use core::ptr;

use super::node::{Node, Trace};
use super::sources::{Sources, StopAt};
use crate::raw::SetOnce;

pub(super) struct LateTail {
    found: SetOnce<Option<Trace>>,
    /// A pointer, so that a program that never calls `downcast_mut` does not link the search.
    search: fn(&Node),
}

impl LateTail {
    pub(super) fn into_found(mut self) -> Option<Trace> {
        self.found.take()?
    }
}

impl Node {
    /// Tells whether a node with a foreign error has ever had one of ours inside it.
    pub(super) fn has_wrapped(&self) -> bool {
        self.linked_tail().is_some() || self.late().is_some()
    }

    /// Is called before the foreign error in this node is changed.
    pub(super) fn let_go_of_tail(&mut self) {
        let late = LateTail { found: SetOnce::new(), search };
        self.label.rare.get_or_insert_default().late_tail = Some(late);
        self.unlink_tail();
    }

    pub(super) fn late_tail(&self) -> Option<&Trace> {
        let LateTail { found, search } = self.late()?;
        if found.get().is_none() {
            search(self);
        }
        found.get()?.as_ref()
    }

    /// Returns the tail, if that takes no search.
    fn known_tail(&self) -> Option<&Trace> {
        self.linked_tail().or_else(|| self.late()?.found.get()?.as_ref())
    }

    fn late(&self) -> Option<&LateTail> {
        self.label.rare.as_ref()?.late_tail.as_ref()
    }
}

fn search(node: &Node) {
    let inside = node.foreign_error().and_then(|it| Sources::walk(it, StopAt::Any).ours().cloned());
    // Through a `OnceLock`, a wrapper can by now hold the very error that it is in.
    let tail = inside.filter(|tail| !leads_to(tail.head(), node));
    if let Some(late) = node.late() {
        late.found.set(tail);
    }
}

fn leads_to(start: &Node, end: &Node) -> bool {
    let (mut unread, mut seen) = (vec![start], BTreeSet::new());
    while let Some(node) = unread.pop() {
        if ptr::eq(node, end) {
            return true;
        }
        if seen.insert(ptr::from_ref(node)) {
            unread.extend(node.known_tail().into_iter().chain(node.copied_from()).map(Trace::head));
            unread.extend(node.branches().iter().map(|branch| branch.head()));
        }
    }
    false
}
