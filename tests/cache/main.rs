//! `Cache` and the cache attributes.
#![cfg(feature = "cache")]
#![allow(unconditional_recursion, clippy::only_used_in_recursion, reason = "cycles are tested")]

mod clock;
#[path = "../support/heap.rs"]
mod heap;
mod support;

mod many_waits;
mod more_stack;
mod per_thread;
mod set_aside;
mod single_flight;
mod stored_failures;
mod stress;
mod timeouts;
mod value;
mod waiting_cycles;

// Each test in `both` runs once for each attribute, which it knows as `cached`.
#[path = "both"]
mod thread_local {
    use errframe::thread_local_cached as cached;
    #[path = "mod.rs"]
    mod both;
}

#[path = "both"]
mod shared {
    use errframe::shared_cached as cached;
    #[path = "mod.rs"]
    #[allow(clippy::duplicate_mod)]
    mod both;
}
