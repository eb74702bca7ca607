//! What the cache needs of threads, from shuttle. Taking any lock lets another thread run first.

use std::time::Duration;

pub(super) use shuttle::thread::{Builder, Thread, current, park, sleep};
pub(super) use shuttle::thread_local;

thread_local!(pub(super) static IS_WORKER: std::cell::Cell<bool> = std::cell::Cell::new(false));

pub(super) fn index_in_pool() -> Option<usize> {
    IS_WORKER.with(|is_worker| is_worker.get().then_some(0))
}

/// Shuttle's threads have stacks that the system does not know.
pub(super) fn with_more_stack(_: impl FnOnce() -> bool, f: &mut dyn FnMut()) {
    f();
}

pub(super) fn stack_pointer() -> usize {
    0
}

pub(super) struct CallFrame {
    pub(super) stack_pointer: usize,
    pub(super) function: usize,
    pub(super) may_catch: bool,
}

pub(super) fn walk_callers(_: &mut dyn FnMut(CallFrame) -> bool) {}

fn take_turns<G>(try_lock: impl Fn() -> Option<G>) -> G {
    loop {
        sleep(Duration::ZERO);
        if let Some(guard) = try_lock() {
            return guard;
        }
    }
}

#[derive(Default)]
pub(super) struct Mutex<T>(parking_lot::Mutex<T>);

impl<T> Mutex<T> {
    pub(super) const fn new(value: T) -> Self {
        Mutex(parking_lot::Mutex::new(value))
    }

    pub(super) fn lock(&self) -> parking_lot::MutexGuard<'_, T> {
        take_turns(|| self.0.try_lock())
    }
}

#[derive(Default)]
pub(super) struct RwLock<T>(parking_lot::RwLock<T>);

impl<T> RwLock<T> {
    pub(super) fn read(&self) -> parking_lot::RwLockReadGuard<'_, T> {
        take_turns(|| self.0.try_read())
    }

    pub(super) fn try_upgradable_read(
        &self,
    ) -> Option<parking_lot::RwLockUpgradableReadGuard<'_, T>> {
        sleep(Duration::ZERO);
        self.0.try_upgradable_read()
    }

    pub(super) fn write(&self) -> parking_lot::RwLockWriteGuard<'_, T> {
        take_turns(|| self.0.try_write())
    }
}
