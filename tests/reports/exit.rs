//! `exit_code`: what the program's user sees, and the status.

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
    assert_eq!(child::stderr(child::command().env("RUST_BACKTRACE", "0")), brief);
    for setting in ["1", "full"] {
        let report = child::stderr(child::command().env("RUST_BACKTRACE", setting));
        assert_eq!(report, format!("{:?}\n", error()));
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
    assert_eq!(exit_code(Err(join([usage.clone(), usage]))), ExitCode::FAILURE);
    assert_eq!(exit_code(Err(error().attach(2u8))), ExitCode::FAILURE);
}
