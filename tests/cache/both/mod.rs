#![forbid(unsafe_code)]

use super::cached;

mod asynchronous;
mod capacity;
mod cycles;
mod expiry;
mod failures;
mod generics;
mod handle;
mod hygiene;
mod keys;
mod memory;
mod model;
mod reentry;
mod shapes;
