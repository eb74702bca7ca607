//! Ways to keep frames: the shared vector, the copied vector, one `Arc` per frame, and ours, with
//! and without `unsafe`.

mod designs;
mod support;

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use designs::lists::{ArcPerFrame, CopiedVector, SafeUnrolled, SharedVector};
use designs::{Errframe, Fresh, Hop, Hops64, Path, Rethrow, fail, rethrow, stored, succeed};
use stats_alloc::{INSTRUMENTED_SYSTEM as COUNTED, Region, Stats};
use support::Target::AtMost;
use support::{Bench, repeat};

/// Counts only when asked to, since counting would slow the designs that allocate most.
struct CountOnRequest(AtomicBool);

#[global_allocator]
static HEAP: CountOnRequest = CountOnRequest(AtomicBool::new(false));

// SAFETY: either way, each call goes to the system's allocator unchanged.
#[expect(clippy::undocumented_unsafe_blocks, reason = "the caller's promises are passed on")]
unsafe impl GlobalAlloc for CountOnRequest {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { if self.0.load(Relaxed) { COUNTED.alloc(layout) } else { System.alloc(layout) } }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if self.0.load(Relaxed) {
            unsafe { COUNTED.dealloc(block, layout) }
        } else {
            unsafe { System.dealloc(block, layout) }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if self.0.load(Relaxed) {
            unsafe { COUNTED.realloc(block, layout, size) }
        } else {
            unsafe { System.realloc(block, layout, size) }
        }
    }
}

/// Runs `work` and counts what it does to the heap, leaving out the drop of its result.
fn count<R>(work: impl FnOnce() -> R) -> Stats {
    HEAP.0.store(true, Relaxed);
    let region = Region::new(&COUNTED);
    let result = black_box(work());
    let stats = region.change();
    HEAP.0.store(false, Relaxed);
    drop(result);
    stats
}

fn live_bytes(stats: Stats) -> f64 {
    stats.bytes_allocated as f64 - stats.bytes_deallocated as f64
}

/// Says what one call allocates and leaves behind in the steady state, and what it takes to hold
/// its result.
fn memory<R>(mut once: impl FnMut() -> R) -> String {
    const CALLS: usize = 4096;
    once();
    let dropped = count(|| repeat(CALLS as u64, &mut once));
    let mut results = Vec::with_capacity(CALLS);
    let held = count(|| results.extend((0..CALLS).map(|_| once())));
    format!(
        "{:.1} allocations, {:.0} B retained, {:.0} B if held",
        (dropped.allocations + dropped.reallocations) as f64 / CALLS as f64,
        live_bytes(dropped) / CALLS as f64,
        live_bytes(held) / CALLS as f64,
    )
}

fn time_with_memory<R>(bench: &mut Bench, work: &str, design: &str, once: impl Fn() -> R) {
    bench.time(work, design, &once);
    bench.note_with(|| memory(once));
}

/// Returns the times of a rethrow with 9 and with 509 frames stored.
fn measure<D: Rethrow>(bench: &mut Bench) -> [f64; 2] {
    time_with_memory(bench, "success, 8 hops", D::NAME, succeed::<D>);
    time_with_memory(bench, "fresh, 1 hop", D::NAME, || <Hop<Fresh> as Path<D>>::run(black_box(1)));
    time_with_memory(bench, "fresh, 8 hops", D::NAME, fail::<D>);
    let deep = || <Hops64<Fresh> as Path<D>>::run(black_box(1));
    time_with_memory(bench, "fresh, 64 hops", D::NAME, deep);
    [9, 509].map(|frames| {
        // Each batch stores a new failure, or the shared vector would fill the memory.
        let time =
            bench.time_batches(&format!("rethrow, {frames} stored"), D::NAME, |iterations| {
                let stored = stored::<D>(frames);
                repeat(iterations, || rethrow::<D>(&stored))
            });
        let stored = stored::<D>(frames);
        bench.note_with(|| memory(|| rethrow::<D>(&stored)));
        time
    })
}

/// After more and more rethrows, takes the live heap and the time to rethrow once and read the
/// frames. `scripts/chart.py` draws these rows.
fn growth<D: Rethrow>(bench: &mut Bench, read: impl Fn(&D::Error) -> u64 + Sync) {
    for rethrows in (0..=6).map(|power| 10_u64.pow(power)) {
        let age = || {
            let stored = stored::<D>(9);
            repeat(rethrows, || rethrow::<D>(&stored));
            stored
        };
        bench.time_events(&format!("after {rethrows} rethrows"), D::NAME, || {
            let time = |stored| repeat(4, || rethrow::<D>(stored).map_err(|error| read(&error)));
            let (aged, young) = (age(), stored::<D>(9));
            // Ageing takes long enough for the reading code and the clock to go cold.
            time(&young);
            time(&aged) / 4
        });
        // On a new thread, so that our spare nodes are counted too.
        let bytes =
            || thread::scope(|scope| scope.spawn(|| live_bytes(count(age))).join().unwrap());
        bench.note_with(|| format!("{} B live", bytes()));
    }
}

fn main() {
    let mut bench = Bench::new();
    bench.in_rounds(80, |bench| {
        let [short, long] = measure::<Errframe>(bench);
        measure::<SharedVector>(bench);
        let [_, copied] = measure::<CopiedVector>(bench);
        measure::<ArcPerFrame>(bench);
        measure::<SafeUnrolled>(bench);
        bench.target("rethrow of 509 frames, against one of 9", long / short, AtMost(1.15));
        bench.target(
            "rethrow of 509 frames, against the copied vector",
            long / copied,
            AtMost(0.6),
        );
    });
    bench.in_rounds(21, |bench| {
        growth::<Errframe>(bench, |error| error.frames().map(|f| u64::from(f.line())).sum());
        growth::<SharedVector>(bench, SharedVector::sum_of_lines);
    });
    bench.finish();
}
