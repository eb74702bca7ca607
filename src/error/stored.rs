//! The copy of a failure that goes into a cache.
//!
//! Fields describe one caller's request, so the copy must not have them. It is a list of its own as
//! far as the innermost field, and shares the rest. Values cannot be cloned, so a copied node points
//! to its original for them. No reader has to know any of this: it sees a list with no fields, behind
//! a node that marks where the stored part begins.

use alloc::vec::Vec;
use core::convert::Infallible;
use core::ptr;

use super::node::{Draft, Node, Trace};
use super::{Detail, Error, fold_outwards};

/// How many nodes are cheaper to read again than to remember.
const FEW_NODES: usize = 8;

impl Error {
    /// Returns the copy of this failure that a cache stores and serves.
    ///
    /// `self` reads as before. It may get a blank node that remembers the copy, so that the caches
    /// further out, which store the same failure in turn, read only the nodes added since.
    pub(crate) fn copy_for_store(&mut self) -> Self {
        let first_of_note = self.nodes().take(FEW_NODES).find(|node| {
            node.tail().is_none() || node.has_field() || node.tail_without_fields().is_some()
        });
        let is_plain = first_of_note.is_some_and(|node| {
            node.is_cache_mark() || node.tail().is_none() && node.branches().is_empty()
        });
        if is_plain {
            return self.clone().with_cache_mark();
        }
        let stop = |node: &Node| node.tail_without_fields().is_some();
        let Ok(copy) = fold_outwards(self, stop, |list, tail, branches| {
            Ok::<_, Infallible>(without_fields(list, tail.flatten(), branches))
        });
        let copy = copy.unwrap_or_else(|| self.trace.clone());

        let mut reminder = Draft::new();
        reminder.label().rare.get_or_insert_default().tail_without_fields = Some(copy.clone());
        *self = reminder.in_front_of(self.clone());
        Self { trace: copy }.with_cache_mark()
    }
}

impl Node {
    fn has_field(&self) -> bool {
        matches!(self.detail(), Some(Detail::Field { .. }))
    }

    /// Returns the tail without its fields, if that is known with no walk.
    fn tail_without_fields(&self) -> Option<&Trace> {
        if self.is_cache_mark() {
            return self.tail();
        }
        self.label.rare.as_ref()?.tail_without_fields.as_ref()
    }
}

/// Returns `list` without fields, given the same of its tail and branches. For each of these,
/// `None` says that it has no field, and can be shared as it is.
fn without_fields(
    list: &Trace,
    tail: Option<Trace>,
    branches: Vec<Option<Trace>>,
) -> Option<Trace> {
    let node = list.head();
    let is_new = |copy: &&Trace| node.tail().is_some_and(|tail| !ptr::eq(tail.head(), copy.head()));
    let tail = tail.or_else(|| node.tail_without_fields().filter(is_new).cloned());
    if tail.is_none() && branches.iter().all(Option::is_none) && !node.has_field() {
        return None;
    }
    let tail = tail.or_else(|| node.tail().cloned());
    let has_content =
        !node.has_field() && node.held().is_some() || !node.decoded_sites().is_empty();
    if !has_content && node.adds_no_frame_or_kind() {
        return tail;
    }

    let mut copy = Draft::new().with_items_of(node);
    (copy.label().caller, copy.label().kind) = (node.label.caller, node.label.kind);
    if has_content {
        let rare = copy.label().rare.get_or_insert_default();
        rare.original = Some(node.copied_from().unwrap_or(list).clone());
        rare.branches = (branches.into_iter().zip(node.branches()))
            .map(|(copy, branch)| copy.map_or_else(|| branch.clone(), Error::from_trace))
            .collect();
    }
    Some(match tail {
        Some(tail) => copy.over(tail),
        None => copy.alone(),
    })
}
