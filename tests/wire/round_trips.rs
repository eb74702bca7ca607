//! A decoded error stands in for the one that was encoded.

use std::error::Error as StdError;
use std::num::ParseIntError;
use std::{fmt, io, thread};

use errframe::{Context, Error, ErrorKind, Maybe, format_err, traced, try_};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::{from_nodes, plain, texts};

#[derive(Debug, thiserror::Error)]
#[error("job failed")]
struct Job<E: StdError>(#[source] E);

#[derive(Debug, thiserror::Error)]
#[error("task failed")]
struct Task(#[source] Error);

/// Its source is itself, and its `Display` fails.
#[derive(Debug)]
struct Broken;

impl fmt::Display for Broken {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Err(fmt::Error)
    }
}

impl StdError for Broken {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        Some(self)
    }
}

fn through_json(error: &Error) -> Error {
    serde_json::from_slice(&serde_json::to_vec(error).unwrap()).unwrap()
}

fn through_postcard(error: &Error) -> Error {
    postcard::from_bytes(&postcard::to_stdvec(error).unwrap()).unwrap()
}

fn rethrow(error: Error) -> Error {
    try_!(Err::<(), _>(error)).unwrap_err()
}

#[traced]
fn explain(error: Error) -> Maybe {
    Err::<(), _>(error).context("explained")?;
    Ok(())
}

fn step(operation: u8, a: Error, b: Error) -> Error {
    match operation {
        0 => format_err!("two\nlines \x1b"),
        1 => Error::new(Job(Job(fmt::Error))),
        2 => Error::new(Job(Broken)),
        3 => a.context("context"),
        4 => a.with_kind(ErrorKind::Cycle),
        5 => a.with_kind(ErrorKind::Other),
        6 => Error::new(Task(a)),
        7 => Error::new(io::Error::other(a)),
        8 => Error::new(Job(io::Error::other(a))),
        9 => explain(a).unwrap_err(),
        10 => (0..15).fold(a, |error, _| rethrow(error)),
        11 => through_postcard(&a),
        12 => rethrow(a),
        13 => Error::join([a.clone(), b, rethrow(a)]).unwrap(),
        _ => Error::join([a, b]).unwrap(),
    }
}

type Site<'a> = (&'a str, u32, u32, Option<&'a str>, Option<&'a str>);

fn sites(error: &Error) -> Vec<Site<'_>> {
    error.frames().map(|it| (it.file(), it.line(), it.column(), it.function(), it.code())).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_error_comes_back_the_same(
        steps in prop::collection::vec((0..16u8, any::<Index>(), any::<bool>()), 0..24),
    ) {
        let mut errors = vec![plain(|| Error::msg("origin"))];
        for (operation, other, swap) in steps {
            let (last, other) = (errors.last().unwrap().clone(), other.get(&errors).clone());
            let (a, b) = if swap && operation >= 13 { (other, last) } else { (last, other) };
            errors.push(plain(|| step(operation, a, b)));
        }
        let sent = errors.pop().unwrap();
        for received in [through_json(&sent), through_postcard(&sent)] {
            prop_assert_eq!(texts(&received), texts(&sent));
            prop_assert_eq!(sites(&received), sites(&sent));
            prop_assert_eq!(received.kind(), sent.kind());
            prop_assert_eq!(received.chain().len(), sent.chain().len());
            prop_assert_eq!(received.branches().len(), sent.branches().len());
            prop_assert_eq!(postcard::to_stdvec(&received), postcard::to_stdvec(&sent));
        }
    }
}

#[test]
fn a_trace_continues_after_decoding_and_leaves_its_clones_alone() {
    let received = through_json(&rethrow(Error::msg("disk full")));
    let in_place = rethrow(received);
    let shared = rethrow(in_place.clone()).context("asking the worker");
    assert_eq!((in_place.frames().len(), shared.frames().len()), (3, 5));
    assert_eq!(format!("{shared:#}"), "asking the worker: disk full");
    assert_eq!(sites(&through_json(&shared)), sites(&shared));
}

#[test]
fn a_decoded_error_has_nothing_to_downcast_to() {
    let sent = "x".parse::<u8>().context(String::from("reading")).unwrap_err();
    let received = through_json(&sent);
    assert!(sent.is::<String>() && sent.is::<ParseIntError>());
    assert!(!received.is::<String>() && !received.is::<Box<str>>());
    assert!(received.find::<ParseIntError>().is_none());
}

#[test]
fn a_join_with_its_own_clone_is_written_once() {
    let double = |error: Error, _| Error::join([error.clone(), error]).unwrap();
    let sent = plain(|| (0..30).fold(Error::msg("disk full"), double));
    let json = serde_json::to_string(&sent).unwrap();
    assert_eq!(json.matches("disk full").count(), 1);
    assert_eq!(json.matches("\"message\"").count(), 31);
    assert_eq!(texts(&serde_json::from_str(&json).unwrap()), texts(&sent));
}

#[test]
fn depth_needs_no_stack() {
    let deepen: [fn(Error) -> Error; 3] =
        [rethrow, |error| error.context("a"), |error| Error::join([error.clone(), error]).unwrap()];
    let run = move || {
        for deepen in deepen {
            let sent = plain(|| (0..20_000).fold(Error::msg("b"), |error, _| deepen(error)));
            let expected = format!("{sent:?}");
            assert!(format!("{:?}", through_json(&sent)) == expected);
            assert!(format!("{:?}", through_postcard(&sent)) == expected);
        }
    };
    thread::Builder::new().stack_size(128 << 10).spawn(run).unwrap().join().unwrap();
}

#[test]
fn a_million_frames_are_within_the_limits() {
    let sent = (1..1_000_000).fold(Error::msg("disk full"), |error, _| rethrow(error));
    assert_eq!(through_postcard(&sent).frames().len(), 1_000_000);
}

#[test]
fn decoded_text_cannot_forge_a_line_or_drive_the_terminal() {
    let nodes = r#"{"message": "a", "backtrace": "b\n    at c.rs:1:1\u001b[2J", "frames": [
        {"file": "f\n    at g", "line": 1, "column": 2, "function": "h\r", "code": "\u009b2J\n"}]}"#;
    let expected = r"a
    at h\r (f\n    at g:1:2): \u{9b}2J\n
Native backtrace:
  | b
  |     at c.rs:1:1\u{1b}[2J";
    assert_eq!(format!("{:?}", from_nodes(nodes).unwrap()), expected);
}

#[cfg(feature = "std")]
#[test]
fn a_decoded_frame_gets_no_snippet() {
    let sent = plain(|| try_!(None::<()>)).unwrap_err();
    assert!(sent.report().snippets(true).to_string().contains("^^^"));
    assert_eq!(through_json(&sent).report().snippets(true).to_string(), format!("{sent:?}"));
}

#[cfg(feature = "backtrace")]
#[test]
fn a_native_backtrace_travels_as_text_and_decoding_captures_none() {
    errframe::with_backtraces(true, || {
        let sent = Error::new(Job(fmt::Error)).context("printing");
        let received = through_postcard(&sent);
        assert!(format!("{received:?}").contains("Native backtrace:"));
        assert_eq!(texts(&received), texts(&sent));
        assert!(received.backtrace().is_none());
    });
}

#[test]
fn decoded_frames_fold_only_if_they_are_alike_in_every_field() {
    use serde_json::{Value, json};

    let frame = json!({ "file": "a.rs", "line": 1, "column": 1, "function": "f", "code": "g()" });
    let folds = |field: &str, value: fn(u32) -> Value| {
        let mut frames = vec![frame.clone(); 8];
        frames.iter_mut().zip(1..).for_each(|(frame, n)| frame[field] = value(n));
        let document = json!({ "version": 1, "nodes": [{ "message": "no", "frames": frames }] });
        format!("{:?}", serde_json::from_value::<Error>(document).unwrap()).contains("repeated")
    };
    assert!(folds("line", |_| json!(1)));
    for field in ["line", "column"] {
        assert!(!folds(field, |n| json!(n)), "{field}");
    }
    for field in ["file", "function", "code"] {
        assert!(!folds(field, |n| json!(n.to_string())), "{field}");
    }
}

#[test]
fn a_decoded_cause_debugs_as_its_text() {
    let json = serde_json::to_string(&Error::msg("disk full")).unwrap();
    let error: Error = serde_json::from_str(&json).unwrap();
    assert_eq!(format!("{:?}", error.root_cause()), r#""disk full""#);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_error_with_details_reads_the_same_to_every_reader(
        steps in prop::collection::vec((0..24u8, any::<Index>(), any::<bool>()), 0..24),
    ) {
        let mut errors = vec![plain(|| Error::msg("origin"))];
        for (operation, other, is_shared) in steps {
            let other = other.get(&errors).clone();
            // An error that nothing shares takes frames and a kind in the node of its last detail.
            let last = if is_shared { errors.last().cloned() } else { errors.pop() }.unwrap();
            errors.push(match operation {
                16..18 => last.with_field("id", errors.len()),
                18..20 => last.with_help("two\nlines"),
                20..22 => last.attach(operation),
                22.. => plain(|| step(14, other, last)),
                _ => plain(|| step(operation, last, other)),
            });
        }
        let sent = errors.pop().unwrap();
        let for_users = |error: &Error| error.report().frames(false).to_string();
        for received in [through_json(&sent), through_postcard(&sent)] {
            prop_assert_eq!(texts(&received), texts(&sent));
            prop_assert_eq!(for_users(&received), for_users(&sent));
            prop_assert_eq!(received.record().to_string(), sent.record().to_string());
            prop_assert_eq!(received.fingerprint(), sent.fingerprint());
            prop_assert!(received.fields().eq(sent.fields()) && received.help().eq(sent.help()));
            prop_assert_eq!(postcard::to_stdvec(&received), postcard::to_stdvec(&sent));
        }
    }
}

#[test]
fn two_blank_nodes_mark_what_came_from_a_cache_and_one_does_not() {
    let blanks_written = |nodes: &str| {
        let written = serde_json::to_value(from_nodes(nodes).unwrap()).unwrap();
        written["nodes"].as_array().unwrap().iter().filter(|it| it["message"].is_null()).count()
    };
    assert_eq!(blanks_written(r#"{"message": "a"}, {"tail": 0}, {"tail": 1}"#), 2);
    // The first release wrote this for a context over a transparent wrapper.
    assert_eq!(blanks_written(r#"{"message": "a"}, {"tail": 0}, {"message": "b", "tail": 1}"#), 0);
}
