//! Which runs are waiting for which, across all shared caches, so that a wait that would never
//! end is refused.

use core::iter;
use std::collections::BTreeSet;
use std::collections::btree_map::{BTreeMap, Range};
use std::vec::Vec;

use crate::cache::stack::{Id, Ids};
use crate::cache::threads::Mutex;

static GRAPH: Mutex<Graph> =
    Mutex::new(Graph { waits_for: Edges(BTreeMap::new()), awaited_by: Edges(BTreeMap::new()) });

/// Each edge is kept in both directions.
struct Graph {
    waits_for: Edges,
    awaited_by: Edges,
}

impl Graph {
    /// Tells whether `target` cannot end before one of `blocked` does.
    ///
    /// It searches from both ends in step, and stops when either search has nowhere to go. So it
    /// is cheap to add a wait at either end of a long chain, or beside thousands of others.
    fn needs(&self, target: Id, blocked: &[Id]) -> bool {
        let start = [target];
        iter::zip(self.waits_for.reach(&start), self.awaited_by.reach(blocked))
            .any(|(needed, needing)| needing == target || blocked.contains(&needed))
    }
}

/// For each pair of runs, how many waiting calls connect the first to the second.
struct Edges(BTreeMap<(Id, Id), usize>);

impl Edges {
    fn add(&mut self, edge: (Id, Id)) {
        *self.0.entry(edge).or_default() += 1;
    }

    fn remove(&mut self, edge: (Id, Id)) {
        if let Some(calls @ 2..) = self.0.remove(&edge) {
            self.0.insert(edge, calls - 1);
        }
    }

    fn leaving(&self, run: Id) -> Range<'_, (Id, Id), usize> {
        self.0.range((run, Id(0))..=(run, Id(u64::MAX)))
    }

    /// Yields the far end of each edge that can be reached from `starts`.
    fn reach(&self, starts: &[Id]) -> impl Iterator<Item = Id> {
        let (mut seen, mut unexplored) = (BTreeSet::new(), Vec::new());
        let (mut roots, mut edges) = (starts.iter().copied(), Range::default());
        iter::from_fn(move || {
            loop {
                if let Some((&(_, run), _)) = edges.next() {
                    if seen.insert(run) {
                        unexplored.push(run);
                    }
                    return Some(run);
                }
                edges = self.leaving(unexplored.pop().or_else(|| roots.next())?);
            }
        })
    }
}

/// Records, until dropped, that the runs around a call are waiting for another.
pub(super) struct Wait {
    pub(super) blocked: Ids,
    target: Id,
}

impl Wait {
    /// Returns `None` if `target` is itself waiting for one of `blocked`.
    pub(super) fn begin(target: Id, blocked: Ids) -> Option<Wait> {
        // Nothing can be waiting for a call that is in no run, so most callers take no lock.
        if !blocked.is_empty() {
            let mut graph = GRAPH.lock();
            if blocked.contains(&target) || graph.needs(target, &blocked) {
                return None;
            }
            for &run in &blocked {
                graph.waits_for.add((run, target));
                graph.awaited_by.add((target, run));
            }
        }
        Some(Wait { blocked, target })
    }
}

impl Drop for Wait {
    fn drop(&mut self) {
        if self.blocked.is_empty() {
            return;
        }
        let mut graph = GRAPH.lock();
        for &run in &self.blocked {
            graph.waits_for.remove((run, self.target));
            graph.awaited_by.remove((self.target, run));
        }
    }
}
