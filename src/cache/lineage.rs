//! The keys that a stored failure came through, which keep it from growing.
//!
//! Suppose that `app` needs `lib` and `lib` needs `app`, and each has a stored failure. If the two
//! are invalidated, expire or are evicted in turn, each new run could build on the other's failure,
//! which was built on its own last one, and the trace would get longer for ever. So a run is not
//! given a stored result that came through its own key: that call runs again, and meets the cycle.
//!
//! A result's lineage is its key and the longest lineage among the results that its run used. It is
//! thus longer than all of those and has no key twice, so failures never pile up deeper than there
//! are keys.

// Not triomphe's: its drop uses a fence, which ThreadSanitizer cannot follow and reports as a race.
use std::sync::Arc;

/// A persistent set of the hashes of keys, from any caches. Each cache has a seed of its own.
///
/// It is a tree in which the bits of a hash spell the path to it, so it is never over 65 deep.
#[derive(Clone)]
pub struct Lineage(Arc<Fork>);

struct Fork {
    hash: u64,
    /// Counts the hashes here and below.
    len: usize,
    children: [Option<Lineage>; 2],
}

impl Lineage {
    /// Returns `lineage` with `hash` added. This allocates once for each level of the tree.
    pub(super) fn with_key(lineage: Option<&Lineage>, hash: u64) -> Lineage {
        Self::insert(lineage, hash, hash)
    }

    fn insert(lineage: Option<&Lineage>, hash: u64, path: u64) -> Lineage {
        let Some(Lineage(fork)) = lineage else {
            return Lineage(Arc::new(Fork { hash, len: 1, children: [None, None] }));
        };
        let mut children = fork.children.clone();
        if fork.hash != hash {
            let child = &mut children[path as usize % 2];
            *child = Some(Self::insert(child.as_ref(), hash, path / 2));
        }
        Lineage(Arc::new(Fork { hash: fork.hash, len: fork.len + 1, children }))
    }

    pub(super) fn contains(&self, hash: u64) -> bool {
        let (mut next, mut path) = (Some(self), hash);
        while let Some(Lineage(fork)) = next {
            if fork.hash == hash {
                return true;
            }
            next = fork.children[path as usize % 2].as_ref();
            path /= 2;
        }
        false
    }

    pub(super) fn len(&self) -> usize {
        self.0.len
    }
}
