//! `{}`, `{:#}` and `{:#?}`.

use std::io;

use errframe::{Error, ErrorKind};

use crate::{Job, Request, Status, join, plain};

#[test]
fn display_is_the_outermost_message_and_alternate_is_all_of_them() {
    let error = Error::new(Request(Status(503))).context("fetching").context("starting");
    assert_eq!(error.to_string(), "starting");
    assert_eq!(format!("{error:#}"), "starting: fetching: request failed: status 503");
}

#[test]
fn both_are_verbatim() {
    let error = Error::msg("a\n\x1b[2Jb").with_kind(ErrorKind::Cycle).context("c\r");
    assert_eq!(error.to_string(), "c\r");
    assert_eq!(format!("{error:#}"), "c\r: a\n\x1b[2Jb");
}

#[test]
fn a_join_lists_the_outermost_message_of_each_branch() {
    let shared = Error::msg("disk full");
    let inner = join([Error::msg("x"), Error::msg("y")]);
    let error = join([shared.clone().context("saving"), shared.clone(), inner, shared]);
    assert_eq!(
        format!("{:#}", error.context("closing")),
        "closing: 4 errors: saving; disk full; 2 errors; disk full"
    );
}

#[test]
fn a_long_message_that_branches_share_is_given_whole_once() {
    let long = "x".repeat(100_000);
    let text = format!("{:#}", Error::join(vec![Error::msg(long.clone()); 100]).unwrap());
    assert!(text.starts_with(&format!("100 errors: {long}; xxx")));
    assert!(text.len() < 125_000, "{} bytes", text.len());
}

#[test]
fn a_wrapped_error_says_each_message_once() {
    let inner = Error::msg("disk full").context("saving");
    assert_eq!(format!("{:#}", Error::new(io::Error::other(inner.clone()))), "saving: disk full");
    assert_eq!(format!("{:#}", Error::new(Job(inner))), "job failed: saving: disk full");
}

#[test]
fn the_boxed_view_prints_as_the_error_does_but_leaves_its_sources_to_the_reader() {
    let all = |it: &dyn std::error::Error| format!("{it}|{it:#}|{it:?}|{it:#?}");
    let error = plain(|| Error::new(Request(Status(503))).context("fetching"));
    let expected = format!("{error}|{error}|{error:?}|{error:#?}");
    assert_eq!(all(&*error.into_boxed_dyn_error()), expected);
}

#[test]
fn the_dump_is_like_a_struct() {
    let error = Error::new(Request(Status(503))).with_kind(ErrorKind::TimedOut).context("fetching");
    let dump = format!("{error:#?}\n{:#?}", join([error.clone(), Error::msg("no route")]));
    let is_position =
        |line: &&str| ["file:", "line:", "column:"].iter().any(|it| line.contains(it));
    insta::assert_snapshot!(
        dump.lines().filter(|it| !is_position(it)).collect::<Vec<_>>().join("\n")
    );
}

#[test]
fn repeats_that_would_fill_too_much_room_are_counted() {
    let shared = Error::msg("x".repeat(100));
    let branches = vec![shared; 1_000].into_iter().chain([Error::msg("another")]);
    let text = format!("{:#}", Error::join(branches).unwrap());
    let shown = text.matches(&"x".repeat(100)).count();
    assert!(text.ends_with(&format!("x; another; and {} more like these", 1_000 - shown)));
}

#[test]
fn branches_that_meet_above_a_shared_message_each_get_it() {
    let shared = Error::msg("a");
    let above = shared.clone().with_kind(ErrorKind::Cycle);
    let error = join([shared, above.clone(), Error::msg("b"), above]);
    assert_eq!(format!("{error:#}"), "4 errors: a; a; b; a");
}

#[test]
fn a_shared_message_is_repeated_for_a_few_branches_or_if_it_is_short() {
    for (message, branches) in [("x".repeat(100), 50), ("down".into(), 10_000)] {
        let text =
            format!("{:#}", Error::join(vec![Error::msg(message.clone()); branches]).unwrap());
        assert_eq!(text.matches(&message).count(), branches);
    }
}
