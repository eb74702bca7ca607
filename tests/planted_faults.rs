//! Real faults, which `scripts/sanitize` expects each tool to catch. `cargo test` does not run them.

use std::hint::black_box;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::{mem, ptr, thread};

use errframe::Error;

#[test]
fn use_after_free() {
    let error = Error::msg(String::from("freed"));
    let text = black_box(error.downcast_ref::<String>().unwrap().as_ptr());
    drop(error);
    // SAFETY: none. The text went with the error.
    black_box(unsafe { text.read_volatile() });
}

#[test]
fn leak() {
    for _ in 0..100 {
        mem::forget(black_box(Error::msg("lost")));
    }
}

#[test]
fn race() {
    let error = Error::msg(0_u64);
    let written = AtomicU8::new(0);
    let write = || {
        let number = black_box(ptr::from_ref(error.downcast_ref::<u64>().unwrap()).cast_mut());
        // SAFETY: none. Two threads write to a value that they share.
        unsafe { number.write_volatile(1) };
        // A thread that ended before the other began would be ordered before it. This orders nothing.
        written.fetch_add(1, Relaxed);
        while written.load(Relaxed) < 2 {
            thread::yield_now();
        }
    };
    thread::scope(|scope| {
        scope.spawn(write);
        scope.spawn(write);
    });
}
