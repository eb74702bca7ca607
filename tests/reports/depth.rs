//! A million frames print on a small stack.

use std::fmt::{self, Write};
use std::{io, thread};

use errframe::{Error, try_};

use crate::{Job, join, plain};

const FRAMES: usize = 1_000_000;

#[derive(Default)]
struct Counter {
    bytes: usize,
    lines: usize,
}

impl Write for Counter {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.bytes += text.len();
        self.lines += usize::from(text.starts_with('\n'));
        Ok(())
    }
}

type Deepen = fn(Error, usize) -> Error;

const RETHROW: Deepen = |error, _| try_!(Err::<(), _>(error)).unwrap_err();
const CONTEXT: Deepen = |error, step| error.context(step);
const JOIN: Deepen = |error, _| join([error.clone(), error]);

/// Builds, prints and drops an error on a 128 KiB stack, and returns the lines of its report.
fn lines_of(steps: usize, deepen: Deepen, origin_first: bool) -> usize {
    let run = move || {
        let error = plain(|| (0..steps).fold(Error::msg("origin"), deepen));
        let mut counter = Counter::default();
        write!(counter, "{}", error.report().origin_first(origin_first)).unwrap();
        assert!(counter.bytes < 128 * counter.lines, "{} bytes", counter.bytes);
        write!(Counter::default(), "{error}{error:#}").unwrap();
        counter.lines + 1
    };
    thread::Builder::new().stack_size(128 << 10).spawn(run).unwrap().join().unwrap()
}

#[test]
fn plain_frames() {
    assert_eq!(lines_of(FRAMES, RETHROW, false), 4);
}

#[test]
fn frames_with_context() {
    assert_eq!(lines_of(FRAMES, CONTEXT, false), 2 * FRAMES + 2);
}

#[test]
fn nested_joins() {
    assert_eq!(lines_of(FRAMES, JOIN, false), 3 * FRAMES + 2);
}

#[test]
fn origin_first_does_not_recurse_either() {
    assert_eq!([RETHROW, CONTEXT, JOIN].map(|it| lines_of(20_000, it, true)), [4, 40_002, 60_002]);
}

#[test]
fn errors_wrapped_in_foreign_ones() {
    assert!(lines_of(20_000, |error, _| Error::new(Job(error)), false) < 10);
    assert!(lines_of(20_000, |error, _| Error::new(io::Error::other(error)), false) < 10);
}

#[test]
fn a_tail_under_many_branches_is_formatted_once() {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    static CALLS: AtomicUsize = AtomicUsize::new(0);

    struct Counted;

    impl fmt::Display for Counted {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "call {}", CALLS.fetch_add(1, Relaxed))
        }
    }

    let error = plain(|| Error::join(vec![Error::msg("origin").context(Counted); 1_000]).unwrap());
    write!(Counter::default(), "{error:?}{error:#}").unwrap();
    assert_eq!(CALLS.load(Relaxed), 2);
}
