//! Every macro and attribute, on edition 2024.

extern crate alloc;

#[path = "../../shared/caches.rs"]
pub mod caches;
#[path = "../../shared/errors.rs"]
mod errors;

/// Checks what the macros do.
pub fn run() {
    errors::run();
    caches::run();
}
