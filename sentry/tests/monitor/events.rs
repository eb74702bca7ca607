//! What an event holds.

use std::io;

use errframe::{Cache, Context, Error, ErrorKind, format_err};
use errframe_sentry::event;
use sentry::protocol::{Event, Level};
use serde_json::json;

use crate::{SERVED, connect, load, serve, summary};

#[test]
fn each_message_is_an_exception_with_its_own_frames() {
    let error = serve(7).unwrap_err();
    let event = event(&error);
    assert_eq!(summary(&event), SERVED);
    assert_eq!((event.level, &event.fingerprint), (Level::Error, &Event::default().fingerprint));

    let origin = error.frames().next_back().unwrap();
    let expected = json!({
        "function": "monitor::query",
        "filename": origin.file(),
        "lineno": origin.line(),
        "colno": origin.column(),
        "context_line": r#"connect("…")"#,
        "in_app": true,
    });
    assert_eq!(json!(event.exception[1].stacktrace.as_ref().unwrap().frames[1]), expected);
}

#[test]
fn a_type_never_comes_from_a_message() {
    let types = |error: Error| event(&error).exception.iter().map(|it| it.ty.clone()).collect();
    let decoded = serde_json::from_value(json!(load().unwrap_err())).unwrap();
    let through_io = Error::new(io::Error::other(load().unwrap_err()));
    let cases: [(Vec<_>, &[&str]); 4] = [
        (types(format_err!("10.0.0.7:5432 refused").context("Query(7)")), &["Error", "Error"]),
        (types(connect("").context("a").unwrap_err()), &["Error", "monitor::QueryFailed", "Error"]),
        (types(through_io), &["Error", "monitor::QueryFailed"]),
        (types(decoded), &["Error", "Error"]),
    ];
    for (types, expected) in cases {
        assert_eq!(types, expected);
    }
}

#[test]
fn a_field_is_a_tag_if_sentry_takes_it_as_one() {
    let error = format_err!(kind: ErrorKind::TimedOut, "no reply").with_field("id", 1);
    let error = error.with_field("id", 2).with_field("query", "a\nb").with_field("user", "ada");
    let event = event(&error.with_field("body", "x".repeat(201)).with_help("retry"));
    assert_eq!(json!(event.tags), json!({ "id": "2", "errframe.kind": "TimedOut" }));
    let extra = json!({ "query": "a\nb", "user": "ada", "body": "x".repeat(201), "errframe.help": ["retry"] });
    assert_eq!(json!(event.extra), extra);
}

#[test]
fn a_join_is_a_group_whose_branches_point_to_it() {
    let branches = [format_err!("a").context("b").with_field("id", 1), format_err!("c")];
    let event = event(&Error::join(branches).unwrap().context("closing"));
    let listed =
        event.exception.iter().map(|it| json!([it.ty, it.value, json!(it.mechanism)["data"]]));
    let expected = json!([
        ["Error", "c", { "exception_id": 4, "parent_id": 1, "kind": "Other" }],
        ["Error", "a", { "exception_id": 3, "parent_id": 2 }],
        ["Error", "b", { "exception_id": 2, "parent_id": 1, "kind": "Other", "field.id": "1" }],
        ["ErrorGroup", "2 errors", { "exception_id": 1, "parent_id": 0, "is_exception_group": true }],
        ["Error", "closing", { "exception_id": 0 }],
    ]);
    assert_eq!(json!(listed.collect::<Vec<_>>()), expected);
}

#[test]
fn a_failure_from_a_cache_has_a_tag_and_the_same_exceptions() {
    let cache = Cache::builder().error_ttl(std::time::Duration::MAX).build();
    let [first, replay] = [0; 2].map(|key| event(&cache.get_or_run(&key, load).unwrap_err()));
    assert!(!first.tags.contains_key("errframe.cached"));
    assert_eq!(replay.tags["errframe.cached"], "true");
    assert_eq!(replay.exception, first.exception);
}

#[test]
fn a_branch_from_a_cache_says_so_in_its_data() {
    let cache = Cache::builder().error_ttl(std::time::Duration::MAX).build();
    let both = Error::join([0; 2].map(|key| cache.get_or_run(&key, load).unwrap_err())).unwrap();
    let event = event(&both);
    let data = event.exception.iter().filter_map(|it| Some(&it.mechanism.as_ref()?.data));
    let cached: Vec<_> =
        data.filter(|data| data.contains_key("kind")).map(|data| data.get("cached")).collect();
    assert_eq!(cached, [Some(&json!(true)), None]);
}
