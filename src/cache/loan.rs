//! The results of the runs on a cycle, which are not stored.
//!
//! They are only lent to other calls under the same run, without which a dense graph would take exponential time.

use std::sync::{Arc, Weak};

use super::cycles;
use super::delay::Delay;
use super::job;
use super::proof::spans_jobs;
use super::stack::{ActiveRun, Id, Notes, PlaceOnCycle, with_stack};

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

    /// Tells whether another job than that of `other` may still be going round this result's cycle.
    pub(super) fn is_rival_of(&self, other: &Loan) -> bool {
        !self.is_from_start && !self.is_over() && !self.lender.ptr_eq(&other.lender)
    }

    /// Tells whether the current call may borrow this result for `key`, whose newest run is at `depth`. If it is
    /// then on that result's cycle, records so.
    pub(super) fn try_take(&self, key: Id, depth: Option<usize>, delay: &mut Delay) -> bool {
        let is_any_job =
            self.is_from_start && depth.is_none() || with_stack(|stack| spans_jobs(stack));
        let start = if is_any_job { 0 } else { delay.job_start() };
        let lender = if self.is_from_start { 0 } else { start };
        let is_lender =
            |notes: &Notes| notes.lifetime.as_ref().map(Arc::as_ptr) == Some(self.lender.as_ptr());
        let has_member = |run: &ActiveRun| run.has(|notes| notes.members.contains(key.0));
        let holder =
            || with_stack(|stack| Some(start + stack.runs[start..].iter().rposition(has_member)?));
        depth < Some(start)
            && with_stack(|stack| stack.runs.get(lender).is_some_and(|run| run.has(is_lender)))
            && (self.is_from_start || holder().map(cycles::close_at).is_some())
    }
}
