//! Each thread's stack of the failures that have left a function and that no caller has claimed yet.
//!
//! Nobody claims a failure that untraced code handles, so the height may grow for ever. Only the top
//! records are kept.

use std::cell::Cell;

use super::function::Function;
use super::source::{LOST, Source};

const KEPT: u32 = 32;

/// A failure that has left a function.
#[derive(Clone, Copy)]
pub struct Record {
    /// The height of the stack when the function was entered.
    pub entered_at: u32,
    pub function: &'static Function,
    /// The name of the type of the value that left, or nothing if that is not the function's.
    pub result: &'static str,
    pub path: Source,
    /// Where the function had the failure from.
    pub source: Source,
    /// Its caller has gone on to call the function again, so the failure was handled.
    pub is_passed_over: bool,
}

impl Record {
    /// Returns the name of the function's return type, or nothing if that is not known.
    pub fn returns(&self) -> &'static str {
        Some((self.function.returns)()).filter(|name| !name.is_empty()).unwrap_or(self.result)
    }
}

struct Stack {
    height: Cell<u32>,
    /// How many records have ever been pushed.
    pushed: Cell<u32>,
    /// Each with the height at which it was pushed.
    records: [Cell<Option<(u32, Record)>>; KEPT as usize],
    /// The top record is the last one pushed, and no closure has begun to wait for an item since.
    is_top_fresh: Cell<bool>,
    handed: Cell<Source>,
    /// How often a function has returned a bare error that was an earlier one.
    handed_back: Cell<u32>,
    /// The key and the path of the last blocking function that failed. The functions of its executor stand
    /// between it and its caller, so its record is not on top.
    blocking: Cell<Option<(u32, Source)>>,
}

#[allow(clippy::declare_interior_mutable_const)]
const UNUSED: Cell<Option<(u32, Record)>> = Cell::new(None);

thread_local! {
    // It has no destructor, so it allocates nothing and works while the thread's other locals are dropped.
    static STACK: Stack = const {
        Stack { height: Cell::new(0), pushed: Cell::new(0), records: [UNUSED; KEPT as usize], is_top_fresh: Cell::new(false), handed: Cell::new(LOST), handed_back: Cell::new(0), blocking: Cell::new(None) }
    };
}

#[inline]
pub fn height() -> u32 {
    STACK.with(|stack| stack.height.get())
}

#[inline]
pub fn pushed() -> u32 {
    STACK.with(|stack| stack.pushed.get())
}

#[inline(always)]
pub fn push(record: Record) {
    STACK.with(|stack| {
        let height = stack.height.get();
        stack.records[(height % KEPT) as usize].set(Some((height, record)));
        stack.height.set(height.wrapping_add(1));
        stack.pushed.set(stack.pushed.get().wrapping_add(1));
        stack.is_top_fresh.set(true);
    });
}

#[inline(always)]
fn at(height: u32) -> Option<Record> {
    let (pushed_at, record) = STACK.with(|stack| stack.records[(height % KEPT) as usize].get())?;
    (pushed_at == height).then_some(record)
}

/// Returns the top record, if it is the only one above `height`.
#[inline(always)]
pub fn only_above(height: u32) -> Option<Record> {
    if self::height() == height.wrapping_add(1) { at(height) } else { None }
}

/// Takes off the record that [`only_above`] gave.
#[inline(always)]
pub fn pop() {
    STACK.with(|stack| stack.height.set(stack.height.get().wrapping_sub(1)));
    expect_item();
}

/// Says that no record so far is of the next item that an iterator gives.
#[inline]
pub fn expect_item() {
    STACK.with(|stack| stack.is_top_fresh.set(false));
}

/// Returns the top record, if it was pushed since [`expect_item`].
#[inline]
pub fn fresh() -> Option<Record> {
    if STACK.with(|stack| stack.is_top_fresh.get()) { at(height().wrapping_sub(1)) } else { None }
}

/// Marks the top record as passed over, if it is of a function with this `key`.
#[inline]
pub fn pass_over(key: u32) {
    let top = height().wrapping_sub(1);
    if let Some(record) = at(top).filter(|it| it.function.key == key) {
        let marked = Some((top, Record { is_passed_over: true, ..record }));
        STACK.with(|stack| stack.records[(top % KEPT) as usize].set(marked));
    }
}

/// Takes off all that is above `height`, and returns it, newest first.
pub fn pop_to(height: u32) -> impl Iterator<Item = Record> + Clone {
    let top = self::height();
    // A coroutine with a stack of its own may come back to a lower one.
    let count = (top.wrapping_sub(height) as i32).max(0) as u32;
    STACK.with(|stack| stack.height.set(top.wrapping_sub(count)));
    if count != 0 {
        expect_item();
    }
    (1..count.min(KEPT) + 1).map_while(move |depth| at(top.wrapping_sub(depth)))
}

pub fn hand(source: Source) {
    STACK.with(|stack| stack.handed.set(source));
}

#[inline]
pub fn take_handed() -> Source {
    STACK.with(|stack| stack.handed.replace(LOST))
}

#[inline]
pub fn handed_back() -> u32 {
    STACK.with(|stack| stack.handed_back.get())
}

#[inline]
pub fn count_handed_back() {
    STACK.with(|stack| stack.handed_back.set(stack.handed_back.get().wrapping_add(1)));
}

pub fn set_blocking(key: u32, path: Source) {
    STACK.with(|stack| stack.blocking.set(Some((key, path))));
}

/// Takes the path that [`set_blocking`] was given, if it is that of the function `key`.
pub fn take_blocking(key: u32) -> Option<Source> {
    STACK.with(|stack| {
        let (_, path) = stack.blocking.get().filter(|it| it.0 == key)?;
        stack.blocking.set(None);
        Some(path)
    })
}

/// Returns a number that no other living thread has. Its lowest bit is 0.
#[inline(always)]
pub fn thread() -> u64 {
    STACK.with(|stack| stack as *const Stack as usize as u64)
}
