//! `Cache` and the cache attributes beside other caches, each bounded at 65,536 entries unless its row says not.
//!
//! It uses the ordinary allocator. `caches/bytes.rs` counts their bytes.

#[path = "caches/designs.rs"]
mod designs;
mod support;

use std::hint::black_box;
use std::ops::RangeFrom;
use std::thread;
use std::time::Duration;

use designs::{Design, compute, designs};
use errframe::{shared_cached, thread_local_cached};
use support::Target::{AtLeast, AtMost};
use support::{Bench, repeat};

/// The keys that the hits go round.
const KEYS: u64 = 1024;

// Hits have caches of their own, since a full one may refuse their keys.
designs!(warm, 65_536);
designs!(tiny, 128);
designs!(small, 1024);
designs!(medium, 10_000);
designs!(large, 65_536);

fn main() {
    let mut bench = Bench::new();
    bench.in_rounds(80, |bench| {
        local_hits(bench);
        text_hits(bench);
        shared_hits(bench);
        threads(bench);
        first_call_in_a_thread(bench);
    });
    misses(&mut bench);
    bench.finish();
}

/// Stores `keys` keys, a power of two, and returns a call that goes round them in a scattered order.
fn next_hit(function: fn(u64) -> u64, keys: u64) -> impl FnMut() -> u64 {
    let function = black_box(function);
    (0..keys).for_each(|key| _ = function(key));
    let mut key = 0;
    move || {
        key = (key + 397) & (keys - 1);
        function(key)
    }
}

fn hits(bench: &mut Bench, work: &str, keys: u64, (name, function): Design) -> f64 {
    bench.time(work, name, next_hit(function, keys))
}

fn local_hits(bench: &mut Bench) {
    #[thread_local_cached(handle = handle)]
    fn counted(n: u64) -> u64 {
        compute(n)
    }
    #[thread_local_cached(ttl = Duration::from_secs(3600))]
    fn timed(n: u64) -> u64 {
        compute(n)
    }
    #[thread_local_cached(error_ttl = Duration::from_secs(1), cache_if = Result::is_ok)]
    fn with_unused_options(n: u64) -> Result<u64, ()> {
        Ok(compute(n))
    }
    #[thread_local_cached]
    fn without_options(n: u64) -> Result<u64, ()> {
        Ok(compute(n))
    }
    #[cached::macros::cached]
    fn unbounded(n: u64) -> u64 {
        compute(n)
    }
    // One key is the best case of an LRU list, which then moves nothing.
    for (work, keys) in [("thread-local hit, one key", 1), ("thread-local hit, 1,024 keys", KEYS)] {
        let [ours, memoize, cached, unbounded, ..] = [
            warm::LOCAL,
            warm::MEMOIZE,
            warm::CACHED,
            ("cached, unbounded", unbounded),
            ("errframe with `handle`", counted),
            ("errframe with `ttl`", timed),
        ]
        .map(|design| hits(bench, work, keys, design));
        let what = format!("{work}, against the faster of cached and memoize");
        bench.target(&what, ours / memoize.min(cached).min(unbounded), AtMost(0.8));
    }
    let designs: [Design; 2] = [
        ("errframe", |n| without_options(n).unwrap_or_default()),
        ("errframe with `error_ttl` and `cache_if`", |n| {
            with_unused_options(n).unwrap_or_default()
        }),
    ];
    let [plain, with_options] =
        designs.map(|design| hits(bench, "thread-local hit, an `Ok`", KEYS, design));
    bench.target(
        "options that do not concern a hit, against none",
        with_options / plain,
        AtMost(1.05),
    );
}

/// The peers get `'static` text, without which they would copy the key at each call.
fn text_hits(bench: &mut Bench) {
    #[thread_local_cached]
    fn ours(text: &str) -> usize {
        text.len()
    }
    #[memoize::memoize(Capacity: 65_536)]
    fn by_memoize(text: &'static str) -> usize {
        text.len()
    }
    #[cached::macros::cached(max_size = 65_536)]
    fn by_cached(text: &'static str) -> usize {
        text.len()
    }
    let texts = || Vec::from_iter((0..KEYS).map(|n| &*format!("settings/{n}.toml").leak()));
    let mut time = |name, function: fn(&'static str) -> usize| {
        // Stored from one copy and read with another, so that every design compares the bytes.
        texts().into_iter().for_each(|text| _ = function(text));
        let (function, mut texts) = (black_box(function), texts().into_iter().cycle());
        bench.time("thread-local hit, `&str` key", name, || texts.next().map(function));
    };
    time(warm::LOCAL.0, ours);
    time(warm::MEMOIZE.0, by_memoize);
    time(warm::CACHED.0, by_cached);
}

fn shared_hits(bench: &mut Bench) {
    #[shared_cached(handle = handle)]
    fn counted(n: u64) -> u64 {
        compute(n)
    }
    let [ours, value, quick_cache, moka, _] = [
        warm::SHARED,
        warm::VALUE,
        warm::QUICK_CACHE,
        warm::MOKA,
        ("errframe with `handle`", counted),
    ]
    .map(|design| hits(bench, "shared hit", KEYS, design));
    bench.target("shared hit, against a bare quick_cache lookup", ours / quick_cache, AtMost(1.25));
    bench.target("hit on a `Cache`, against quick_cache", value / quick_cache, AtMost(1.1));
    bench.target("shared hit, against moka", ours / moka, AtMost(1.0));
}

fn threads(bench: &mut Bench) {
    let mut apart = |work, threads, (name, function): Design| {
        bench.time_apart(work, name, threads, || next_hit(function, KEYS))
    };
    // It shows how far the machine itself scales: two hardware threads of one core do not.
    let control: Design = ("no cache, arithmetic only", |n| {
        (0..16).fold(n, |sum, step| sum.wrapping_add(black_box(n ^ step)))
    });
    let designs = [warm::LOCAL, control, warm::MEMOIZE];
    let [one, ..] = designs.map(|design| apart("hit, on one new thread", 1, design));
    let [two, ..] = designs.map(|design| apart("hit, on each of two threads", 2, design));
    bench.target("thread-local throughput, two threads against one", 2.0 * one / two, AtLeast(1.8));

    for (name, function) in [warm::SHARED, warm::VALUE, warm::QUICK_CACHE, warm::MOKA, warm::CACHED]
    {
        bench.time_contended("shared hit, on each of two threads", name, || {
            next_hit(function, KEYS)
        });
    }
}

fn time_one_call(function: fn(u64) -> u64) -> Duration {
    repeat(1, || function(black_box(0)))
}

fn first_call_in_a_thread(bench: &mut Bench) {
    for (name, function) in [warm::LOCAL, warm::MEMOIZE] {
        let first = move || {
            // A thread's first allocation sets up the allocator, whoever makes it.
            black_box(Box::new(0));
            time_one_call(function)
        };
        let event = || thread::spawn(first).join().unwrap();
        bench.time_events("first call in a thread: set-up and miss", name, event);
    }
}

/// A cache that is filled when it is first timed, so that a filtered run fills no other.
struct FullCache {
    design: Design,
    keys: RangeFrom<u64>,
}

impl FullCache {
    fn time_misses(&mut self, capacity: u64, iterations: u64) -> Duration {
        let function = black_box(self.design.1);
        // It turns over a few times first, as a cache in use has.
        while self.keys.start < 4 * capacity {
            self.keys.next().map(function);
        }
        repeat(iterations, || self.keys.next().map(function))
    }
}

fn misses(bench: &mut Bench) {
    let mut sizes = [
        (tiny::CAPACITY, tiny::ALL),
        (small::CAPACITY, small::ALL),
        (medium::CAPACITY, medium::ALL),
        (large::CAPACITY, large::ALL),
    ]
    .map(|(capacity, designs)| (capacity, designs.map(|design| FullCache { design, keys: 0.. })));
    bench.in_rounds(40, |bench| {
        for (capacity, caches) in &mut sizes {
            let work = format!("miss in a full cache of {capacity}");
            let [ours, memoize, cached, ..] = caches.each_mut().map(|cache| {
                bench.time_batches(&work, cache.design.0, |n| cache.time_misses(*capacity, n))
            });
            let what = format!("thread-local {work}, against the faster of cached and memoize");
            bench.target(&what, ours / memoize.min(cached), AtMost(1.3));
        }
    });
}
