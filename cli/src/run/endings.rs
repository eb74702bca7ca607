//! Decides what to show for each way that a program or a test can end.

use std::io;
use std::process::ExitStatus;

use errframe_runtime::read::{Cause, Ending, Failure, Journals, Origin};

use super::doubts::Doubts;
use super::report::{public_name, write_candidates, write_path};

/// The status with which a panic ends a program.
const PANIC_STATUS: i32 = 101;

/// Explains a program that did not succeed. If cargo never started it, cargo has said why.
pub fn explain_program(
    journals: &mut Journals,
    doubts: &Doubts<'_>,
    status: ExitStatus,
) -> io::Result<()> {
    let Some(process) = journals.first_process()? else { return Ok(()) };
    let mut endings = journals.endings()?;
    endings.retain(|ending| ending.process == process);
    // An `unwrap` on another thread, or one that was caught, need not have ended the program.
    let aborted = is_abort(status);
    let is_fatal = |it: &Ending| {
        aborted || status.code() == Some(PANIC_STATUS) && it.thread.as_deref() == Some("main")
    };
    match endings.iter().rfind(|it| matches!(it.cause, Cause::Returned(_)) || is_fatal(it)) {
        Some(Ending { cause: Cause::Returned(failure), .. }) => {
            write_path(doubts, "the failure that left `main`", failure);
        }
        Some(Ending { cause: Cause::Unwrapped(failure), .. }) => {
            write_path(doubts, "the failure that was unwrapped", failure);
        }
        _ => {
            let failures = journals.last_failures(Some(process))?;
            write_candidates(doubts, &format!("the program ended with {status}"), &failures);
        }
    }
    Ok(())
}

/// A panic aborts under `panic = "abort"`.
fn is_abort(status: ExitStatus) -> bool {
    #[cfg(unix)]
    return std::os::unix::process::ExitStatusExt::signal(&status)
        == Some(signal_hook::consts::SIGABRT);
    #[cfg(not(unix))]
    return status.code() == Some(0xC000_0409_u32 as i32);
}

/// Explains each test that failed, by name, since they end in no fixed order.
pub fn explain_tests(journals: &mut Journals, doubts: &Doubts<'_>) -> io::Result<()> {
    let mut endings = journals.endings()?;
    endings.retain(|ending| ending.test.is_some());
    endings.sort_by(|a, b| a.test.cmp(&b.test));
    if endings.is_empty() {
        // A doctest failed, whose own code is not traced, or a test ended its whole process.
        let failures = journals.last_failures(None)?;
        if !failures.is_empty() {
            write_candidates(
                doubts,
                "a doctest or a test program failed, but which is unknown",
                &failures,
            );
        }
    }
    for Ending { test, cause, .. } in &endings {
        let test = test.as_deref().unwrap_or_default();
        match cause {
            Cause::Returned(it) => {
                write_path(doubts, &format!("the failure that left test `{test}`"), it)
            }
            Cause::Unwrapped(it) => {
                write_path(doubts, &format!("the failure that test `{test}` unwrapped"), it)
            }
            Cause::Panicked(all) => {
                write_candidates(doubts, &format!("test `{test}` panicked"), all)
            }
        }
    }
    Ok(())
}

/// Shows the failures that `--follow=text` asks for.
pub fn show_followed(failures: &[Failure], doubts: &Doubts<'_>, text: &str) {
    for failure in failures.iter().filter(|failure| mentions(failure, text)) {
        write_path(doubts, "a failure that went no further", failure);
    }
}

fn mentions(failure: &Failure, text: &str) -> bool {
    let has_type =
        |name: &Option<String>| name.as_ref().is_some_and(|it| public_name(it).contains(text));
    matches!(&failure.origin, Origin::Here { error_type } if has_type(error_type))
        || failure.frames.iter().any(|frame| {
            let place = format!("{}:{}:{}", frame.file, frame.line, frame.column);
            has_type(&frame.error_type)
                || [&frame.function, &place, &frame.code].iter().any(|it| it.contains(text))
        })
}
