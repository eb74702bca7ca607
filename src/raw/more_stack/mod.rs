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

use core::ptr;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// The sizes to try. Only what is used takes memory. The first is vast, since a program that has made its own
/// stacks for a deep recursion cannot tell that it is on ours. The second is for a limited address space.
const LEAST_BYTES: [usize; 2] = [if usize::BITS < 64 { 16 << 20 } else { 1 << 30 }, 4 << 20];

/// Calls `f`, on a stack of at least twice the size if half of this one is used. How much is left of a stack
/// that the program made itself cannot be known, so there `leaves_unknown` decides.
pub(crate) fn with_more_stack(leaves_unknown: impl FnOnce() -> bool, f: &mut dyn FnMut()) {
    let here = ptr::from_ref(&f).addr();
    let stack = system::bounds(here);
    let is_low =
        if stack.contains(&here) { here - stack.start < stack.len() / 2 } else { leaves_unknown() };
    let mut outcome = None;
    for least in LEAST_BYTES {
        if is_low && outcome.is_none() {
            // A panic must not unwind from one stack into another.
            let mut call = || outcome = Some(catch_unwind(AssertUnwindSafe(&mut *f)));
            system::try_on_new_stack(stack.len().saturating_mul(2).max(least), &mut call);
        }
    }
    match outcome {
        None => f(),
        Some(outcome) => outcome.unwrap_or_else(|panic| resume_unwind(panic)),
    }
}
