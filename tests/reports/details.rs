//! Fields and help in the report and the dump.

use errframe::{Error, format_err, try_};

use crate::{join, on_a_small_stack, plain};

fn rethrow(error: Error) -> Error {
    try_!(Err::<(), _>(error)).unwrap_err()
}

/// Returns the report with each frame shortened to `at`.
fn outline(error: &Error, origin_first: bool) -> String {
    let report = error.report().origin_first(origin_first).positions(false).to_string();
    let is_frame = |line: &str| line.trim_start().starts_with("at ");
    let shorten = |line: &str| match line.find("at ") {
        Some(at) if is_frame(line) => line[..at + 2].to_owned(),
        _ => line.to_owned(),
    };
    report.lines().map(shorten).collect::<Vec<_>>().join("\n")
}

#[test]
fn each_stands_under_the_message_that_it_was_added_to() {
    let inner =
        format_err!("no such file").with_help("run `app init`").with_field("path", "a.toml");
    let error = rethrow(inner).context("starting").attach(7u8).with_field("request_id", 7);
    let outer = "starting\n    with request_id = 7\n    at";
    let inner = "no such file\n    with path = a.toml\n    help: run `app init`\n    at\n    at";
    assert_eq!(outline(&error, false), format!("{outer}\nCaused by: {inner}"));
    assert_eq!(outline(&error, true), format!("{inner}\nWhich caused: {outer}"));
}

#[test]
fn each_branch_has_its_own_over_a_shared_failure() {
    let stored = Error::msg("disk full").with_help("free some space");
    let error = join([1, 2].map(|id| stored.clone().with_field("id", id)));
    let expected = "\
2 errors
    at
    [1/2] disk full
        with id = 1
        help: free some space
        at
    [2/2] same as #1
        with id = 2";
    assert_eq!(outline(&error, false), expected);
}

#[test]
fn they_are_escaped_like_any_text() {
    let forged = "\x1b[2J\n    at f (a.rs:1:1)";
    let error = Error::msg("no").with_help(forged).with_field("a\n\u{202e}", forged);
    let expected = r"no
    with a\n\u{202e} = \u{1b}[2J
      |     at f (a.rs:1:1)
    help: \u{1b}[2J
      |     at f (a.rs:1:1)
    at";
    assert_eq!(outline(&error, false), expected);
    assert!(!format!("{error:#?}").contains(['\x1b', '\u{202e}']));
}

#[test]
fn the_dump_has_them_and_the_messages_do_not() {
    let error = Error::msg("no").with_field("id", 1).with_help("retry").with_field("id", 2);
    let dump = format!("{error:#?}").split_whitespace().collect::<String>();
    assert!(dump.contains(r#"fields:{"id":"2","id":"1",},help:["retry",],"#), "{dump}");
    assert_eq!(format!("{error}|{error:#}"), "no|no");
}

#[test]
fn equal_ones_fold_and_different_ones_do_not() {
    let with = |value: fn(u8) -> u8| {
        let level = |error: Error, n| error.context("a").with_field("n", value(n)).with_help("b");
        plain(|| format!("{:?}", (0..9).fold(Error::msg("no"), level)))
    };
    assert!(with(|_| 0).contains("and frame repeated"), "{}", with(|_| 0));
    assert_eq!(with(|n| n).matches("with n = ").count(), 9);
}

#[test]
fn a_million_print_on_a_small_stack() {
    on_a_small_stack(|| {
        let add = |error: Error, n: u32| match n % 3 {
            0 => error.with_field("n", n),
            1 => error.with_help(n),
            _ => error.attach(n),
        };
        let error = (0..1_000_000).fold(Error::msg("origin"), add);
        assert_eq!(format!("{error:?}").lines().count(), 666_667 + 2);
        assert_eq!(error.report().frames(false).to_string().lines().count(), 333_333 + 1);
        assert!(format!("{error:#?}").lines().count() > 666_667);
        assert!(error.record().to_string().len() <= 64 << 10);
    });
}
