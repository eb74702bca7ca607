//! The log record, as a line and as JSON.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use errframe::{Error, ErrorKind, Maybe, ensure, try_};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::{Request, Status, join, on_a_small_stack, plain, unnumbered};

const LIMIT: usize = 64 << 10;

/// Returns the record as JSON, having checked what holds of every record.
fn object(error: &Error) -> Value {
    let (line, json) =
        (error.record().to_string(), serde_json::to_string(&error.record()).unwrap());
    for text in [&line, &json] {
        assert!(text.len() <= LIMIT, "{} bytes", text.len());
        assert!(!text.contains(|it: char| it.is_control() || "\u{2028}\u{202e}".contains(it)));
    }
    let object: Value = json.parse().unwrap();
    assert_eq!(line.ends_with(" truncated=true"), object["truncated"]);
    object
}

fn ends(list: &Value) -> (&Value, &Value) {
    let list = list.as_array().unwrap();
    (&list[0], &list[list.len() - 1])
}

fn rethrow(error: Error) -> Error {
    try_!(Err::<(), _>(error)).unwrap_err()
}

fn sample() -> Error {
    let error = Error::new(Request(Status(503))).with_field("id", 1).with_field("host", "db");
    let error = rethrow(error).with_kind(ErrorKind::TimedOut).with_help("retry");
    error.context("fetching").with_field("id", 2).attach(3)
}

#[test]
fn the_object_has_every_key() {
    let error = sample();
    let frames = error.frames().map(|it| {
        json!({ "function": it.function(), "file": it.file(), "line": it.line(), "column": it.column() })
    });
    let expected = json!({
        "message": "fetching",
        "causes": ["request failed", "status 503"],
        "kind": "TimedOut",
        "fields": { "id": "2", "host": "db" },
        "help": ["retry"],
        "frames": frames.collect::<Vec<_>>(),
        "branches": [],
        "fingerprint": format!("{:016x}", error.fingerprint()),
        "cached": false,
        "truncated": false,
    });
    assert_eq!(object(&error), expected);
    assert!(postcard::to_stdvec(&error.record()).is_ok());
}

#[test]
fn the_line_has_the_keys_that_are_not_empty() {
    let error = sample();
    let at = "tests/reports/records.rs:L:C";
    let expected = format!(
        "message=\"fetching\" causes=[\"request failed\",\"status 503\"] kind=TimedOut \
         fields={{id=\"2\",host=\"db\"}} help=[\"retry\"] \
         frames=[\"{at}\",\"reports::records::rethrow ({at})\",\"{at}\"] fingerprint={:016x}",
        error.fingerprint()
    );
    assert_eq!(unnumbered(format!("{:9}", error.record()).replace(r"\\", "/")), expected);
}

#[test]
fn each_branch_is_a_whole_record_even_if_it_shares_its_failure() {
    let stored = sample();
    let inner = join([stored.clone(), Error::msg("no route")]);
    let error = join([rethrow(stored.clone()).with_field("id", 9), stored, inner]);
    let expected: Vec<_> = error.branches().iter().map(object).collect();
    assert_eq!(object(&error)["branches"], json!(expected));
    assert_eq!(expected[2]["branches"][1]["message"], "no route");
    assert!(error.record().to_string().contains(r#"},{message="no route" kind=Other frames=["#));
}

#[test]
fn text_is_escaped_and_cannot_leave_its_quotes() {
    let forged = "a\" kind=Cycle\\\n\tb\r\x1b[2J\u{9b}\u{202e}";
    let error =
        Error::msg(forged).context(forged).with_help(forged).with_field("x=\"1\" y", forged);
    let (object, kept) = (object(&error), "a\" kind=Cycle\\\n\tb\\r\\u{1b}[2J\\u{9b}\\u{202e}");
    let texts = [&object["message"], &object["causes"][0], &object["help"][0]];
    assert_eq!(texts, [kept; 3]);
    assert_eq!(object["fields"], json!({ "x=\"1\" y": kept }));
    let field = format!(r#" fields={{"x=\"1\" y"={}}} "#, json!(kept));
    assert!(error.record().to_string().contains(&field));
}

#[test]
fn it_holds_no_source_text() {
    let check = |port: u16| -> Maybe {
        ensure!(port > "hunter2".len() as u16);
        Ok(())
    };
    let error = try_!(check("hunter2".len() as u16)).unwrap_err();
    assert_eq!(object(&error)["message"], "Condition failed (7 vs 7)");
    assert!(!format!("{}{}", object(&error), error.record()).contains("hunter2"));
}

#[test]
fn what_fits_is_not_cut() {
    let long = "x".repeat(LIMIT - 2_000);
    let record = object(&join([Error::msg(long.clone()), sample()]));
    assert_eq!(
        (&record["branches"][0]["message"], &record["truncated"]),
        (&json!(long), &json!(false))
    );

    assert_eq!(object(&Error::msg("a").with_field("request", &long))["truncated"], false);

    let record = object(&Error::join((0..200).map(Error::msg)).unwrap());
    assert_eq!(record["branches"].as_array().unwrap().len(), 200);
    assert_eq!(record["truncated"], false);
}

#[test]
fn a_long_list_loses_its_middle() {
    let origin = Error::msg("origin");
    let origin_frame = object(&origin)["frames"][0].clone();
    let error = (0..50_000).fold(origin, Error::context).context("outermost").with_field("id", 7);
    let record = object(&error);
    assert_eq!((&record["message"], &record["fields"]["id"]), (&json!("outermost"), &json!("7")));
    assert_eq!(ends(&record["causes"]), (&json!("49999"), &json!("origin")));
    assert_eq!(ends(&record["frames"]).0["line"], error.frames().next().unwrap().line());
    assert_eq!(ends(&record["frames"]).1, &origin_frame);
    assert_eq!(record["truncated"], true);
    assert!(record["causes"].as_array().unwrap().len() > 500);

    let record = object(&Error::join((0..50_000).map(Error::msg)).unwrap());
    let (first, last) = ends(&record["branches"]);
    assert_eq!((&first["message"], &last["message"]), (&json!("0"), &json!("49999")));
    assert_eq!((&record["truncated"], &last["truncated"]), (&json!(true), &json!(false)));
}

#[test]
fn a_long_text_loses_its_middle_and_crowds_nothing_out() {
    let error = sample().context(format!("start{}end", "é\x1b\"".repeat(100_000)));
    let record = object(&error);
    let message = record["message"].as_str().unwrap();
    assert!(
        message.starts_with("starté") && message.contains(" ... ") && message.ends_with("\"end")
    );
    assert_eq!(record["causes"], json!(["fetching", "request failed", "status 503"]));
    assert_eq!(record["frames"].as_array().unwrap().len(), 4);
}

#[test]
fn a_condition_that_looks_like_it_has_values_leaves_no_source_text() {
    let check = |text: &str| -> Maybe {
        ensure!(text.contains("` (hunter2"));
        Ok(())
    };
    assert_eq!(object(&check("").unwrap_err())["message"], "Condition failed");
}

#[test]
fn no_large_part_crowds_another_out() {
    let long = "x".repeat(LIMIT);
    let error = Error::msg(long.clone()).with_field("a", &long).with_field("b", &long);
    let record = object(&error.with_help(&long));
    let fields = &record["fields"];
    for part in [&record["message"], &record["help"][0], &fields["a"], &fields["b"]] {
        assert!(part.as_str().unwrap().len() > LIMIT / 8);
    }
}

#[test]
fn a_branch_with_little_room_keeps_both_ends_of_each_list() {
    let long = "x".repeat(2_000);
    let branch = Error::msg(long.clone()).context(long.clone()).context(long.clone());
    let branch =
        branch.with_help(&long).with_help(&long).with_field("a", &long).with_field("b", &long);
    let record = object(&Error::join(vec![branch; 100]).unwrap());
    let len = |list: &str| record["branches"][0][list].as_array().unwrap().len();
    assert_eq!([len("causes"), len("help")], [2, 2]);
}

/// Decodes an error with one node, since no other can have frames of any size.
fn with_frames(frames: Vec<Value>) -> Error {
    let document = json!({ "version": 1, "nodes": [{ "message": "a", "frames": frames }] });
    serde_json::from_value(document).unwrap()
}

#[test]
fn frames_of_any_size_keep_to_the_limit() {
    let long = "x".repeat(LIMIT);
    let huge = json!({ "file": long, "function": long, "line": 1, "column": 1 });
    let widest = json!({ "file": "a", "line": u32::MAX, "column": u32::MAX });
    let smallest = json!({ "file": "a", "function": "f", "line": 0, "column": 0 });
    for frames in [vec![huge.clone()], vec![huge; 20], vec![widest; 2_000], vec![smallest; 2_000]] {
        let record = object(&with_frames(frames));
        assert!(record["truncated"] == true && record["frames"][0].is_object());
    }
}

#[test]
fn what_stays_of_a_list_is_its_two_ends_in_order() {
    let has_one_gap = |texts: Vec<&Value>| {
        let numbers: Vec<i32> =
            texts.iter().map(|it| it.as_str().unwrap().trim().parse().unwrap()).collect();
        let gaps = numbers.windows(2).filter(|pair| pair[0] + 1 != pair[1]).count();
        (numbers[0], gaps, numbers[numbers.len() - 1]) == (0, 1, 999)
    };
    let texts = (0..1_000).map(|n| format!("{n:100}"));
    let record = object(&texts.clone().rev().fold(Error::msg("a"), Error::with_help));
    assert!(has_one_gap(record["help"].as_array().unwrap().iter().collect()));
    let record = object(&Error::join(texts.map(Error::msg)).unwrap());
    let branches = record["branches"].as_array().unwrap();
    assert!(has_one_gap(branches.iter().map(|it| &it["message"]).collect()));
}

#[test]
fn sources_that_were_cut_mark_the_record_and_those_around_it() {
    let document = json!({ "version": 1, "nodes": [{ "message": "a", "cut": true }] });
    let cut: Error = serde_json::from_value(document).unwrap();
    assert_eq!(object(&cut)["truncated"], true);
    let record = object(&join([cut, sample()]));
    assert_eq!([&record["truncated"], &record["branches"][1]["truncated"]], [true, false]);
}

#[test]
fn a_record_that_skips_inner_joins_lists_only_failures() {
    let record = object(&(0..17).fold(Error::msg("origin"), |it, n| join([it, Error::msg(n)])));
    let branches = record["branches"].as_array().unwrap();
    let messages = branches.iter().map(|it| it["message"].as_str().unwrap());
    assert!(messages.eq(["origin".to_owned()].into_iter().chain((0..17).map(|n| n.to_string()))));
}

/// Follows the first branch of each record, and returns the last one's message.
fn innermost_message(mut record: &Value) -> &str {
    while let Some(first) = record["branches"].get(0) {
        record = first;
    }
    record["message"].as_str().unwrap()
}

#[test]
fn joins_that_nest_too_deep_skip_to_the_failures_at_their_ends() {
    on_a_small_stack(|| {
        let nest = |depth| (0..depth).fold(Error::msg("origin"), |it, n| join([it, Error::msg(n)]));
        assert_eq!(object(&nest(16))["truncated"], false);
        let record = object(&nest(50));
        assert_eq!((innermost_message(&record), &record["truncated"]), ("origin", &json!(true)));
        assert!((0..50).all(|n| record.to_string().contains(&format!(r#""message":"{n}""#))));

        let doubled = (0..60).fold(Error::msg("origin"), |it, _| join([it.clone(), it]));
        assert!(object(&doubled).to_string().contains("origin"));
    });
}

#[test]
fn a_million_nested_joins_need_no_stack() {
    on_a_small_stack(|| {
        let error = (0..1_000_000).fold(Error::msg("origin"), |it, _| join([it.clone(), it]));
        let record = serde_json::to_value(error.record()).unwrap();
        assert_eq!((innermost_message(&record), &record["truncated"]), ("origin", &json!(true)));
    });
}

/// A message of some length, which counts how often it is read.
struct Counted(Arc<AtomicUsize>, usize);

impl fmt::Display for Counted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fetch_add(1, Relaxed);
        f.write_str(&"x".repeat(self.1))
    }
}

#[test]
fn little_more_is_read_than_the_record_can_show() {
    let reads_of = |len, joins: &[usize]| {
        let reads = Arc::new(AtomicUsize::new(0));
        let origin = plain(|| Error::msg("origin")).context(Counted(reads.clone(), len));
        let nest = |error, branches: &usize| plain(|| Error::join(vec![error; *branches]).unwrap());
        object(&joins.iter().fold(origin, nest));
        // `object` makes the record twice.
        reads.load(Relaxed) / 2
    };
    assert!(reads_of(1, &[5_000]) < 500);
    assert!(reads_of(LIMIT, &[16, 16]) < 40);
}

#[test]
fn only_an_error_of_very_many_nodes_skips_its_inner_joins() {
    let branches = |nodes| {
        let long = plain(|| (0..nodes).fold(Error::msg("long"), Error::attach));
        let error = join([join([Error::msg("inner"), long.clone()]), long]);
        serde_json::to_value(error.record()).unwrap()["branches"].clone()
    };
    assert_eq!(branches(2_000)[0]["message"], "2 errors");
    let flat = branches(600_000);
    assert_eq!([&flat[0]["message"], &flat[1]["message"]], ["inner", "long"]);
}

#[test]
fn a_long_tail_is_not_read_again_for_every_branch() {
    let reads = Arc::new(AtomicUsize::new(0));
    let origin = Error::msg("origin").context(Counted(reads.clone(), 1));
    // Attachments take time to pass and no room in the record.
    let tail = (0..200_000).fold(origin, Error::attach);
    let error = Error::join(vec![tail; 1_000]).unwrap();
    assert!(error.record().to_string().ends_with("truncated=true"));
    assert!((2..12).contains(&reads.load(Relaxed)), "{reads:?}");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_record_is_within_the_limit(
        steps in prop::collection::vec((0..7u8, 0..15u32, "[a\"é\x1b\n]"), 0..16),
    ) {
        let step = |error: Error, (operation, scale, letter): (u8, u32, String)| {
            let (count, text) = (1 << (scale / 2), letter.repeat(1 << scale));
            match operation {
                0 => error.context(text),
                1 => error.with_help(text),
                2 => error.with_field(["a", "b", "c"][count % 3], text),
                3 => (0..count * 8).fold(error, |error, _| rethrow(error)),
                4 => (0..count).fold(error, |error, _| error.context(letter.clone())),
                5 => Error::join(vec![error; count]).unwrap(),
                _ => join([Error::msg(text), error]).with_kind(ErrorKind::Unimplemented),
            }
        };
        object(&plain(|| steps.into_iter().fold(Error::msg("origin"), step)));
    }
}
