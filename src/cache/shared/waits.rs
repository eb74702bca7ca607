//! Which runs are waiting for which, across all shared caches, so that a wait that would never
//! end is refused.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::vec;
use std::vec::Vec;

use crate::cache::run::Run;

/// For each pair of run ids, how many calls inside the first are waiting for the second.
type Edges = BTreeMap<(usize, usize), usize>;

fn edges() -> MutexGuard<'static, Edges> {
    static EDGES: Mutex<Edges> = Mutex::new(BTreeMap::new());
    EDGES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Records, until dropped, that the runs around the current call are waiting for another.
pub(super) struct Wait {
    blocked: Vec<Run>,
    target: Run,
}

impl Wait {
    /// Returns `None` if `target` is itself waiting for a run around the current call.
    pub(super) fn begin(target: &Run) -> Option<Wait> {
        let blocked = Run::enclosing();
        // Nothing can be waiting for a call that is in no run, so most callers take no lock.
        if !blocked.is_empty() {
            let mut edges = edges();
            let needed = needed_by(target, &edges);
            if blocked.iter().any(|run| needed.contains(&run.id())) {
                return None;
            }
            for run in &blocked {
                *edges.entry((run.id(), target.id())).or_default() += 1;
            }
        }
        Some(Wait { blocked, target: target.clone() })
    }
}

impl Drop for Wait {
    fn drop(&mut self) {
        if self.blocked.is_empty() {
            return;
        }
        let mut edges = edges();
        for run in &self.blocked {
            let edge = (run.id(), self.target.id());
            if let Some(calls @ 2..) = edges.remove(&edge) {
                edges.insert(edge, calls - 1);
            }
        }
    }
}

/// Returns the ids of `run` and of every run that must end before it can.
fn needed_by(run: &Run, edges: &Edges) -> BTreeSet<usize> {
    let mut needed = BTreeSet::new();
    let mut unvisited = vec![run.id()];
    while let Some(id) = unvisited.pop() {
        if needed.insert(id) {
            unvisited.extend(edges.range((id, 0)..=(id, usize::MAX)).map(|(edge, _)| edge.1));
        }
    }
    needed
}
