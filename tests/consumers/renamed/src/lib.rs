//! Depends on errframe under another name.

use frames as library;

#[path = "../../shared/by_path.rs"]
mod by_path;

/// Checks what the macros do.
pub fn run() {
    by_path::run();
}
