//! Uses errframe and the anyhow facade without `std`.
#![no_std]

extern crate alloc;

#[path = "../../shared/errors.rs"]
mod errors;

// This clashes with the handler in `std` if any dependency links that.
#[cfg(feature = "bare")]
#[panic_handler]
fn halt(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {}
}

/// Checks what the macros do.
///
/// # Panics
///
/// Panics if one misbehaves.
pub fn run() {
    errors::run();
    assert_eq!(anyhow::anyhow!("{}", 1).context("why").chain().len(), 2);
}
