//! What an error looks like as text.

#[cfg(feature = "backtrace")]
mod backtraces;
mod brief;
#[cfg(feature = "cache")]
mod cached;
mod depth;
mod details;
#[cfg(all(feature = "std", target_os = "linux"))]
mod eprint;
#[cfg(feature = "std")]
mod exit;
mod fingerprints;
mod folding;
#[path = "../support/heap.rs"]
mod heap;
mod hostile;
mod layout;
mod memory;
mod options;
#[cfg(feature = "serde")]
mod records;
#[cfg(feature = "std")]
mod snippets;
#[cfg(feature = "std")]
mod workspaces;

use errframe::Error;

/// Runs `make` with native backtraces off, whatever the environment asks for.
fn plain<R>(make: impl FnOnce() -> R) -> R {
    #[cfg(feature = "backtrace")]
    return errframe::with_backtraces(false, make);
    #[cfg(not(feature = "backtrace"))]
    make()
}

/// Replaces each position in these tests with `L:C`, so that an edit does not disturb a snapshot.
fn unnumbered(report: impl ToString) -> String {
    let report = report.to_string().replace("tests\\reports\\", "tests/reports/");
    let mut parts = report.split(".rs:");
    let mut text = parts.next().unwrap().to_owned();
    for part in parts {
        let (_line, rest) = part.split_once(':').unwrap();
        text += ".rs:L:C";
        text += rest.trim_start_matches(|next: char| next.is_ascii_digit());
    }
    text
}

fn join<const N: usize>(errors: [Error; N]) -> Error {
    Error::join(errors).unwrap()
}

#[cfg(feature = "serde")]
fn decoded(error: &Error) -> Error {
    serde_json::from_str(&serde_json::to_string(error).unwrap()).unwrap()
}

/// Runs `work` on a stack that is too small for anything that recurses over a long error.
fn on_a_small_stack(work: impl FnOnce() + Send + 'static) {
    let thread = std::thread::Builder::new().stack_size(128 << 10);
    thread.spawn(|| plain(work)).unwrap().join().unwrap();
}

#[derive(Debug, thiserror::Error)]
#[error("status {0}")]
struct Status(u16);

#[derive(Debug, thiserror::Error)]
#[error("request failed")]
struct Request(#[source] Status);

#[derive(Debug, thiserror::Error)]
#[error("job failed")]
struct Job(#[from] Error);

/// For tests of what belongs to a whole process: its environment, directory and standard error.
#[cfg(feature = "std")]
mod child {
    use std::path::Path;
    use std::process::Command;
    use std::{env, thread};

    const MARK: &str = "ERRFRAME_TEST_CHILD";

    /// Returns whether this process was started by `command`.
    pub fn is_running() -> bool {
        env::var_os(MARK).is_some()
    }

    /// Returns a command that runs the current test again, alone.
    pub fn command() -> Command {
        command_of(&env::current_exe().unwrap())
    }

    pub fn command_of(program: &Path) -> Command {
        let mut command = Command::new(program);
        command.args([thread::current().name().unwrap(), "--exact", "--nocapture"]).env(MARK, "1");
        command.env_remove("RUST_BACKTRACE").env_remove("RUST_LIB_BACKTRACE");
        for name in ["NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE", "CI"] {
            command.env_remove(name);
        }
        command
    }

    /// Returns whether `tool` is absent, and says so. CI sets `ERRFRAME_TEST_ALL=1`, under which a
    /// test goes on and fails.
    #[cfg(unix)]
    #[expect(clippy::explicit_write, reason = "the test harness would hide `eprintln!`")]
    pub fn lacks(tool: &str) -> bool {
        use std::io::{Write, stderr};

        let path = env::var_os("PATH").unwrap_or_default();
        let skips = env::var_os("ERRFRAME_TEST_ALL").is_none_or(|setting| setting != "1")
            && !env::split_paths(&path).any(|folder| folder.join(tool).is_file());
        if skips {
            let test = thread::current();
            writeln!(stderr(), "{}: skipped what needs `{tool}`", test.name().unwrap()).unwrap();
        }
        skips
    }

    /// Runs `command`, which has to succeed, and returns its standard error.
    pub fn stderr(command: &mut Command) -> String {
        let output = command.output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }
}
