//! Counts the bytes that threads leave behind when they fail and end. `check` builds and runs it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};
use std::thread;

use errframe::{Context, Error, Maybe, format_err};

struct Counting;

static LIVE_BYTES: AtomicIsize = AtomicIsize::new(0);

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to the system's allocator as it came.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE_BYTES.fetch_add(layout.size() as isize, Relaxed);
        // SAFETY: as above.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        LIVE_BYTES.fetch_sub(layout.size() as isize, Relaxed);
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

/// Uses each kind of spare: nodes, a string, and a box for a large value.
fn fail() {
    let failure: Maybe = Err(format_err!("thread {:?}", thread::current().id()));
    drop(failure.context("working"));
    drop(Error::msg("large").attach([0_u64; 8]));
}

fn main() {
    let threads = |count| (0..count).for_each(|_| thread::spawn(fail).join().unwrap());
    threads(1);
    let before = LIVE_BYTES.load(Relaxed);
    threads(100);
    assert_eq!(LIVE_BYTES.load(Relaxed) - before, 0, "bytes left by 100 threads");
    println!("thread-locals that use keys: ok");
}
