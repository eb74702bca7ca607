//! The cache attributes beside other caches. Each is bounded at 65,536 entries.

mod support;

use std::alloc::System;
use std::hint::black_box;
use std::sync::LazyLock;
use std::thread;
use std::time::Duration;

use errframe::{shared_cached, thread_local_cached};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use support::Target::{AtLeast, AtMost};
use support::{Bench, on_threads, repeat};

// For the bytes per entry. It slows whatever allocates, which no timed hit does except those whose
// rows say that they copy the key.
#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const CAPACITY: u64 = 65_536;

/// The keys that the hits go round.
const KEYS: u64 = 1024;

fn compute(n: u64) -> u64 {
    n ^ 0x55
}

#[thread_local_cached]
fn local(n: u64) -> u64 {
    compute(n)
}

#[thread_local_cached(handle = local_handle)]
fn local_counted(n: u64) -> u64 {
    compute(n)
}

#[thread_local_cached(ttl = Duration::from_secs(3600))]
fn local_timed(n: u64) -> u64 {
    compute(n)
}

#[shared_cached]
fn shared(n: u64) -> u64 {
    compute(n)
}

#[shared_cached(handle = shared_handle)]
fn shared_counted(n: u64) -> u64 {
    compute(n)
}

#[memoize::memoize(Capacity: 65_536)]
fn by_memoize(n: u64) -> u64 {
    compute(n)
}

#[cached::macros::cached(max_size = 65_536)]
fn by_cached(n: u64) -> u64 {
    compute(n)
}

fn by_quick_cache(n: u64) -> u64 {
    static CACHE: LazyLock<quick_cache::sync::Cache<u64, u64>> =
        LazyLock::new(|| quick_cache::sync::Cache::new(CAPACITY as usize));
    CACHE.get(&n).unwrap_or_else(|| {
        CACHE.get_or_insert_with(&n, || Ok::<_, ()>(compute(n))).unwrap_or_default()
    })
}

fn by_moka(n: u64) -> u64 {
    static CACHE: LazyLock<moka::sync::Cache<u64, u64>> =
        LazyLock::new(|| moka::sync::Cache::new(CAPACITY));
    CACHE.get_with(n, || compute(n))
}

/// A function pointer keeps each design's code out of the timing loop, as a real call would.
type Design = (&'static str, fn(u64) -> u64);

const LOCAL: Design = ("errframe, thread-local", local);
const SHARED: Design = ("errframe, shared", shared);
const MEMOIZE: Design = ("memoize", by_memoize);
const CACHED: Design = ("cached", by_cached);
const QUICK_CACHE: Design = ("quick_cache", by_quick_cache);
const MOKA: Design = ("moka", by_moka);

fn main() {
    let mut bench = Bench::new();
    // First, while the caches are empty.
    let bytes = [LOCAL, SHARED, MEMOIZE, CACHED, QUICK_CACHE, MOKA].map(|design| {
        let (first_call, per_entry) = thread::spawn(move || memory(design)).join().unwrap();
        (design, format!("{first_call} B after one call, {per_entry} B an entry when full"))
    });
    local_hits(&mut bench);
    text_hits(&mut bench);
    shared_hits(&mut bench);
    threads(&mut bench);
    first_call(&mut bench);
    for ((name, function), note) in bytes {
        let mut keys = 1 << 32..;
        let function = black_box(function);
        keys.by_ref().take(CAPACITY as usize).for_each(|key| _ = function(key));
        bench.time("miss in a full cache", name, || keys.next().map(function));
        bench.note(note);
    }
    bench.finish();
}

/// Returns the bytes held after one call, and for each entry of a full cache.
fn memory((_, function): Design) -> (usize, usize) {
    let region = Region::new(HEAP);
    let held = || region.change().bytes_allocated - region.change().bytes_deallocated;
    function(0);
    let first_call = held();
    (1..CAPACITY).for_each(|key| _ = function(key));
    (first_call, held() / CAPACITY as usize)
}

/// Times calls that go round `keys` stored keys, a power of two, in a scattered order.
fn hit_batch(function: fn(u64) -> u64, keys: u64, iterations: u64) -> Duration {
    let function = black_box(function);
    (0..keys).for_each(|key| _ = function(key));
    let mut key = 0;
    repeat(iterations, || {
        key = (key + 397) & (keys - 1);
        function(key)
    })
}

fn hits(bench: &mut Bench, work: &str, keys: u64, (name, function): Design) -> f64 {
    bench.time_batches(work, name, |iterations| hit_batch(function, keys, iterations))
}

fn local_hits(bench: &mut Bench) {
    for (work, keys) in [("thread-local hit, 1,024 keys", KEYS), ("thread-local hit, one key", 1)] {
        let [ours, memoize, cached, ..] = [
            LOCAL,
            MEMOIZE,
            CACHED,
            ("errframe with `handle`", local_counted),
            ("errframe with `ttl`", local_timed),
        ]
        .map(|design| hits(bench, work, keys, design));
        let what = format!("{work}, against the faster of cached and memoize");
        bench.target(&what, ours / memoize.min(cached), AtMost(0.8));
    }
}

fn text_hits(bench: &mut Bench) {
    #[thread_local_cached]
    fn ours(text: &str) -> usize {
        text.len()
    }
    #[memoize::memoize(Capacity: 65_536)]
    fn memoized(text: String) -> usize {
        text.len()
    }
    #[cached::macros::cached(max_size = 65_536)]
    fn cached_length(text: String) -> usize {
        text.len()
    }
    let texts = Vec::from_iter((0..KEYS).map(|n| format!("settings/service-{n}.toml")));
    let mut time = |name, function: fn(&str) -> usize| {
        let (function, mut texts) = (black_box(function), texts.iter().cycle());
        bench
            .time("thread-local hit, `&str` key", name, || texts.next().map(|text| function(text)));
    };
    time(LOCAL.0, ours);
    time("memoize, which copies the key", |text| memoized(text.to_owned()));
    time("cached, which copies the key", |text| cached_length(text.to_owned()));
}

fn shared_hits(bench: &mut Bench) {
    let [ours, quick_cache, moka, _] =
        [SHARED, QUICK_CACHE, MOKA, ("errframe with `handle`", shared_counted)]
            .map(|design| hits(bench, "shared hit", KEYS, design));
    bench.target("shared hit, against a bare quick_cache lookup", ours / quick_cache, AtMost(1.25));
    bench.target("shared hit, against moka", ours / moka, AtMost(1.0));
}

fn threads(bench: &mut Bench) {
    let mut time = |work, threads, (name, function): Design| {
        bench.time_batches(work, name, |iterations| {
            on_threads(threads, || hit_batch(function, KEYS, iterations))
        })
    };
    let one = time("hit, on one new thread", 1, LOCAL);
    let [two, ..] = [LOCAL, SHARED, QUICK_CACHE, MOKA, CACHED]
        .map(|design| time("hit, on each of two threads", 2, design));
    bench.target("thread-local throughput, two threads against one", 2.0 * one / two, AtLeast(1.8));
}

/// A cache is set up once, so each sample needs a new thread, or a new instantiation.
fn first_call(bench: &mut Bench) {
    for (name, function) in [LOCAL, MEMOIZE] {
        let first = move || {
            // A thread's first allocation sets up the allocator, whoever makes it.
            black_box(Box::new(0));
            repeat(1, || function(black_box(1))).as_secs_f64() * 1e9
        };
        let samples = (0..301).map(|_| thread::spawn(first).join().unwrap());
        bench.record("first call in a thread: set-up and miss", name, samples.collect());
    }

    #[shared_cached]
    fn fresh<const N: u64>(n: u64) -> u64 {
        compute(n)
    }
    let functions: [fn(u64) -> u64; 5] =
        [fresh::<0>, fresh::<1>, fresh::<2>, fresh::<3>, fresh::<4>];
    let samples = functions.map(|function| repeat(1, || function(1)).as_secs_f64() * 1e9);
    bench.record("first call in a process: set-up and miss", SHARED.0, samples.into());
}
