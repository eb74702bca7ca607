//! Runs `tally` as its user would.

use std::process::{Command, Stdio};
use std::{fs, io};

const STOCK_TOTALS: &str = "apples 7\nblood oranges 2\npears 10\n";

#[derive(Debug, PartialEq)]
struct Outcome {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

fn tally(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tally"));
    command.args(arguments).current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/sample"));
    command.env_remove("RUST_BACKTRACE").env_remove("RUST_LIB_BACKTRACE").env("NO_COLOR", "1");
    command
}

fn run(command: &mut Command) -> Outcome {
    let output = command.output().unwrap();
    Outcome {
        status: output.status.code(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

fn run_on(contents: &str) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("input.txt"), contents).unwrap();
    run(tally(&["input.txt"]).current_dir(&folder))
}

fn success(stdout: &str) -> Outcome {
    Outcome { status: Some(0), stdout: stdout.into(), stderr: String::new() }
}

fn closed_pipe() -> Stdio {
    let (_, writer) = io::pipe().unwrap();
    writer.into()
}

#[test]
fn counts_are_added_within_and_across_files() {
    assert_eq!(run(&mut tally(&["stock.txt"])), success(STOCK_TOTALS));
    assert_eq!(
        run(&mut tally(&["stock.txt", "stock.txt"])),
        success("apples 14\nblood oranges 4\npears 20\n")
    );
}

#[test]
fn a_file_from_another_editor_gives_the_same_totals() {
    let text = "\u{feff}apples\t3\r\n\r\n pears  10 \r\nblood oranges\u{a0}2\rapples 4";
    assert_eq!(run_on(text), success(STOCK_TOTALS));
}

#[test]
fn every_bad_input_is_reported_at_once_with_help() {
    let not_found = fs::read("missing.txt").unwrap_err();
    let stderr = format!(
        "\
2 errors
    [1/2] 2 errors
        [1/2] cannot use line 2 of typos.txt
        Caused by: `ten` is not a count
            help: a count is a whole number from 0 to 4294967295
        Caused by: invalid digit found in string
        [2/2] cannot use line 3 of typos.txt
        Caused by: `plums` is not a name and a count
            help: write a line as in `apples 3`
    [2/2] cannot read missing.txt
    Caused by: {not_found}
"
    );
    assert_eq!(
        run(&mut tally(&["typos.txt", "stock.txt", "missing.txt"])),
        Outcome { status: Some(3), stdout: String::new(), stderr }
    );
}

#[test]
fn one_bad_line_has_the_same_status_as_several() {
    let outcome = run_on("\r\n\r\nplums\r\n");
    assert_eq!(outcome.status, Some(3));
    assert!(outcome.stderr.starts_with("cannot use line 3 of input.txt\n"), "{outcome:?}");
}

#[test]
fn a_wrong_argument_has_status_2() {
    let outcome = run(&mut tally(&[]));
    assert_eq!(outcome.status, Some(2));
    assert!(outcome.stderr.contains("Usage: tally"), "{outcome:?}");
}

#[test]
fn rust_backtrace_gives_the_developers_report() {
    let outcome = run(tally(&["typos.txt"]).env("RUST_BACKTRACE", "1"));
    assert_eq!(outcome.status, Some(3));
    for function in ["run", "read_file", "parse_line"] {
        assert!(outcome.stderr.contains(&format!("at tally::{function} (")), "{outcome:?}");
    }
}

#[test]
fn a_bad_line_cannot_drive_the_terminal() {
    let stderr = run_on("apples \x1b[2J").stderr;
    assert!(stderr.contains(r"`\u{1b}[2J` is not a count") && !stderr.contains('\x1b'), "{stderr}");
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    assert_eq!(run(tally(&["stock.txt"]).stdout(closed_pipe())), success(""));
}

#[test]
fn a_closed_standard_error_keeps_the_status() {
    assert_eq!(run(tally(&["typos.txt"]).stderr(closed_pipe())).status, Some(3));
}

#[test]
#[cfg(target_os = "linux")]
fn any_other_failure_to_write_is_reported() {
    let full_disk = fs::File::options().write(true).open("/dev/full").unwrap();
    let outcome = run(tally(&["stock.txt"]).stdout(full_disk));
    assert_eq!(outcome.status, Some(1));
    assert!(outcome.stderr.starts_with("cannot write the totals\nCaused by: "), "{outcome:?}");
}
