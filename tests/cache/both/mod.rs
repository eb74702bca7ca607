#![forbid(unsafe_code)]

use super::cached;

mod asynchronous;
mod capacity;
mod cycles;
mod cycles_recovered;
mod expiry;
mod failures;
mod generics;
mod graphs;
mod handle;
mod hygiene;
mod keys;
mod memory;
mod model;
mod nested_borrows;
mod pool_cycles;
#[cfg(all(
    any(target_os = "linux", target_os = "macos"),
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
mod pool_jobs;
mod pools;
mod reentry;
mod refreshed_cycles;
mod shapes;
mod time_options;
mod unchanged;
mod without_single_flight;
