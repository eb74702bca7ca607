//! Times rival ways of doing one job, and prints their ratios as a table.
//!
//! Under `cargo bench` each case is an ordinary criterion benchmark named `work/design`. Under
//! `scripts/measure` the cases take short turns, round after round, which makes ratios steadier.
#![allow(dead_code, reason = "each benchmark uses a part of this")]

mod sampler;
mod table;

use std::backtrace::{Backtrace, BacktraceStatus};
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use sampler::Sampler;
pub use table::Target;
use table::{Summary, Table};

/// Enough to warm a new thread up, and for two threads to overlap.
const CALLS_ON_THREAD: u64 = 50_000;

/// One run of a benchmark. Ratios mean something only within a run.
///
/// Each method that times a case gives its nanoseconds, or NaN if a filter leaves the case out.
pub struct Bench {
    sampler: Sampler,
    table: Table,
}

impl Bench {
    pub fn new() -> Self {
        if peers_capture_stacks() {
            eprintln!("warning: peers capture native stacks; set RUST_BACKTRACE=0 to compare");
        }
        Self { sampler: Sampler::from_environment(), table: Table::default() }
    }

    /// Runs `cases` once. Under `scripts/measure` it runs them `rounds` times and pools their
    /// samples, so that a slow spell of the machine cannot fall on one design alone.
    pub fn in_rounds(&mut self, rounds: usize, mut cases: impl FnMut(&mut Self)) {
        for _ in 0..self.sampler.rounds(rounds) {
            cases(self);
        }
    }

    /// Times `once`, with the drop of what it returns.
    pub fn time<R>(&mut self, work: &str, design: &str, mut once: impl FnMut() -> R) -> f64 {
        self.time_batches(work, design, |calls| repeat(calls, &mut once))
    }

    /// As `time`, for a `batch` that sets itself up and says how long its calls took.
    pub fn time_batches(
        &mut self,
        work: &str,
        design: &str,
        batch: impl FnMut(u64) -> Duration,
    ) -> f64 {
        self.case(work, design, Summary::FirstPercentile, 1, batch)
    }

    /// Times what can happen only once after its set-up, such as a first call. Gives the median.
    pub fn time_events(
        &mut self,
        work: &str,
        design: &str,
        mut event: impl FnMut() -> Duration,
    ) -> f64 {
        // A batch counts as its median, or one interrupted event would outweigh all the others.
        self.case(work, design, Summary::Median, 1, |events| {
            let mut times: Vec<_> = (0..events).map(|_| event()).collect();
            times.sort();
            times[times.len() / 2] * events as u32
        })
    }

    /// Times new threads that share nothing. On each, `prepare` gives the call to repeat.
    pub fn time_apart<R, F: FnMut() -> R>(
        &mut self,
        work: &str,
        design: &str,
        threads: usize,
        prepare: impl Fn() -> F + Sync,
    ) -> f64 {
        let batch = |calls| on_threads(threads, calls, &prepare);
        self.case(work, design, Summary::FirstPercentile, CALLS_ON_THREAD, batch)
    }

    /// As `time_apart`, for two threads that contend. It gives the median, since the fastest
    /// batches are those in which they happened not to meet.
    pub fn time_contended<R, F: FnMut() -> R>(
        &mut self,
        work: &str,
        design: &str,
        prepare: impl Fn() -> F + Sync,
    ) -> f64 {
        let batch = |calls| on_threads(2, calls, &prepare);
        self.case(work, design, Summary::Median, CALLS_ON_THREAD, batch)
    }

    /// Adds nanoseconds that were taken already to the table, and gives their median. Criterion
    /// does not see them, so use `time_events` for what can be repeated.
    pub fn record(&mut self, work: &str, design: &str, samples: Vec<f64>) -> f64 {
        self.pool(work, design, Summary::Median, samples)
    }

    fn case(
        &mut self,
        work: &str,
        design: &str,
        summary: Summary,
        fewest_calls: u64,
        mut batch: impl FnMut(u64) -> Duration,
    ) -> f64 {
        let samples = self.sampler.sample(work, design, fewest_calls, &mut batch);
        self.pool(work, design, summary, samples)
    }

    fn pool(&mut self, work: &str, design: &str, summary: Summary, samples: Vec<f64>) -> f64 {
        let row = self.table.row(work, design, summary);
        row.samples.extend(samples);
        row.nanoseconds()
    }

    /// Puts a remark, such as a count of bytes, beside the last case.
    pub fn note(&mut self, note: String) {
        self.table.last_row().note = note;
    }

    /// As `note`, for a remark that takes work. That is done once, and only if the case ran.
    pub fn note_with(&mut self, note: impl FnOnce() -> String) {
        let row = self.table.last_row();
        if !row.samples.is_empty() && row.note.is_empty() {
            row.note = note();
        }
    }

    /// Adds a line to the table of targets, unless the ratio is NaN.
    pub fn target(&mut self, what: &str, ratio: f64, target: Target) {
        self.table.set_target(what, ratio, target);
    }

    /// Prints the tables.
    pub fn finish(self) {
        if self.sampler.finish() {
            println!("\n{}", self.table.to_markdown());
        }
    }
}

pub fn peers_capture_stacks() -> bool {
    Backtrace::capture().status() == BacktraceStatus::Captured
}

/// Runs `once` again and again, and says how long that took.
pub fn repeat<R>(iterations: u64, mut once: impl FnMut() -> R) -> Duration {
    let start = Instant::now();
    for _ in 0..iterations {
        black_box(&once());
    }
    start.elapsed()
}

/// Says how long `calls` take on each of several threads, from the first start to the last end, so
/// that threads that took turns cannot look parallel.
fn on_threads<R, F: FnMut() -> R>(
    threads: usize,
    calls: u64,
    prepare: &(impl Fn() -> F + Sync),
) -> Duration {
    let ready = AtomicUsize::new(0);
    let run = || {
        let mut once = prepare();
        repeat(CALLS_ON_THREAD, &mut once);
        // Waking from a `Barrier` can take as long as the calls.
        ready.fetch_add(1, Relaxed);
        while ready.load(Relaxed) < threads {
            thread::yield_now();
        }
        let start = Instant::now();
        (start, start + repeat(calls, once))
    };
    let spans: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(run)).collect();
        workers.into_iter().map(|worker| worker.join().unwrap()).collect()
    });
    let (start, end) = spans.into_iter().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap();
    end - start
}
