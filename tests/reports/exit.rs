//! `exit_code`: what the program's user sees, and the status.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::process::ExitCode;

use errframe::{Error, ErrorKind, exit_code, format_err};

use crate::{child, join, plain};

fn error() -> Error {
    plain(|| format_err!(kind: ErrorKind::NotFound, "no such file").with_help("check the name"))
}

#[test]
fn the_user_gets_no_frames_unless_the_environment_asks() {
    if child::is_running() {
        assert_eq!(exit_code(Ok(())), ExitCode::SUCCESS);
        return assert_eq!(exit_code(Err(error())), ExitCode::FAILURE);
    }
    let brief = "no such file\n    help: check the name\n";
    assert_eq!(child::stderr(&mut child::command()), brief);
    let full = child::stderr(child::command().env("RUST_BACKTRACE", "1"));
    assert_eq!(full, format!("{:?}\n", error()));
}

#[test]
fn the_environment_is_read_as_the_standard_library_reads_it() {
    if child::is_running() {
        eprintln!("{}", Backtrace::capture().status() != BacktraceStatus::Disabled);
        return assert_eq!(exit_code(Err(error())), ExitCode::FAILURE);
    }
    let settings = [None, Some(""), Some("0"), Some("1")];
    for (general, library) in settings.into_iter().flat_map(|it| settings.map(|other| (it, other)))
    {
        let mut command = child::command();
        command.envs(general.map(|it| ("RUST_BACKTRACE", it)));
        command.envs(library.map(|it| ("RUST_LIB_BACKTRACE", it)));
        let text = child::stderr(&mut command);
        assert_eq!(text.contains("    at "), text.starts_with("true"), "{general:?} {library:?}");
    }
}

#[test]
fn the_status_is_the_outermost_one_attached() {
    if !child::is_running() {
        // In a child, so that the reports do not land among the results of the tests.
        return drop(child::stderr(&mut child::command()));
    }
    let usage = error().attach(ExitCode::from(2));
    assert_eq!(exit_code(Err(usage.clone().context("starting"))), ExitCode::from(2));
    assert_eq!(exit_code(Err(usage.clone().attach(ExitCode::from(78)))), ExitCode::from(78));
    assert_eq!(exit_code(Err(error().attach(2u8))), ExitCode::FAILURE);
}

#[test]
fn a_join_has_the_status_that_all_its_branches_share() {
    if !child::is_running() {
        return drop(child::stderr(&mut child::command()));
    }
    let with = |status: u8| error().attach(ExitCode::from(status));
    let cases = [
        (join([with(2), with(2).context("a")]), 2),
        (join([with(2), join([with(3), with(4)]).attach(ExitCode::from(2))]).context("a"), 2),
        ((0..100).fold(with(2), |it, _| join([it.clone(), it])), 2),
        (join([with(2), with(2)]).attach(ExitCode::from(5)), 5),
        (join([with(2), with(3)]), 1),
        (join([with(2), error()]), 1),
        (join([with(2), join([with(2), with(3)])]), 1),
    ];
    for (error, status) in cases {
        assert_eq!(exit_code(Err(error)), ExitCode::from(status));
    }
}
