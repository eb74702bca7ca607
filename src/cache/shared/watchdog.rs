//! Notices an async run that nobody polls any more, and keeps time for the workers of a pool.
//!
//! A timer alone cannot tell a run that is set aside from one that is slow. So while calls wait for
//! a run, a thread wakes its task now and then. A live task is then polled, however slow its run.

use core::mem;
use core::task::Waker;
use core::time::Duration;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::vec::Vec;

use crate::cache::stack::Id;
use crate::cache::threads::{Builder, Mutex, sleep};

const TICK: Duration = Duration::from_millis(20);

/// For how many ticks the workers of a pool wait for one run.
pub(super) const POOL_TICKS: u32 = 4;

/// The runs that calls wait for, and whether the thread is running. It ends when there are none.
static WATCHED: Mutex<(BTreeMap<Id, Arc<Progress>>, bool)> = Mutex::new((BTreeMap::new(), false));

/// What the watchdog, a run and its waiting calls tell each other. A waker is woken and dropped
/// outside the lock: either may drop a task that waits here.
pub(super) type Progress = Mutex<State>;

#[derive(Default)]
pub(super) struct State {
    /// Those of the waiting calls, by when they first had to wait.
    pub(super) wakers: BTreeMap<usize, Waker>,
    /// Between polls: the waker of the run's task, and an id from the thread that polled it.
    pub(super) suspended: Option<(Waker, Id)>,
    /// The ticks for which it has been watched.
    pub(super) ticks: u32,
    /// The tick at which its task was woken, unless it has been polled since.
    pub(super) woken_at: Option<u32>,
    pub(super) holds_up_a_pool: bool,
    pub(super) is_watched: bool,
}

impl State {
    /// Returns the tasks to wake.
    fn tick(&mut self) -> Vec<Waker> {
        self.ticks = self.ticks.wrapping_add(1);
        if self.woken_at.is_some()
            || self.ticks >= POOL_TICKS && mem::take(&mut self.holds_up_a_pool)
        {
            return self.wakers.values().cloned().collect();
        }
        let is_due = self.ticks.is_power_of_two() || self.ticks.is_multiple_of(32);
        let Some((task, _)) = self.suspended.as_ref().filter(|_| is_due) else { return Vec::new() };
        self.woken_at = Some(self.ticks);
        [task.clone()].into()
    }
}

pub(super) fn watch(run: Id, progress: &Arc<Progress>) {
    let mut watched = WATCHED.lock();
    watched.0.insert(run, Arc::clone(progress));
    // Where there are no threads, calls simply wait.
    watched.1 = watched.1 || Builder::new().name("errframe-cache".into()).spawn(keep_time).is_ok();
}

pub(super) fn unwatch(run: Id) {
    WATCHED.lock().0.remove(&run);
}

fn keep_time() {
    loop {
        sleep(TICK);
        let mut watched = WATCHED.lock();
        if watched.0.is_empty() {
            *watched = Default::default();
            return;
        }
        let runs = Vec::from_iter(watched.0.values().cloned());
        drop(watched);
        for progress in runs {
            let tasks = progress.lock().tick();
            // The waker of an executor that has gone may panic.
            tasks.into_iter().for_each(|task| _ = catch_unwind(AssertUnwindSafe(|| task.wake())));
        }
    }
}
