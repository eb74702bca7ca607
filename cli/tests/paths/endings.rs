//! What the reader gives, by how the program ends.

use std::process::Stdio;
use std::thread;
use std::time::Duration;

use errframe_runtime::read::{Cause, Journals, Origin};

use crate::support::{Program, outline};

const TEXT: &str = include_str!("programs/endings.rs");

fn program() -> Program {
    Program::traced(TEXT, 2021, &[])
}

#[test]
fn a_failure_that_leaves_main_has_its_places_and_types_and_no_literal() {
    let endings = program().run(&["return"]).1.endings().unwrap();
    let [Cause::Returned(failure)] =
        &endings.into_iter().map(|it| it.cause).collect::<Vec<_>>()[..]
    else {
        panic!("one ending")
    };
    let frames = failure.frames.iter().map(|it| {
        let error_type = it.error_type.as_ref().unwrap();
        format!("{} {}:{}:{} {} as {error_type}", it.function, it.file, it.line, it.column, it.code)
    });
    assert_eq!(
        frames.collect::<Vec<_>>(),
        [
            "main::main main.rs:43:26 load() as main::Outer",
            "main::load main.rs:11:5 number(\"…\").map_err(Outer) as main::Outer",
            "main::number main.rs:7:5 text.parse() as core::num::error::ParseIntError",
        ]
    );
}

#[test]
fn the_last_failures_outlast_an_exit_and_an_abort() {
    let program = program();
    for (ending, likeliest) in [("exit", "main load number"), ("abort", "load number")] {
        let last = program.run(&[ending]).1.last_failures(None).unwrap();
        assert_eq!(last.iter().map(outline).collect::<Vec<_>>(), [likeliest, "spare"]);
    }
}

#[test]
fn a_running_program_shows_each_failure_once() {
    let (program, folder) = (program(), tempfile::TempDir::new().unwrap());
    let mut child =
        program.command(folder.path()).arg("serve").stdin(Stdio::piped()).spawn().unwrap();
    let (mut journals, mut shown) = (Journals::new(folder.path()), Vec::new());
    for _ in 0..1200 {
        shown.extend(journals.settled().unwrap().iter().map(outline));
        if shown.last().is_some_and(|last| last == "load number") {
            break;
        }
        thread::sleep(Duration::from_millis(50));
    }
    assert!(child.wait().unwrap().success());
    assert_eq!(shown, ["spare", "load number"]);
    assert_eq!(journals.remaining().unwrap(), []);
}

#[test]
#[cfg(target_os = "linux")]
fn memory_is_flat_and_a_path_that_was_overwritten_says_so() {
    let program = program();
    let (output, mut journals) = program.run(&["churn"]);
    let pages: u64 = String::from_utf8(output.stdout).unwrap().trim().parse().unwrap();
    assert!(pages < 32, "{pages} more pages");
    let Cause::Returned(failure) = journals.endings().unwrap().remove(0).cause else { panic!() };
    assert_eq!((failure.frames.len(), failure.origin), (1, Origin::Forgotten));
}

#[test]
fn only_tests_that_fail_are_named() {
    let endings = Program::traced(TEXT, 2021, &["--test"]).run(&[]).1.endings().unwrap();
    let of_tests = endings.into_iter().filter_map(|ending| {
        let shown = match &ending.cause {
            Cause::Returned(failure) => format!("returned {}", outline(failure)),
            Cause::Unwrapped(failure) => format!("unwrapped {}", outline(failure)),
            Cause::Panicked(last) => {
                format!("after {:?}", last.iter().map(outline).collect::<Vec<_>>())
            }
        };
        Some(format!("{}: {shown}", ending.test?))
    });
    let mut of_tests: Vec<_> = of_tests.collect();
    of_tests.sort();
    assert_eq!(
        of_tests,
        [
            "asserts: after [\"spare\"]",
            "returns: returned returns load number",
            "unwraps: unwrapped unwraps load number"
        ]
    );
}
