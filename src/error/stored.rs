//! The copy of a failure that goes into a cache.
//!
//! Fields describe one caller's request, so the copy must not have them. It is a list of its own as
//! far as the innermost field, and shares the rest. Values cannot be cloned, so a copied node points
//! to its original for them. No reader has to know any of this: it sees a list with no fields, behind
//! a node that marks where the stored part begins.

use alloc::vec::Vec;
use core::cell::Cell;
use core::convert::Infallible;
use core::ptr;

use super::node::{Draft, Node, Trace};
use super::{Detail, Error, fold_outwards};

/// How many nodes are cheaper to read again than to remember.
const FEW_NODES: usize = 8;

/// What an `Error` gives in place of a clone. It is a pointer so that a program with no cache does not
/// link the rest of this file.
pub(super) type Copier = fn(&Error) -> Error;

std::thread_local! {
    static COPIER: Cell<Option<Copier>> = const { Cell::new(None) };
    /// Whether `copy_if_plain` has met an error that was not.
    static NEEDS_WALK: Cell<bool> = const { Cell::new(false) };
}

/// Returns the copy of a failure that a cache stores and serves. The failure may be of any type: each
/// `Error` that `clone` comes to is copied.
///
/// `result` reads as before. An error in it may get a blank node that remembers the copy, so that the
/// caches further out, which store the same failure in turn, read only the nodes added since.
#[inline(never)]
pub(crate) fn copy_for_store<V>(result: &mut V, clone: fn(&V) -> V) -> V {
    // A user's `Clone` may itself call a cached function.
    let outer = NEEDS_WALK.try_with(Cell::take) == Ok(true);
    let copy = with_copier(Some(Error::copy_if_plain), || clone(result));
    if NEEDS_WALK.try_with(|needs_walk| needs_walk.replace(outer)) != Ok(true) {
        return copy;
    }
    *result = with_copier(Some(Error::remembering_copy), || clone(result));
    with_copier(Some(|error| error.without_fields().with_cache_mark()), || clone(result))
}

#[inline]
pub(super) fn copier() -> Option<Copier> {
    COPIER.try_with(Cell::get).ok().flatten()
}

/// Calls `copier`, whose own clones must be ordinary ones.
#[cold]
pub(super) fn copy_with(copier: Copier, error: &Error) -> Error {
    with_copier(None, || copier(error))
}

fn with_copier<R>(copier: Option<Copier>, work: impl FnOnce() -> R) -> R {
    /// Puts the earlier one back, even if a user's `Clone` panics.
    struct Restore(Option<Copier>);

    impl Drop for Restore {
        #[inline]
        fn drop(&mut self) {
            _ = COPIER.try_with(|copier| copier.set(self.0));
        }
    }

    let _restore = Restore(COPIER.try_with(|earlier| earlier.replace(copier)).ok().flatten());
    work()
}

impl Error {
    /// Tells whether a short look shows that there is no field.
    fn is_plain(&self) -> bool {
        let first_of_note = self.nodes().take(FEW_NODES).find(|node| {
            node.tail().is_none() || node.has_field() || node.tail_without_fields().is_some()
        });
        first_of_note.is_some_and(|node| {
            node.is_cache_mark() || node.tail().is_none() && node.branches().is_empty()
        })
    }

    fn copy_if_plain(&self) -> Self {
        if self.is_plain() {
            return self.clone().with_cache_mark();
        }
        _ = NEEDS_WALK.try_with(|needs_walk| needs_walk.set(true));
        self.clone()
    }

    fn remembering_copy(&self) -> Self {
        if self.head().tail_without_fields().is_some() && self.head().adds_no_frame_or_kind() {
            return self.clone();
        }
        let mut reminder = Draft::new();
        let copy = self.without_fields().trace;
        reminder.label().rare.get_or_insert_default().tail_without_fields = Some(copy);
        reminder.in_front_of(self.clone())
    }

    fn without_fields(&self) -> Self {
        let stop = |node: &Node| node.tail_without_fields().is_some();
        let Ok(copy) = fold_outwards(self, stop, |list, tail, branches| {
            Ok::<_, Infallible>(without_fields(list, tail.flatten(), branches))
        });
        copy.map_or_else(|| self.clone(), Self::from_trace)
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
    let has_content = !node.has_field() && node.held().is_some();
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

#[cfg(test)]
mod tests {
    use alloc::string::ToString;
    use alloc::vec::Vec;
    use alloc::{format, vec};
    use core::fmt;

    use crate::error::{Error, Node, Segment, Walk};
    use crate::kind::ErrorKind;

    impl Error {
        fn copy_for_store(&mut self) -> Self {
            super::copy_for_store(self, Self::clone)
        }
    }

    fn nodes(error: &Error) -> Vec<&Node> {
        Walk::new(error.head()).flat_map(Segment::nodes).collect()
    }

    fn fields(error: &Error) -> usize {
        nodes(error).into_iter().filter(|node| node.has_field()).count()
    }

    #[test]
    fn a_copy_has_all_but_the_fields() {
        let inner = Error::new(fmt::Error).with_field("user", "ana").with_kind(ErrorKind::TimedOut);
        let mut first = inner.context(7_u8).with_help("wait").attach(1_u8).with_field("id", 2);
        let copy = first.copy_for_store();

        assert_eq!((fields(&first), fields(&copy)), (2, 0));
        assert!(copy.head().is_cache_mark() && !first.nodes().any(Node::is_cache_mark));
        assert_eq!(
            format!("{copy:#} {:?}", copy.frames()),
            format!("{first:#} {:?}", first.frames())
        );
        assert_eq!((copy.kind(), copy.attachment()), (ErrorKind::TimedOut, Some(&1_u8)));
        assert!(copy.help().eq(["wait"]) && copy.is::<u8>() && copy.same_origin(&first));

        drop(copy);
        assert!(first.downcast::<fmt::Error>().is_ok());
    }

    #[test]
    fn branches_lose_their_fields_and_still_share_their_nodes() {
        let mut first = Error::msg("origin").with_field("user", "ana").context("shared");
        for _ in 0..100 {
            first = Error::join([first.clone().with_field("side", "left"), first]).unwrap();
        }
        let copy = first.copy_for_store();
        assert_eq!((fields(&first), fields(&copy), nodes(&copy).len()), (101, 0, 103));
        assert!(copy.same_origin(&first) && copy.branches()[0].same_origin(&first.branches()[1]));
        assert_eq!(copy.to_string(), "2 errors");
    }

    #[test]
    fn caches_inside_each_other_copy_each_node_once() {
        let mut first = Error::msg("origin");
        let mut stored = vec![first.copy_for_store()];
        for level in 0..20_000 {
            first = first.with_field("level", level).context("deeper");
            stored.push(first.copy_for_store());
        }
        let outermost = stored.last().unwrap();
        assert_eq!((fields(outermost), outermost.chain().count()), (0, 20_001));
        // Each has its mark, and one node that the copy before it lacks.
        assert_eq!(nodes(&Error::join(stored).unwrap()).len(), 1 + 2 * 20_001);
    }

    #[test]
    fn a_failure_that_is_stored_again_does_not_grow() {
        let mut first = Error::msg("origin").with_field("user", "ana");
        (0..100).for_each(|_| drop(first.copy_for_store()));
        assert_eq!(nodes(&first).len(), 3);
    }

    #[test]
    fn a_copy_that_is_stored_again_does_not_grow() {
        let mut copy = Error::msg("origin").with_field("user", "ana").copy_for_store();
        for _ in 0..100 {
            copy = copy.copy_for_store().with_field("user", "bo").copy_for_store();
        }
        assert_eq!(nodes(&copy).len(), 2);
    }
}
