//! Keeps the stack shallow when a value in an error owns another error, whose value owns another.
//!
//! Nothing shows from outside that a value owns an error, so the list's own loop cannot free these.
//! A thread counts how many values it is in the middle of dropping. Past a limit, a value waits in a
//! queue until the stack has unwound.

use alloc::vec::Vec;
use core::cell::{Cell, RefCell};
use core::mem::ManuallyDrop;

use super::Value;

const MAX_DEPTH: u8 = 16;

// With no destructor, these work while a thread ends. They own nothing between drops.
std::thread_local! {
    static DEPTH: Cell<u8> = const { Cell::new(0) };
    static QUEUE: ManuallyDrop<RefCell<Vec<Value>>> =
        const { ManuallyDrop::new(RefCell::new(Vec::new())) };
    /// Whether a call further up the stack is emptying the queue.
    static IS_EMPTYING: Cell<bool> = const { Cell::new(false) };
}

/// Counts a drop for as long as it lives. It holds the depth to go back to.
pub(super) struct NestedDrop(u8);

impl NestedDrop {
    /// Returns `None` if the value must go to [`drop_in_turn`] instead.
    #[inline]
    pub(super) fn enter() -> Option<Self> {
        let depth = DEPTH.get();
        (depth < MAX_DEPTH).then(|| Self(DEPTH.replace(depth + 1)))
    }
}

impl Drop for NestedDrop {
    #[inline]
    fn drop(&mut self) {
        DEPTH.set(self.0);
    }
}

/// Queues `value`. The outermost call also empties the queue.
#[cold]
#[inline(never)]
pub(super) fn drop_in_turn(value: Value) {
    /// Goes on with the queue even if a destructor panics.
    struct EmptyQueue;

    impl Drop for EmptyQueue {
        fn drop(&mut self) {
            let _depth = NestedDrop(DEPTH.replace(0));
            while let Some(value) = QUEUE.with(|queue| queue.borrow_mut().pop()) {
                let on_panic = EmptyQueue;
                drop(value);
                core::mem::forget(on_panic);
            }
            QUEUE.with(|queue| queue.take());
            IS_EMPTYING.set(false);
        }
    }

    QUEUE.with(|queue| queue.borrow_mut().push(value));
    if !IS_EMPTYING.replace(true) {
        drop(EmptyQueue);
    }
}
