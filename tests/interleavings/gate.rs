//! The scenarios' worker has no pool and no other jobs, so its gates are always shut.

use std::time::{Duration, Instant};

pub(super) use super::threads::sleep as nap;

pub(super) const LONG_PATIENCE: Duration = Duration::ZERO;

pub(super) struct Gate(Duration);

impl Gate {
    pub(super) fn shut(patience: Duration) -> Gate {
        Gate(patience)
    }

    pub(super) fn is_shut(&self) -> bool {
        true
    }

    pub(super) fn was_reached(&self) -> bool {
        false
    }

    pub(super) fn end_patience(&self) {}

    pub(super) fn patience_left(&self) -> Duration {
        self.0
    }
}

pub(super) fn spare_patience() -> Duration {
    LONG_PATIENCE
}

pub(super) fn working_time() -> Instant {
    Instant::now()
}

pub(super) fn run_fifo_jobs() {}
