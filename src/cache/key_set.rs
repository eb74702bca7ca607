//! A persistent set of keys, from any caches.

// Not triomphe's: its drop uses a fence, which ThreadSanitizer cannot follow and reports as a race.
use std::sync::Arc;

/// The bits of a key's number spell the path to its leaf, so the tree is never over 64 deep.
///
/// Sets share their leaves. A cache keeps the set of one key, and so sees whether any other has it.
#[derive(Clone, Default)]
pub(super) struct KeySet(Option<Arc<Node>>);

enum Node {
    Leaf(u64),
    Fork { len: usize, children: [KeySet; 2] },
}

impl KeySet {
    pub(super) fn of_one(key: u64) -> Self {
        KeySet(Some(Arc::new(Node::Leaf(key))))
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub(super) fn is_shared(&self) -> bool {
        self.0.as_ref().is_some_and(|node| Arc::strong_count(node) > 1)
    }

    pub(super) fn len(&self) -> usize {
        match self.0.as_deref() {
            None => 0,
            Some(Node::Leaf(_)) => 1,
            Some(Node::Fork { len, .. }) => *len,
        }
    }

    pub(super) fn contains(&self, key: u64) -> bool {
        let (mut set, mut path) = (self, key);
        loop {
            match set.0.as_deref() {
                None => return false,
                Some(Node::Leaf(found)) => return *found == key,
                Some(Node::Fork { children, .. }) => set = &children[path as usize % 2],
            }
            path /= 2;
        }
    }

    /// Tells whether any key of this set is in `other`.
    pub(super) fn overlaps(&self, other: &KeySet) -> bool {
        match self.0.as_deref() {
            None => false,
            _ if other.len() < self.len() => other.overlaps(self),
            Some(Node::Leaf(key)) => other.contains(*key),
            Some(Node::Fork { children, .. }) => children.iter().any(|child| child.overlaps(other)),
        }
    }

    /// This takes time for the parts that the two sets do not share.
    pub(super) fn add_all(&mut self, other: &KeySet) {
        *self = self.union(other, 0);
    }

    fn union(&self, other: &KeySet, depth: u32) -> KeySet {
        match (&self.0, &other.0) {
            (None, _) => return other.clone(),
            (Some(ours), Some(theirs)) if !Arc::ptr_eq(ours, theirs) => {}
            _ => return self.clone(),
        }
        let (ours, theirs) = (self.children(depth), other.children(depth));
        let children = [0, 1].map(|side| ours[side].union(theirs[side], depth + 1));
        let len = children[0].len() + children[1].len();
        let unchanged = [self, other].into_iter().find(|set| set.len() == len).cloned();
        unchanged.unwrap_or_else(|| KeySet(Some(Arc::new(Node::Fork { len, children }))))
    }

    /// A leaf is taken as a fork that has it on one side.
    fn children(&self, depth: u32) -> [&KeySet; 2] {
        static EMPTY: KeySet = KeySet(None);
        match self.0.as_deref() {
            Some(Node::Fork { children, .. }) => children.each_ref(),
            Some(Node::Leaf(key)) if (key >> depth) & 1 == 1 => [&EMPTY, self],
            _ => [self, &EMPTY],
        }
    }
}
