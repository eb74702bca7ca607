//! Clippy's lints match the shape of code, which any expansion would hide. Clippy makes no program, so
//! the attributes give it each body as it was written.

use std::env;
use std::path::Path;

/// Tells whether clippy is the compiler. `cfg(clippy)` would tell too, but only by having each item
/// parsed or expanded twice.
pub fn is_compiler() -> bool {
    let compiler = env::args_os().next().unwrap_or_default();
    Path::new(&compiler).file_stem().is_some_and(|name| name == "clippy-driver")
}
