//! One failure is cached and rethrown a million times. Its trace and the heap stay the same size.

use std::alloc::System;

use errframe::{ErrorKind, Maybe, bail, thread_local_cached, traced};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const CALLS: u32 = 1_000_000;

fn bar() -> Maybe<u32> {
    bail!(kind: ErrorKind::Unimplemented, "bar is not implemented")
}

#[traced]
#[thread_local_cached]
fn foo() -> Maybe<u32> {
    Ok(bar()? + 1)
}

#[traced]
fn test() -> Maybe<u32> {
    foo()
}

fn live_bytes() -> usize {
    let stats = HEAP.stats();
    stats.bytes_allocated - stats.bytes_deallocated
}

fn main() {
    for call in 1..=CALLS {
        let Err(error) = test() else { continue };
        if call == 1 || call == CALLS {
            println!("call {call}: {error:?}");
            println!("live heap: {} bytes\n", live_bytes());
        }
    }
}
