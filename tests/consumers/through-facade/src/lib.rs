//! Reaches errframe only through another crate.

use facade as library;

#[path = "../../shared/by_path.rs"]
mod by_path;

fn half(n: i8) -> facade::Maybe<i8> {
    facade::ensure_even!(n + 2);
    Ok(n / 2)
}

/// Checks what the macros do.
///
/// # Panics
///
/// Panics if one misbehaves.
pub fn run() {
    by_path::run();
    assert_eq!(half(4).unwrap(), 2);
    assert!(half(3).unwrap_err().frames().map(|frame| frame.file()).eq([file!()]));
}
