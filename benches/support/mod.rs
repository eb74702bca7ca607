//! Times rival ways of doing one job with criterion, and prints their ratios as a table.
#![allow(dead_code, reason = "each benchmark uses a part of this")]

use std::fmt::Write;
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode};

/// For each case, in each round.
const SAMPLES: usize = 10;

/// The quantile for batches. Other work on the machine only ever adds time.
const FASTEST: f64 = 0.01;

/// One run of a benchmark. Ratios mean something only within a run.
pub struct Bench {
    criterion: Criterion,
    rows: Vec<Row>,
    last_row: usize,
    targets: String,
}

struct Row {
    work: String,
    design: String,
    /// In nanoseconds, fastest first.
    samples: Vec<f64>,
    /// Which sample stands for them all, as a share of the way from the fastest.
    quantile: f64,
    note: String,
}

impl Row {
    fn nanoseconds(&self) -> f64 {
        let index = (self.samples.len() as f64 * self.quantile) as usize;
        self.samples.get(index).copied().unwrap_or(f64::NAN)
    }
}

/// What a ratio should be.
#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    AtLeast(f64),
}

impl Bench {
    pub fn new() -> Self {
        let capture =
            ["RUST_LIB_BACKTRACE", "RUST_BACKTRACE"].into_iter().find_map(std::env::var_os);
        if capture.is_some_and(|setting| setting != "0") {
            eprintln!("warning: peers capture native stacks; set RUST_BACKTRACE=0 to compare");
        }
        let criterion = Criterion::default()
            .warm_up_time(Duration::from_millis(3))
            .measurement_time(Duration::from_millis(10))
            .sample_size(SAMPLES)
            .nresamples(1_001)
            .configure_from_args();
        Self { criterion, rows: Vec::new(), last_row: 0, targets: String::new() }
    }

    /// Runs `cases` several times over and pools their samples, so that a slow spell of the machine
    /// cannot fall on one design alone. The targets are those of the last round, which sees them all.
    pub fn in_rounds(&mut self, rounds: usize, mut cases: impl FnMut(&mut Self)) {
        let earlier = self.targets.len();
        for _ in 0..rounds {
            self.targets.truncate(earlier);
            cases(self);
        }
    }

    /// Times `once`, with the drop of what it returns. Gives the nanoseconds, or NaN if the
    /// command line filters this case out.
    pub fn time<R>(&mut self, work: &str, design: &str, mut once: impl FnMut() -> R) -> f64 {
        self.time_batches(work, design, |iterations| repeat(iterations, &mut once))
    }

    /// As `time`, for a `batch` that sets itself up and says how long its iterations took.
    pub fn time_batches(
        &mut self,
        work: &str,
        design: &str,
        mut batch: impl FnMut(u64) -> Duration,
    ) -> f64 {
        let mut samples = Vec::new();
        let mut group = self.criterion.benchmark_group(work);
        group.sampling_mode(SamplingMode::Flat).bench_function(design, |bencher| {
            bencher.iter_custom(|iterations| {
                let elapsed = batch(iterations);
                samples.push(elapsed.as_secs_f64() * 1e9 / iterations as f64);
                elapsed
            });
        });
        group.finish();
        // The earlier batches were the warm-up.
        samples.drain(..samples.len().saturating_sub(SAMPLES));
        self.pool(work, design, samples, FASTEST)
    }

    /// Times new threads that share nothing. On each, `prepare` gives the call to repeat.
    pub fn time_apart<R, F: FnMut() -> R>(
        &mut self,
        work: &str,
        design: &str,
        threads: usize,
        prepare: impl Fn() -> F + Sync,
    ) -> f64 {
        let samples = (0..SAMPLES).map(|_| on_threads(threads, &prepare));
        self.pool(work, design, samples.collect(), FASTEST)
    }

    /// As `time_apart`, for two threads that contend. It gives the median, since the fastest
    /// batches are those in which they happened not to meet.
    pub fn time_contended<R, F: FnMut() -> R>(
        &mut self,
        work: &str,
        design: &str,
        prepare: impl Fn() -> F + Sync,
    ) -> f64 {
        self.record(work, design, vec![on_threads(2, &prepare)])
    }

    /// Adds times of single events, in nanoseconds, which criterion cannot take. Gives the median.
    pub fn record(&mut self, work: &str, design: &str, samples: Vec<f64>) -> f64 {
        self.pool(work, design, samples, 0.5)
    }

    fn pool(&mut self, work: &str, design: &str, samples: Vec<f64>, quantile: f64) -> f64 {
        let known = self.rows.iter().position(|row| row.work == work && row.design == design);
        self.last_row = known.unwrap_or_else(|| {
            let (work, design) = (work.to_owned(), design.to_owned());
            self.rows.push(Row {
                work,
                design,
                samples: Vec::new(),
                quantile,
                note: String::new(),
            });
            self.rows.len() - 1
        });
        let row = &mut self.rows[self.last_row];
        row.samples.extend(samples);
        row.samples.sort_by(f64::total_cmp);
        row.nanoseconds()
    }

    /// Puts a remark, such as a count of bytes, beside the last row.
    pub fn note(&mut self, note: String) {
        self.rows[self.last_row].note = note;
    }

    /// Adds a line to the table of targets.
    pub fn target(&mut self, what: &str, ratio: f64, target: Target) {
        let (met, bound) = match target {
            Target::AtMost(bound) => (ratio <= bound, format!("≤ {bound}×")),
            Target::AtLeast(bound) => (ratio >= bound, format!("≥ {bound}×")),
        };
        if !ratio.is_nan() {
            let verdict = if met { "met" } else { "**missed**" };
            writeln!(self.targets, "| {what} | {ratio:.2}× | {bound} | {verdict} |").unwrap();
        }
    }

    /// Prints the tables. Each time is also given as a multiple of the first one for its work.
    pub fn finish(self) {
        println!("\n| work | design | ns | ratio | note |\n|---|---|--:|--:|---|");
        let mut rows: Vec<_> = self.rows.iter().filter(|row| !row.samples.is_empty()).collect();
        rows.sort_by_key(|row| self.rows.iter().position(|other| other.work == row.work));
        for row @ Row { work, design, note, .. } in &rows {
            let nanoseconds = row.nanoseconds();
            let first = rows.iter().find(|row| row.work == *work).unwrap().nanoseconds();
            println!(
                "| {work} | {design} | {nanoseconds:.1} | {:.2}× | {note} |",
                nanoseconds / first
            );
        }
        println!("\n| target | measured | bound | |\n|---|--:|--:|---|\n{}", self.targets);
    }
}

/// Runs `once` again and again, and says how long that took.
pub fn repeat<R>(iterations: u64, mut once: impl FnMut() -> R) -> Duration {
    let start = Instant::now();
    for _ in 0..iterations {
        black_box(&once());
    }
    start.elapsed()
}

/// Gives the nanoseconds for a call on each of several threads, from the first start to the last
/// end, so that threads that took turns cannot look parallel.
fn on_threads<R, F: FnMut() -> R>(threads: usize, prepare: &(impl Fn() -> F + Sync)) -> f64 {
    const CALLS: u64 = 50_000;
    let ready = AtomicUsize::new(0);
    let run = || {
        let mut once = prepare();
        repeat(CALLS, &mut once);
        // Waking from a `Barrier` can take as long as the calls.
        ready.fetch_add(1, Relaxed);
        while ready.load(Relaxed) < threads {
            thread::yield_now();
        }
        let start = Instant::now();
        (start, start + repeat(CALLS, once))
    };
    let spans: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(run)).collect();
        workers.into_iter().map(|worker| worker.join().unwrap()).collect()
    });
    let (start, end) = spans.into_iter().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap();
    (end - start).as_secs_f64() * 1e9 / CALLS as f64
}
