//! Moves a call to a new stack when the thread's own is running out.
//!
//! `stacker` does the same, but every build of it needs a C compiler for the target.

#[cfg_attr(
    all(
        any(target_os = "linux", target_os = "macos"),
        any(target_arch = "x86_64", target_arch = "aarch64"),
        not(miri)
    ),
    path = "unix.rs"
)]
#[cfg_attr(all(windows, not(miri)), path = "windows.rs")]
mod system;

use core::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::stack_pointer;

/// A new stack is vast, since a program that has made its own stacks for a deep recursion cannot tell that it
/// is on ours. Only what is used takes memory, but all of it counts against a limit on the address space.
const VAST_BYTES: usize = 1 << 30;
const SHARES_OF_ADDRESS_SPACE: usize = 256;
const LEAST_BYTES: usize = 4 << 20;

std::thread_local! {
    static HAS_MOVED: Cell<bool> = const { Cell::new(false) };
}

/// Calls `f` with at least seven eighths of the room that the thread began with. How much is left of a stack
/// that the program made itself cannot be known, so there `leaves_unknown` decides.
pub(crate) fn with_more_stack(leaves_unknown: impl FnOnce() -> bool, f: &mut dyn FnMut()) {
    let here = stack_pointer();
    let (stack, had_moved) = (system::bounds(here), HAS_MOVED.get());
    // Each new stack is at least twice the size of the last, so half of it is enough.
    let may_use = stack.len() / if had_moved { 2 } else { 8 };
    let is_low = if stack.contains(&here) { stack.end - here > may_use } else { leaves_unknown() };
    if !is_low {
        return f();
    }
    let mut outcome = None;
    HAS_MOVED.set(true);
    for bytes in [VAST_BYTES.min(system::address_space() / SHARES_OF_ADDRESS_SPACE), 0] {
        if outcome.is_none() {
            // A panic must not unwind from one stack into another.
            let mut call = || outcome = Some(catch_unwind(AssertUnwindSafe(&mut *f)));
            let bytes = bytes.max(stack.len().saturating_mul(2)).max(LEAST_BYTES);
            system::try_on_new_stack(bytes, &mut call);
        }
    }
    HAS_MOVED.set(had_moved);
    match outcome {
        None => f(),
        Some(outcome) => outcome.unwrap_or_else(|panic| resume_unwind(panic)),
    }
}
