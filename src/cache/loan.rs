//! The results of the runs on a cycle, which are not stored.
//!
//! They are only lent to other calls under the same run, without which a dense graph would take exponential time.

use std::sync::{Arc, Weak};

use super::cycles;
use super::job;
use super::proof::spans_jobs;
use super::stack::{ActiveRun, Id, PlaceOnCycle, with_stack};

/// Says to which calls a result is lent.
pub(super) struct Loan {
    /// The run under which the result is served.
    lender: Weak<()>,
    /// If so, the result is that of a fresh cache. If not, it is good only inside its cycle.
    is_from_start: bool,
}

impl Loan {
    /// Returns `None` if the current call is in no run.
    pub(super) fn new(place: PlaceOnCycle) -> Option<Loan> {
        with_stack(|stack| {
            let is_from_start = place == PlaceOnCycle::Start;
            let depth = if is_from_start || spans_jobs(stack) { 0 } else { job::start(stack) };
            let lifetime = stack.runs.get_mut(depth)?.notes().lifetime.get_or_insert_default();
            Some(Loan { lender: Arc::downgrade(lifetime), is_from_start })
        })
    }

    pub(super) fn is_over(&self) -> bool {
        self.lender.strong_count() == 0
    }

    pub(super) fn replaces(&self, other: &Loan) -> bool {
        self.lender.ptr_eq(&other.lender) && self.is_from_start == other.is_from_start
    }

    /// Tells whether the current call, whose [job starts](job::start) at this depth, may borrow this result
    /// for `key`. If it is then on that result's cycle, records so.
    pub(super) fn try_take(&self, key: Id, job_start: usize) -> bool {
        let is_lender = |run: &ActiveRun| {
            let lifetime = run.notes.as_ref().and_then(|notes| notes.lifetime.as_ref());
            lifetime.is_some_and(|lifetime| Arc::as_ptr(lifetime) == self.lender.as_ptr())
        };
        if self.is_from_start {
            return with_stack(|stack| stack.runs.first().is_some_and(is_lender));
        }
        let holder = with_stack(|stack| {
            let start = if spans_jobs(stack) { 0 } else { job_start };
            stack.runs.get(start).filter(|run| is_lender(run))?;
            let has_member = |run: &ActiveRun| run.has(|notes| notes.members.contains(key.0));
            Some(start + stack.runs[start..].iter().rposition(has_member)?)
        });
        holder.map(cycles::close_at).is_some()
    }
}
