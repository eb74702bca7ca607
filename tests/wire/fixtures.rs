//! The files in `fixtures/` never change: every later release has to open them.

use errframe::{Error, ErrorKind};
use serde_json::{Value, json};

use crate::{from_nodes, texts};

const JSON: &str = include_str!("fixtures/v1.json");
const POSTCARD: &[u8] = include_bytes!("fixtures/v1.postcard");

fn check(error: &Error) {
    assert_eq!(error.kind(), ErrorKind::CheckFailed);
    assert_eq!(error.to_string(), "cannot start\nthe server");
    let frames = |error: &Error| -> Vec<String> {
        let frames = error.frames();
        frames.map(|it| format!("{}:{}:{}", it.file(), it.line(), it.column())).collect()
    };
    assert_eq!(frames(error), ["src/main.rs:31:5", "src/main.rs:22:18"]);

    let [first, second] = error.branches() else { panic!("expected two branches") };
    assert!(first.same_origin(second));
    assert_eq!((first.kind(), second.kind()), (ErrorKind::NotFound, ErrorKind::TimedOut));
    assert_eq!(format!("{second:#}"), "reading café.toml: No such file or directory (os error 2)");
    assert_eq!(
        frames(second),
        ["src/billing.rs:70000:5", "src/config.rs:140:16", "src/config.rs:8:8"]
    );
    let origin = second.frames().next_back().unwrap();
    assert_eq!(origin.function(), Some("app::read"));
    assert_eq!(origin.code(), Some("fs::read_to_string(path)"));
    assert_eq!(origin.message().unwrap().to_string(), "reading café.toml");
}

#[test]
fn version_1_opens_from_json() {
    let error = serde_json::from_str(JSON).unwrap();
    check(&error);
    insta::assert_snapshot!(format!("{error:?}"));
}

#[test]
fn version_1_opens_from_postcard() {
    let error = postcard::from_bytes(POSTCARD).unwrap();
    check(&error);
    assert_eq!(texts(&error), texts(&serde_json::from_str(JSON).unwrap()));
}

#[test]
fn version_1_is_what_is_written() {
    let error: Error = serde_json::from_str(JSON).unwrap();
    assert_eq!(serde_json::to_value(&error).unwrap(), JSON.parse::<Value>().unwrap());
    assert_eq!(postcard::to_stdvec(&error).unwrap(), POSTCARD);
}

#[test]
fn unknown_fields_are_ignored_at_every_level() {
    let mut document: Value = JSON.parse().unwrap();
    document["host"] = json!({ "name": "worker-3", "tags": [1, [2]] });
    document["nodes"][1]["retry_after"] = json!(1.5);
    document["nodes"][1]["frames"][0]["module"] = json!(null);
    check(&serde_json::from_value(document).unwrap());
}

#[test]
fn empty_fields_may_be_left_out() {
    let nodes =
        r#"{"message": "a"}, {"tail": 0, "frames": [{"file": "f.py", "line": 1, "column": 2}]}"#;
    assert_eq!(format!("{:?}", from_nodes(nodes).unwrap()), "a\n    at f.py:1:2");
}

#[test]
fn each_kind_has_its_name_for_ever() {
    use ErrorKind::*;
    for (kind, name) in [
        (Other, "Other"),
        (CheckFailed, "CheckFailed"),
        (InvalidValue, "InvalidValue"),
        (OutOfRange, "OutOfRange"),
        (TypeMismatch, "TypeMismatch"),
        (NotFound, "NotFound"),
        (TimedOut, "TimedOut"),
        (OutOfMemory, "OutOfMemory"),
        (Unimplemented, "Unimplemented"),
        (Cycle, "Cycle"),
    ] {
        let document = serde_json::to_value(Error::msg("a").with_kind(kind)).unwrap();
        assert_eq!(document["nodes"][0]["kind"], name);
        assert_eq!(serde_json::from_value::<Error>(document).unwrap().kind(), kind);
    }
}

#[test]
fn an_unknown_kind_reads_as_other_and_still_overrides() {
    let nodes = r#"{"message": "a", "kind": "NotFound"}, {"tail": 0, "kind": "Throttled"}"#;
    assert_eq!(from_nodes(nodes).unwrap().kind(), ErrorKind::Other);
}
