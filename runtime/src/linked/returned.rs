//! Each thread's stack of the failures that have left a function and that no caller has claimed yet.
//!
//! Nobody claims a failure that untraced code handles, so the height may grow for ever. Only the top
//! records are kept.

use std::cell::Cell;

use super::source::{LOST, NONE, Source};

const KEPT: u32 = 32;

/// A failure that has left a function.
#[derive(Clone, Copy)]
pub struct Record {
    /// The height of the stack when the function was entered.
    pub entered_at: u32,
    pub key: u32,
    /// The name of the function's return type, or nothing if that is not known.
    pub returns: &'static str,
    pub path: Source,
}

struct Stack {
    height: Cell<u32>,
    /// Each with the height at which it was pushed.
    records: [Cell<(u32, Record)>; KEPT as usize],
    handed: Cell<Source>,
}

#[allow(clippy::declare_interior_mutable_const)]
const UNUSED: Cell<(u32, Record)> =
    Cell::new((0, Record { entered_at: 0, key: 0, returns: "", path: NONE }));

thread_local! {
    // It has no destructor, so it allocates nothing and works while the thread's other locals are dropped.
    static STACK: Stack = const {
        Stack { height: Cell::new(0), records: [UNUSED; KEPT as usize], handed: Cell::new(LOST) }
    };
}

#[inline]
pub fn height() -> u32 {
    STACK.with(|stack| stack.height.get())
}

pub fn push(record: Record) {
    STACK.with(|stack| {
        let height = stack.height.get();
        stack.records[(height % KEPT) as usize].set((height, record));
        stack.height.set(height.wrapping_add(1));
    });
}

/// Takes off all that is above `height`, and returns it, newest first.
pub fn pop_to(height: u32) -> impl Iterator<Item = Record> + Clone {
    let top = self::height();
    // A coroutine with a stack of its own may come back to a lower one.
    let count = (top.wrapping_sub(height) as i32).max(0) as u32;
    STACK.with(|stack| stack.height.set(top.wrapping_sub(count)));
    (1..count.min(KEPT) + 1).map_while(move |depth| {
        let at = top.wrapping_sub(depth);
        let (pushed_at, record) = STACK.with(|stack| stack.records[(at % KEPT) as usize].get());
        (pushed_at == at).then_some(record)
    })
}

pub fn hand(source: Source) {
    STACK.with(|stack| stack.handed.set(source));
}

#[inline]
pub fn take_handed() -> Source {
    STACK.with(|stack| stack.handed.replace(LOST))
}

/// Returns a number that no other living thread has. Its lowest bit is 0.
pub fn thread() -> u64 {
    STACK.with(|stack| stack as *const Stack as usize as u64)
}
