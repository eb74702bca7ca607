//! errframe beside other error libraries.
//!
//! To add a row, define its way of failing with `design!` in `libraries.rs` and name it in an
//! `each!` here. Another payload against anyhow is one line in `payloads`.

#[path = "../designs/mod.rs"]
mod designs;
mod libraries;
#[path = "../support/mod.rs"]
mod support;

use std::env;
use std::hint::black_box;
use std::io;
use std::pin::pin;
use std::process::Command;
use std::task::{Context as TaskContext, Waker};
use std::thread;
use std::time::Duration;

use designs::lists::CopiedVector;
use designs::{Design, Errframe, Failure, Rethrow, fail, rethrow, stored, succeed};
use libraries::*;
use support::Target::{AtLeast, AtMost, Unbounded};
use support::{Bench, repeat};

/// Names the design whose first failure a child process should time.
const FIRST_FAILURE: &str = "ERRFRAME_BENCH_FIRST_FAILURE";

/// Applies a generic function to each design, and gives an array of the results.
macro_rules! each {
    ($measure:ident $arguments:tt for $($design:ty),+) => {
        [$($measure::<$design> $arguments),+]
    };
}

fn main() {
    if let Ok(name) = env::var(FIRST_FAILURE) {
        each!(print_first_failure(&name) for Errframe, Anyhow, Rootcause);
        return;
    }
    let mut bench = Bench::new();
    bench.in_rounds(80, |bench| {
        success(bench);
        checks(bench);
        fresh_failure(bench);
        if support::peers_capture_stacks() {
            native_stack(bench);
        }
        payloads(bench);
        stored_failure(bench);
        threads(bench);
        futures(bench);
        each!(first_in_thread(bench) for Errframe, Anyhow, Rootcause);
        each!(first_in_process(bench) for Errframe, Anyhow, Rootcause);
    });
    bench.finish();
}

fn success(bench: &mut Bench) {
    fn time<D: Design>(bench: &mut Bench) -> f64 {
        bench.time("success, 8 hops", D::NAME, succeed::<D>)
    }
    let [ours, traced, anyhow, ..] = each!(time(bench) for
        Errframe, Attribute, Anyhow, Bare, Whereat, Tracerr, ErrorStack, Exn, Rootcause, Snafu);
    bench.target("success, against anyhow's `?`", ours / anyhow, AtMost(1.05));
    bench.target("success under `#[traced]`, against anyhow", traced / anyhow, AtMost(1.05));
}

fn checks(bench: &mut Bench) {
    #[inline(never)]
    fn by_ensure(numbers: &[u64], limit: u64) -> errframe::Maybe {
        for &number in numbers {
            errframe::ensure!(number * 3 < limit);
        }
        Ok(())
    }
    #[inline(never)]
    fn by_if(numbers: &[u64], limit: u64) -> errframe::Maybe {
        for &number in numbers {
            if number * 3 >= limit {
                errframe::bail!("too large");
            }
        }
        Ok(())
    }
    let numbers: Vec<u64> = (0..1000).collect();
    let work = "1,000 passing checks";
    let ensure = bench.time(work, "ensure!", || by_ensure(black_box(&numbers), black_box(9000)));
    let plain = bench.time(work, "if", || by_if(black_box(&numbers), black_box(9000)));
    bench.target("a passing `ensure!`, against its `if`", ensure / plain, AtMost(1.05));
}

fn fresh_failure(bench: &mut Bench) {
    fn time<D: Design>(bench: &mut Bench, work: &str) -> f64 {
        bench.time(work, D::NAME, fail::<D>)
    }
    let work = "fresh failure, 8 hops";
    let [ours, traced, many_sites, typed, anyhow, _, vector] = each!(time(bench, work) for
        Errframe, Attribute, ManySites, Typed, Anyhow, Bare, CopiedVector);
    let tracers = each!(time(bench, work) for Whereat, Tracerr, ErrorStack, Exn, Rootcause, Snafu);
    let fastest = tracers.into_iter().fold(f64::NAN, f64::min);
    bench.target("fresh failure, against anyhow recording nothing", ours / anyhow, AtMost(1.0));
    bench.target("the same under `#[traced]`", traced / anyhow, AtMost(1.0));
    bench.target("the same, with three sites in a function", many_sites / anyhow, AtMost(0.9));
    bench.target("a `Traced<E>`, against an `Error`", typed / traced, AtMost(1.05));
    bench.target("fresh failure, against the copied vector", ours / vector, AtMost(0.75));
    bench.target(
        "fresh failure, against the fastest peer with sites",
        ours / fastest,
        AtMost(0.35),
    );

    let work = "a message at each of 8 hops";
    let [just, context, anyhow] = each!(time(bench, work) for Message, Context, AnyhowContext);
    bench.target("messages, against anyhow's `context`", just.max(context) / anyhow, AtMost(1.0));

    let work = "three attachments, 8 hops";
    let [ours, error_stack, rootcause] =
        each!(time(bench, work) for Attached, ErrorStackAttached, RootcauseAttached);
    let what = "attachments, against the faster of error-stack and rootcause";
    bench.target(what, ours / error_stack.min(rootcause), AtMost(0.5));
}

/// Times a trace against the way to get one from anyhow. The standard library reads
/// `RUST_BACKTRACE` once, so this needs a run of its own.
fn native_stack(bench: &mut Bench) {
    let work = "whole path, 8 hops";
    let ours = bench.time(work, ManySites::NAME, fail::<ManySites>);
    let anyhow = bench.time(work, Anyhow::NAME, fail::<Anyhow>);
    bench.target("a trace, against anyhow's backtrace, not printed", ours / anyhow, AtMost(0.02));
}

/// Times a fresh failure against anyhow's, with each of the things that programs fail with.
fn payloads(bench: &mut Bench) {
    /// Both libraries' macros get the same arguments, which may use the `Failure`.
    macro_rules! row {
        ($payload:literal, $target:expr, |$failure:pat_param| $($arguments:tt)+) => {{
            design!(Ours, "errframe", errframe::Error,
                |$failure| errframe::format_err!($($arguments)+), |result| errframe::just!(result));
            design!(Theirs, "anyhow", anyhow::Error,
                |$failure| anyhow::anyhow!($($arguments)+), |result| result?);
            let work = concat!("fresh failure with ", $payload, ", 8 hops");
            let ours = bench.time(work, Ours::NAME, fail::<Ours>);
            let theirs = bench.time(work, Theirs::NAME, fail::<Theirs>);
            bench.target(concat!("fresh failure with ", $payload, ", against anyhow"), ours / theirs, $target);
        }};
    }

    #[derive(Debug, thiserror::Error)]
    #[error("failure {0:?}")]
    struct Large([u64; 6]);

    row!("a literal", AtMost(0.85), |_| "no");
    row!("an io::Error", AtMost(0.9), |failure| io::Error::from_raw_os_error(failure.0 as i32));
    row!("a 48-byte error", AtMost(0.9), |failure| Large([failure.0.into(); 6]));
    row!("a formatted message", AtMost(0.9), |failure| "no user has the id {}", failure.0);
}

fn stored_failure(bench: &mut Bench) {
    fn time<D: Rethrow>(bench: &mut Bench, frames: usize) -> f64 {
        let stored = stored::<D>(frames);
        bench.time(&format!("rethrow, {frames} stored"), D::NAME, || rethrow::<D>(&stored))
    }
    let [ours, anyhow, cloned, ..] =
        each!(time(bench, 9) for Errframe, Anyhow, AnyhowInArc, Whereat, Tracerr, Rootcause);
    each!(time(bench, 509) for Errframe, Anyhow, AnyhowInArc, Whereat, Tracerr, Rootcause);
    let long = time::<Errframe>(bench, 100_000);
    bench.target(
        "rethrow, against an `Arc<anyhow::Error>` wrapped anew",
        ours / anyhow,
        AtMost(0.9),
    );
    bench.target("rethrow, against a clone of that `Arc`", ours / cloned, Unbounded);
    bench.target("rethrow of 100,000 frames, against one of 9", long / ours, AtMost(1.15));
}

fn threads(bench: &mut Bench) {
    fn own<D: Design>(bench: &mut Bench, threads: usize) -> f64 {
        bench.time_apart(
            &format!("own failures, {threads} at once"),
            D::NAME,
            threads,
            || fail::<D>,
        )
    }
    fn shared<D: Rethrow>(bench: &mut Bench) -> f64 {
        let stored = stored::<D>(9);
        bench.time_contended("one shared failure, 2 at once", D::NAME, || || rethrow::<D>(&stored))
    }
    let [one, _] = each!(own(bench, 1) for Errframe, Anyhow);
    let [two, _] = each!(own(bench, 2) for Errframe, Anyhow);
    bench.target("throughput of two threads, against one", 2.0 * one / two, AtLeast(1.8));
    let [ours, anyhow] = each!(shared(bench) for Errframe, Anyhow);
    bench.target("two threads rethrowing one failure, against anyhow", ours / anyhow, AtMost(1.0));
}

fn futures(bench: &mut Bench) {
    let [just, traced, many_sites, anyhow, _] =
        each!(through_async(bench) for Errframe, Attribute, ManySites, Anyhow, Rootcause);
    bench.target("through `async fn`s, against anyhow", just / anyhow, AtMost(1.0));
    bench.target("through traced `async fn`s", traced / anyhow, AtMost(1.0));
    bench.target("through traced `async fn`s of three sites", many_sites / anyhow, AtMost(1.0));
}

fn through_async<D: Design>(bench: &mut Bench) -> f64 {
    async fn origin<D: Design>(number: u32) -> Result<u64, D::Error> {
        if number == 0 { Ok(0) } else { Err(D::origin(Failure(number))) }
    }
    macro_rules! hops {
        ($inner:ident $outer:ident $($rest:ident)*) => {
            async fn $outer<D: Design>(number: u32) -> Result<u64, D::Error> {
                D::hop($inner::<D>(number).await)
            }
            hops!($outer $($rest)*);
        };
        ($last:ident) => {};
    }
    hops!(origin hop1 hop2 hop3 hop4 hop5 hop6 hop7 hop8);

    let time = bench.time("fresh failure, 8 async fns", D::NAME, || {
        pin!(hop8::<D>(black_box(1))).poll(&mut TaskContext::from_waker(Waker::noop()))
    });
    bench.note(format!("the future is {} bytes", size_of_val(&hop8::<D>(1))));
    time
}

/// Times one failure, with the clock already warm.
fn time_one<D: Design>() -> Duration {
    repeat(1, || ());
    repeat(1, fail::<D>)
}

fn first_in_thread<D: Design>(bench: &mut Bench) {
    let first = || {
        // A thread's first allocation sets up the allocator, whoever makes it.
        black_box(Box::new(0));
        time_one::<D>()
    };
    bench
        .time_events("first failure in a thread", D::NAME, || thread::spawn(first).join().unwrap());
}

fn first_in_process<D: Design>(bench: &mut Bench) {
    let mut child = Command::new(env::current_exe().unwrap());
    child.env(FIRST_FAILURE, D::NAME);
    bench.time_events("first failure in a process", D::NAME, || {
        let output = String::from_utf8(child.output().unwrap().stdout).unwrap();
        Duration::from_nanos(output.parse().unwrap())
    });
}

fn print_first_failure<D: Design>(name: &str) {
    if name == D::NAME {
        print!("{}", time_one::<D>().as_nanos());
    }
}
