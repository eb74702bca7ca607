//! Native backtraces: their scopes, and how they print.

use std::hint::black_box;
use std::{panic, ptr, thread};

use errframe::{Context, Error, Maybe, format_err, just, try_, with_backtraces};

#[path = "library/core/shelf.rs"]
mod shelf;

use crate::child;

fn captures() -> bool {
    format_err!("probe").backtrace().is_some()
}

#[inline(never)]
fn innermost() -> Maybe<u8> {
    black_box("x".parse().context("parsing"))
}

#[inline(never)]
fn outermost() -> Maybe<u8> {
    black_box(Ok(just!([()].into_iter().map(|()| innermost()).next().unwrap())))
}

#[test]
fn scopes_nest_and_a_panic_ends_them() {
    with_backtraces(true, || {
        assert!(captures());
        with_backtraces(false, || assert!(!captures() && with_backtraces(true, captures)));
        assert!(captures());
        let unwind = || with_backtraces(false, || panic::resume_unwind(Box::new(())));
        assert!(panic::catch_unwind(unwind).is_err());
        assert!(captures());
    });
}

#[test]
fn outside_a_scope_and_on_other_threads_the_environment_decides() {
    if child::is_running() {
        let elsewhere = |on| with_backtraces(on, || thread::spawn(captures).join().unwrap());
        return eprint!("{:?}", [elsewhere(true), elsewhere(false), captures()]);
    }
    for (settings, expected) in [
        (&[][..], false),
        (&[("RUST_BACKTRACE", "1")], true),
        (&[("RUST_BACKTRACE", "0")], false),
        (&[("RUST_BACKTRACE", "1"), ("RUST_LIB_BACKTRACE", "0")], false),
        (&[("RUST_BACKTRACE", "0"), ("RUST_LIB_BACKTRACE", "1")], true),
    ] {
        let seen = child::stderr(child::command().envs(settings.iter().copied()));
        assert_eq!(seen, format!("{:?}", [expected; 3]), "{settings:?}");
    }
}

#[test]
fn capture_happens_once_at_the_origin() {
    let rethrow = |error: &Error| with_backtraces(true, || try_!(Err::<(), _>(error), "again"));
    let stored = with_backtraces(true, innermost).unwrap_err();
    let rethrown = rethrow(&stored).unwrap_err();
    assert!(ptr::eq(stored.backtrace().unwrap(), rethrown.backtrace().unwrap()));
    assert_eq!(format!("{rethrown:?}").matches("Native backtrace:").count(), 1);

    let without = rethrow(&with_backtraces(false, innermost).unwrap_err()).unwrap_err();
    assert!(without.backtrace().is_none());
    assert!(!format!("{without:?}").contains("Native backtrace:"));
}

#[test]
fn only_the_programs_own_calls_are_printed() {
    let print = || with_backtraces(true, outermost).unwrap_err().backtrace().unwrap().to_string();
    let text = thread::Builder::new().stack_size(128 << 10).spawn(print).unwrap().join().unwrap();
    let calls: Vec<_> = text.lines().filter(|line| !line.starts_with('(')).collect();
    assert!(calls[0].starts_with("0: ") && calls[0].contains("innermost"), "{text}");
    assert!(text.contains("outermost"), "{text}");
    let is_ours = |call: &&str| call.contains("backtraces.rs:") || call.contains("reports::");
    assert!(calls.iter().all(is_ours), "{text}");
}

#[cfg(target_os = "linux")]
#[test]
fn missing_symbols_are_named_with_the_setting_that_brings_them_back() {
    use std::path::Path;
    use std::process::{self, Command};
    use std::{env, fs};

    if child::is_running() {
        return eprint!("{:?}", with_backtraces(true, outermost).unwrap_err());
    }
    if child::lacks("strip") {
        return;
    }
    let report_after = |option| {
        let copy = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("strip-{}", process::id()));
        let mut strip = Command::new("strip");
        child::stderr(strip.args([option, "-o"]).args([&copy, &env::current_exe().unwrap()]));
        let report = child::stderr(&mut child::command_of(&copy));
        fs::remove_file(copy).unwrap();
        report
    };
    let report = report_after("--strip-debug");
    assert!(report.contains("\n  | 0: reports::backtraces::innermost\n"), "{report}");
    assert!(!report.contains("errframe::") && !report.contains(": core::"), "{report}");
    assert!(report.contains(r#"(line numbers are missing: set `debug = "line-tables-only"`"#));

    let report = report_after("--strip-all");
    let note = "Native backtrace:\n  | (symbols are missing: set `strip = false` and `debug";
    assert!(report.contains(note), "{report}");
}

#[test]
fn a_users_folder_named_like_the_standard_librarys_is_kept() {
    let text = with_backtraces(true, shelf::borrow_book).backtrace().unwrap().to_string();
    assert!(text.lines().next().unwrap().contains("borrow_book"), "{text}");
}

#[test]
fn debug_of_a_backtrace_is_its_display() {
    let error = with_backtraces(true, || format_err!("probe"));
    let backtrace = error.backtrace().unwrap();
    assert_eq!(format!("{backtrace:?}"), backtrace.to_string());
}
