//! The two ways to take samples: criterion's, and short turns for `scripts/measure`.

use std::env;
use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode};

/// Set by `scripts/measure`, to a number of rounds or to nothing for each benchmark's own number.
const ROUNDS: &str = "ERRFRAME_BENCH_ROUNDS";

/// How long a batch should take in a turn: far above the clock's cost, and below a time slice.
const BATCH: Duration = Duration::from_micros(500);

/// A turn ends at this many samples, or after `LONG_TURN` if a single call is slow.
const SAMPLES_IN_TURN: usize = 10;
const LONG_TURN: Duration = Duration::from_millis(20);

pub enum Sampler {
    /// Each case runs once, under criterion and its command line.
    Criterion { criterion: Box<Criterion>, has_measured: bool },
    /// Each case has a short turn in every round. With filters, only those cases run whose
    /// `work/design` contains one.
    Turns { rounds: Option<usize>, filters: Vec<String> },
}

impl Sampler {
    pub fn from_environment() -> Self {
        let Ok(rounds) = env::var(ROUNDS) else {
            let criterion = Criterion::default()
                .warm_up_time(Duration::from_millis(300))
                .measurement_time(Duration::from_secs(1))
                .sample_size(50)
                .configure_from_args();
            return Self::Criterion { criterion: Box::new(criterion), has_measured: false };
        };
        Self::Turns {
            rounds: (!rounds.is_empty()).then(|| rounds.parse().expect("a number of rounds")),
            filters: env::args().skip(1).filter(|argument| argument != "--bench").collect(),
        }
    }

    pub fn rounds(&self, usual: usize) -> usize {
        match self {
            Self::Criterion { .. } => 1,
            Self::Turns { rounds, .. } => rounds.unwrap_or(usual),
        }
    }

    /// Gives samples in nanoseconds for a call, or none if the command line leaves this case out.
    /// `batch` makes so many calls, and says how long they took without their set-up. In a turn it
    /// is asked for `fewest_calls` or more.
    pub fn sample(
        &mut self,
        work: &str,
        design: &str,
        fewest_calls: u64,
        batch: &mut dyn FnMut(u64) -> Duration,
    ) -> Vec<f64> {
        match self {
            Self::Criterion { criterion, has_measured } => {
                let samples = under_criterion(criterion, work, design, batch);
                // With `--list` nothing runs, and with `--test` one call.
                *has_measured |= samples.len() > 1;
                samples
            }
            Self::Turns { filters, .. } => {
                let name = format!("{work}/{design}");
                let is_chosen = filters.is_empty() || filters.iter().any(|f| name.contains(f));
                if is_chosen { one_turn(fewest_calls, batch) } else { Vec::new() }
            }
        }
    }

    /// Ends the run, and says whether it measured anything.
    pub fn finish(self) -> bool {
        let Self::Criterion { criterion, has_measured } = self else { return true };
        criterion.final_summary();
        has_measured
    }
}

fn nanoseconds_each(elapsed: Duration, calls: u64) -> f64 {
    elapsed.as_secs_f64() * 1e9 / calls as f64
}

fn under_criterion(
    criterion: &mut Criterion,
    work: &str,
    design: &str,
    batch: &mut dyn FnMut(u64) -> Duration,
) -> Vec<f64> {
    let mut batches = Vec::new();
    let mut group = criterion.benchmark_group(work);
    group.sampling_mode(SamplingMode::Flat).bench_function(design, |bencher| {
        bencher.iter_custom(|calls| {
            let elapsed = batch(calls);
            batches.push((calls, elapsed));
            elapsed
        });
    });
    group.finish();
    // The measured batches are all of one size. Those of other sizes were the warm-up.
    let size = batches.last().map(|&(calls, _)| calls);
    batches.retain(|&(calls, _)| Some(calls) == size);
    batches.into_iter().map(|(calls, elapsed)| nanoseconds_each(elapsed, calls)).collect()
}

fn one_turn(mut calls: u64, batch: &mut dyn FnMut(u64) -> Duration) -> Vec<f64> {
    // Finding the size of a batch is also the warm-up.
    loop {
        let start = Instant::now();
        batch(calls);
        if start.elapsed() >= BATCH {
            break;
        }
        calls *= 2;
    }
    let (start, mut samples) = (Instant::now(), Vec::new());
    while samples.len() < SAMPLES_IN_TURN && start.elapsed() < LONG_TURN {
        samples.push(nanoseconds_each(batch(calls), calls));
    }
    samples
}
