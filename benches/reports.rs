//! Printing, encoding and decoding at 10, 10,000 and 100,000 frames, and a log record beside `{:?}`.
//!
//! ```text
//! RUST_BACKTRACE=0 cargo bench --bench reports --features serde
//! ```

mod support;

use std::fmt::Write;

use errframe::{Error, Maybe, format_err, just, try_};
use support::{Bench, Target, repeat};

const FRAMES: [usize; 3] = [10, 10_000, 100_000];

/// Passes through one of four sites, in an order that never repeats enough to fold.
fn hop(error: Error, step: usize) -> Error {
    let failure: Maybe = Err(error);
    let failure = match (step.count_ones() % 2, (step + 1).count_ones() % 2) {
        (0, 0) => try_!(failure),
        (0, _) => try_!(failure),
        (_, 0) => try_!(failure),
        _ => try_!(failure),
    };
    failure.unwrap_err()
}

fn plain(frames: usize) -> Error {
    (1..frames).fold(format_err!("disk full"), hop)
}

fn recursion(frames: usize) -> Error {
    (1..frames).fold(format_err!("disk full"), |error, _| hop(error, 0))
}

fn contexts(frames: usize) -> Error {
    (1..frames).fold(format_err!("disk full"), Error::context)
}

fn nested_joins(frames: usize) -> Error {
    let join = |error, _| Error::join([error, format_err!("no route")]).unwrap();
    (0..frames / 2).fold(format_err!("disk full"), join)
}

/// Makes a chain of functions, each of which calls the next.
macro_rules! callers {
    ($last:ident) => {};
    ($caller:ident $callee:ident $($rest:ident)*) => {
        fn $caller(request: &str) -> Maybe<u16> {
            Ok(just!($callee(request)))
        }
        callers!($callee $($rest)*);
    };
}

callers!(serve route authorize find_user connect settings read_port parse_port);

fn parse_port(text: &str) -> Maybe<u16> {
    Ok(just!(text.parse()))
}

/// Times what a log does with one failure of nine frames.
fn logging(bench: &mut Bench, work: &str, error: &Error) {
    assert_eq!(error.frames().len(), 9);
    let (mut text, mut bytes) = (String::new(), Vec::new());
    let report = bench.time(work, "{:?}", || {
        text.clear();
        write!(text, "{error:?}")
    });
    let json = bench.time(work, "record, as JSON", || {
        bytes.clear();
        serde_json::to_writer(&mut bytes, &error.record())
    });
    bench.time(work, "record, as a line", || {
        text.clear();
        write!(text, "{}", error.record())
    });
    bench.time(work, "fingerprint", || error.fingerprint());
    bench.target(
        &format!("{work}: a JSON record against the report"),
        json / report,
        Target::AtMost(1.0),
    );
}

/// Times one job at each size. `prepare` gives the job, which gives the bytes that it handled.
fn scale<J: FnMut() -> usize>(bench: &mut Bench, work: &str, prepare: impl Fn(usize) -> J) {
    let [_, middle, large] = FRAMES.map(|frames| {
        // Prepared at its first batch, so that a case that is filtered out costs nothing.
        let mut job = None;
        let nanoseconds = bench.time_batches(work, &format!("{frames} frames"), |calls| {
            repeat(calls, job.get_or_insert_with(|| prepare(frames)))
        });
        bench.note_with(|| format!("{} bytes", prepare(frames)()));
        nanoseconds
    });
    bench.target(&format!("{work}: ten times the frames"), large / middle, Target::AtMost(12.0));
}

/// Makes a job that writes into one buffer again and again, as a logger does.
fn printing(error: Error, origin_first: bool) -> impl FnMut() -> usize {
    let mut text = String::new();
    move || {
        text.clear();
        write!(text, "{}", error.report().origin_first(origin_first)).unwrap();
        text.len()
    }
}

fn encoding(error: Error, encode: fn(&Error, &mut Vec<u8>)) -> impl FnMut() -> usize {
    let mut bytes = Vec::new();
    move || {
        bytes.clear();
        encode(&error, &mut bytes);
        bytes.len()
    }
}

fn decoding(error: &Error) -> impl FnMut() -> usize + use<> {
    let bytes = postcard::to_stdvec(error).unwrap();
    move || postcard::from_bytes::<Error>(&bytes).map(|_| bytes.len()).unwrap()
}

fn to_json(error: &Error, bytes: &mut Vec<u8>) {
    serde_json::to_writer(bytes, error).unwrap();
}

fn to_record(error: &Error, bytes: &mut Vec<u8>) {
    serde_json::to_writer(bytes, &error.record()).unwrap();
}

fn to_postcard(error: &Error, bytes: &mut Vec<u8>) {
    postcard::to_io(error, bytes).unwrap();
}

fn main() {
    let mut bench = Bench::new();
    bench.in_rounds(20, cases);
    bench.finish();
}

fn cases(b: &mut Bench) {
    logging(b, "log 9 frames", &try_!(serve("http")).unwrap_err());
    let explained =
        try_!(route("http"), "reading the port").unwrap_err().context("serving /users/7");
    logging(b, "log 9 frames with contexts and a field", &explained.with_field("request_id", 7));
    scale(b, "print recursion", |frames| printing(recursion(frames), false));
    scale(b, "print plain frames, origin first", |frames| printing(plain(frames), true));
    let shapes: [(_, fn(_) -> _); 3] =
        [("plain frames", plain), ("contexts", contexts), ("nested joins", nested_joins)];
    for (shape, make) in shapes {
        scale(b, &format!("print {shape}"), |frames| printing(make(frames), false));
        scale(b, &format!("record {shape}, JSON"), |frames| encoding(make(frames), to_record));
        scale(b, &format!("encode {shape}, JSON"), |frames| encoding(make(frames), to_json));
        scale(b, &format!("encode {shape}, postcard"), |frames| {
            encoding(make(frames), to_postcard)
        });
        scale(b, &format!("decode {shape}, postcard"), |frames| decoding(&make(frames)));
    }
}
