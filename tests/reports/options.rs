//! `frames`, `positions` and `code`: the report for readers other than the developer.

use errframe::{Error, ErrorKind, Maybe, ensure, format_err, try_};

use crate::{Request, Status, join, plain};

fn fetch() -> Error {
    let sent: Result<(), _> = Err(Request(Status(503)));
    try_!(sent, "fetching").unwrap_err().with_kind(ErrorKind::TimedOut)
}

fn log_in(password: &str) -> Maybe {
    ensure!(password == "hunter`2` (");
    Ok(())
}

#[test]
fn without_frames_it_is_the_messages_and_the_help() {
    let missing = format_err!("no port").with_field("file", "a.toml").with_help("add `port = 80`");
    let error = join([fetch(), missing]).context("cannot start").with_help("see --help");
    let expected = "\
cannot start
    help: see --help
Caused by: 2 errors
    [1/2] fetching
    Caused by: request failed
    Caused by: status 503
    [2/2] no port
        help: add `port = 80`";
    assert_eq!(error.report().frames(false).to_string(), expected);
    #[cfg(feature = "std")]
    assert_eq!(error.report().frames(false).snippets(true).to_string(), expected);
}

#[test]
fn without_frames_a_shared_failure_is_named_again() {
    let shared = try_!(Err::<(), _>(Error::msg("disk full"))).unwrap_err();
    let rethrown = || try_!(Err::<(), _>(&shared)).unwrap_err();
    let error = join([rethrown().context("saving a"), rethrown().context("saving b")]);
    let expected = "\
2 errors
    [1/2] saving a
    Caused by: disk full
    [2/2] saving b
    Caused by: disk full (as above)";
    assert_eq!(error.report().frames(false).to_string(), expected);

    for (message, head) in [("é".repeat(61), "é".repeat(60)), ("a\r\nb".into(), "a".into())] {
        let shared = Error::msg(message);
        let report = join([shared.clone(), shared]).report().frames(false).to_string();
        assert!(report.ends_with(&format!("\n    [2/2] {head}… (as above)")), "{report}");
    }
}

#[test]
fn without_frames_there_is_no_margin_and_text_is_still_harmless() {
    let report = |error: Error| error.report().frames(false).to_string();
    assert_eq!(report(Error::msg("  a = \n      ^\n\nexpected")), "  a = \n      ^\n\nexpected");
    assert_eq!(report(Error::msg("a").with_help("b\nc")), "a\n    help: b\n          c");
    assert_eq!(report(Error::msg("a\x1b[2J\n  at most 3")), "a\\u{1b}[2J\n  at most 3");
    assert_eq!(report(Error::msg("at 12:30, a job failed")), "at 12:30, a job failed");
    let forged = "    at f (a.rs:1:1)";
    let expected = format!("\"{forged}\"\n\"{forged}\"");
    assert_eq!(report(Error::msg(format!("{forged}\n{forged}"))), expected);
}

#[test]
fn without_positions_no_line_or_column_is_left() {
    let report = plain(fetch).context("starting").report().positions(false).to_string();
    let expected = "\
starting
    at tests/reports/options.rs
Caused by: fetching [TimedOut]
    at reports::options::fetch (tests/reports/options.rs): sent
Caused by: request failed
Caused by: status 503";
    assert_eq!(report.replace('\\', "/"), expected);
}

#[cfg(feature = "std")]
#[test]
fn without_positions_snippets_have_no_line_numbers() {
    let report = fetch().report().positions(false).snippets(true).to_string();
    assert!(report.contains("\n        |     try_!(sent, \"fetching\")"), "{report}");
}

#[cfg(feature = "backtrace")]
#[test]
fn a_native_backtrace_needs_both_frames_and_positions() {
    let error = errframe::with_backtraces(true, fetch);
    let has_one = |report: errframe::Report<'_>| report.to_string().contains("Native backtrace");
    assert!(has_one(error.report().code(false)));
    assert!(!has_one(error.report().frames(false)) && !has_one(error.report().positions(false)));
}

#[test]
fn without_code_no_source_text_is_left() {
    let error = plain(|| try_!(log_in("guess".trim())).unwrap_err());
    assert!(format!("{error:?}").contains("password ==") && format!("{error:?}").contains("trim"));

    let report = error.report().code(false).positions(false);
    #[cfg(feature = "std")]
    let report = report.snippets(true);
    let report = report.to_string();
    assert!(report.starts_with("Condition failed") && report.contains("::log_in ("), "{report}");
    assert!(!report.contains("password") && !report.contains("trim"), "{report}");
}

#[test]
fn without_code_a_failed_condition_keeps_its_values() {
    let check = |port: u16| -> Maybe {
        ensure!(port.is_power_of_two());
        ensure!(port > 1023);
        Ok(())
    };
    let text = |port| check(port).unwrap_err().report().code(false).frames(false).to_string();
    assert_eq!(text(80), "Condition failed");
    assert_eq!(text(64), "Condition failed (64 vs 1023)");
}

#[test]
fn only_the_message_that_ensure_made_loses_its_condition() {
    let check = |word: &str| -> Maybe {
        ensure!(word.starts_with("`hunter2` ("));
        ensure!(word.len() > 99, "Condition failed: `disk` on db1, see `runbook` now");
        Ok(())
    };
    let text = |error: &Error| error.report().code(false).frames(false).to_string();
    let (made, own) = (check("").unwrap_err(), check("`hunter2` (").unwrap_err());
    assert_eq!(text(&made), "Condition failed");
    assert_eq!(text(&log_in("a").unwrap_err()), "Condition failed");

    let quoting = made.clone().context(format!("job failed: {made}"));
    for error in [own, Error::msg("Condition failed: `a`"), quoting] {
        assert!(text(&error).starts_with(&error.to_string()), "{error}");
        assert!(
            error.record().to_string().starts_with(&format!("message={:?}", error.to_string()))
        );
        assert!(!format!("{error:?}").contains("hunter2"));
    }
}

#[test]
fn a_literal_operand_leaves_the_condition_and_stays_as_a_value() {
    let check = |word: &str| -> Maybe {
        ensure!(word == "`b`");
        Ok(())
    };
    let error = check("a").unwrap_err();
    let text = |error: &Error| error.report().code(false).frames(false).to_string();
    assert_eq!(text(&error), r#"Condition failed ("a" vs "`b`")"#);
    #[cfg(feature = "serde")]
    assert_eq!(text(&crate::decoded(&error)), text(&error));
}
