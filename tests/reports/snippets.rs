//! Source snippets show the right line, or nothing.

#[rustfmt::skip]
#[path = "snippet_sample.rs"]
mod sample;

use std::fs::{self, File};
use std::path::Path;
use std::process;
use std::time::SystemTime;

use errframe::Error;

use crate::{child, join, plain};

const SOURCE: &str = include_str!("snippet_sample.rs");
const PATH: &str = "tests/reports/snippet_sample.rs";

fn error() -> Error {
    plain(|| {
        join([sample::fail().unwrap_err().context("starting"), sample::check(80).unwrap_err()])
    })
}

/// Returns the report of a process in whose directory `prepare` has made the sample's file.
fn report_after(prepare: impl FnOnce(&Path)) -> String {
    if child::is_running() {
        let branches = error().branches().to_vec();
        branches.iter().for_each(|branch| eprintln!("{}", branch.report().snippets(true)));
        process::exit(0);
    }
    let name = format!("snippets-{}-{:?}", process::id(), std::thread::current().id());
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::create_dir_all(folder.join(PATH).parent().unwrap()).unwrap();
    prepare(&folder.join(PATH));
    fs::write(folder.join("Cargo.lock"), "").unwrap();
    let mut command = child::command();
    let report = child::stderr(command.current_dir(&folder).env("CARGO_MANIFEST_DIR", &folder));
    fs::remove_dir_all(folder).unwrap();
    report
}

/// As `report_after`, for a file that is older than the program.
fn report_from(source: impl AsRef<[u8]>) -> String {
    report_after(|path| {
        fs::write(path, source).unwrap();
        let file = File::options().write(true).open(path).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    })
}

/// Returns the numbers of the lines that are underlined.
fn underlined(report: &str) -> Vec<u32> {
    let pairs = report.lines().zip(report.lines().skip(1)).filter(|(_, next)| next.ends_with('^'));
    pairs.map(|(line, _)| line.split('|').next().unwrap().trim().parse().unwrap()).collect()
}

const ALL: [u32; 9] = [38, 31, 20, 21, 22, 23, 14, 10, 43];

fn all_but(missing: &[u32]) -> Vec<u32> {
    ALL.into_iter().filter(|line| !missing.contains(line)).collect()
}

#[test]
fn the_expression_is_underlined() {
    let report = report_from(SOURCE);
    assert_eq!(underlined(&report), all_but(&[]));
    let ours = |line: &&str| !line.contains("snippets.rs");
    let report = report.replace("tests\\reports\\", "tests/reports/");
    insta::assert_snapshot!(report.lines().filter(ours).collect::<Vec<_>>().join("\n"));
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    let expected = report_from(SOURCE);
    assert_eq!(report_from(SOURCE.replace('\n', "\r\n")), expected);
    assert_eq!(report_from(format!("\u{feff}{SOURCE}")), expected);
    assert_eq!(report_from(SOURCE.trim_end()), expected);
}

#[test]
fn what_cannot_be_read_as_source_gives_no_snippet() {
    let bare = report_after(|_| {});
    assert!(bare.contains("no route") && !bare.contains(" |"));
    assert_eq!(report_after(|path| fs::create_dir(path).unwrap()), bare);
    assert_eq!(report_from(""), bare);
    assert_eq!(report_from([SOURCE.as_bytes(), b"\xff"].concat()), bare);
    assert_eq!(report_from(SOURCE.to_owned() + &" ".repeat(16 << 20)), bare);
    #[cfg(unix)]
    if !child::lacks("mkfifo") {
        assert_eq!(
            report_after(|path| drop(child::stderr(process::Command::new("mkfifo").arg(path)))),
            bare
        );
    }
}

#[test]
fn an_expression_that_is_not_at_its_place_gets_no_snippet() {
    let after = |from, to| underlined(&report_from(SOURCE.replace(from, to)));
    assert_eq!(after("port > 1023", "port < 1023"), all_but(&[43]));
    assert_eq!(after("with_question_marks()?", "origin()?"), all_but(&[38]));
}

#[test]
fn a_file_that_is_newer_than_the_program_gives_no_snippet() {
    // A frame's code has no string literals, so only the file's age shows this change.
    let report = report_after(|path| fs::write(path, SOURCE.replace("http:", "ftp:")).unwrap());
    assert!(report.contains("no route") && !report.contains(" |"), "{report}");
}

#[test]
fn source_lines_are_escaped_and_shortened() {
    let report = report_from(SOURCE.replace("a comment", &format!("\x1b[2J{}", "é".repeat(900))));
    assert_eq!(underlined(&report), all_but(&[]));
    assert!(report.contains(r"// \u{1b}[2Jéé") && report.contains("é...\n"));
    assert!(report.lines().all(|line| line.chars().count() < 250));
}

#[test]
fn a_methods_frame_is_underlined_at_its_name_and_debug_reads_no_file() {
    let error = error();
    let report = error.report().snippets(true).to_string();
    let (line, under) = report
        .lines()
        .zip(report.lines().skip(1))
        .find(|(line, next)| line.contains("sample::fail()") && next.ends_with('^'))
        .unwrap();
    assert_eq!(&line[under.find('^').unwrap()..under.len()], "context");
    assert!(!format!("{error:?}").contains(" |"));
}

#[test]
fn a_block_comment_inside_the_expression_is_passed_over() {
    let report = report_from(SOURCE.replace("// a comment", "/* a comment */"));
    assert_eq!(underlined(&report), all_but(&[]));
}

#[test]
fn an_expression_that_ends_its_line_takes_no_further_line_of_context() {
    let report = report_from(SOURCE.replace("marks()?;\n    Ok(())", "marks()\n}"));
    assert!(report.contains("39 | }\n") && !report.contains("40 |"), "{report}");
}
