//! `cargo errframe run` and `cargo errframe test`: the path of a failure, with no file edited.
//!
//! | part | job |
//! |---|---|
//! | `arguments`, `cargo` | turn our command line into cargo's, with this tool in place of rustc |
//! | `build` | is what cargo then starts for each crate |
//! | `mirror` | copies a crate's files, with its code rewritten |
//! | `launch` | waits for cargo and the program, and passes on signals and the status |
//! | `endings`, `doubts`, `report` | choose among the failures that the runtime recorded, mark what is unsure, and write them |

mod arguments;
mod build;
mod cargo;
mod doubts;
mod endings;
mod launch;
mod mirror;
mod options;
mod report;
mod settings;

use std::ffi::OsString;
use std::process::{Command, ExitCode, ExitStatus};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, fs, io, thread};

use arguments::Arguments;
pub use arguments::Mode;
use doubts::Doubts;
use errframe_runtime::FOLDER_VARIABLE;
use errframe_runtime::read::Journals;
use tempfile::TempDir;

use crate::{Outcome, say};

/// How often `--follow` looks for new failures.
const FOLLOW_PERIOD: Duration = Duration::from_millis(100);

/// Does the work of a copy of this tool that no user started. `words` follow the program's name.
pub fn serve_as_helper(words: &[OsString]) -> Option<Outcome<ExitCode>> {
    #[cfg(unix)]
    if let [first, program] = words
        && first == launch::WITNESS
    {
        return Some(Ok(launch::witness(program.to_str()?.parse().ok()?)));
    }
    env::var_os(settings::TOOL)?;
    if words.first()?.as_encoded_bytes().starts_with(b"-") {
        return None;
    }
    Some(build::stand_in(words).map_err(|error| format!("errframe cannot run rustc: {error}")))
}

/// Runs the command. `words` follow its name.
pub fn run(mode: Mode, words: &[OsString]) -> Outcome<ExitCode> {
    let arguments = Arguments::parse(mode, words)?;
    if arguments.wants_help {
        _ = mode.command().bin_name(format!("cargo errframe {}", mode.name())).print_help();
        return Ok(ExitCode::SUCCESS);
    }
    let scratch = (tempfile::Builder::new().prefix("errframe-").tempdir())
        .map_err(|error| format!("cannot make a temporary folder: {error}"))?;
    let status = run_cargo(mode, &arguments, scratch)
        .map_err(|error| format!("cannot run cargo: {error}"))?;
    launch::exit_as(status)
}

fn run_cargo(mode: Mode, arguments: &Arguments, scratch: TempDir) -> io::Result<ExitStatus> {
    let Some(workspace) = cargo::workspace(arguments) else {
        // Cargo says best what is wrong.
        return launch::wait(&mut cargo::untraced(mode, arguments));
    };
    let (folder, give_up_file) = (scratch.path().join("journals"), scratch.path().join("give-up"));
    fs::create_dir(&folder)?;
    let mut journals = Journals::new(&folder);
    let target = cargo::traced_folder(arguments, &workspace)?;
    let doubts = Doubts::new(&target, &arguments.skipped);
    let mut command = cargo::traced(mode, arguments, &workspace, &target)?;
    command.env(FOLDER_VARIABLE, &folder).env(settings::GIVE_UP_FILE, &give_up_file);
    #[cfg(unix)]
    launch::grow_main_stack(settings::STACK_GROWTH);
    let status = match &arguments.follow {
        Some(text) => follow(&mut command, &mut journals, &doubts, text)?,
        None => launch::wait(&mut command)?,
    };
    if give_up_file.exists() {
        say(
            io::stderr(),
            "errframe: that was with traced dependencies, so cargo now goes on without",
        );
        return launch::wait(&mut cargo::untraced(mode, arguments));
    }
    // After a failed build, the crate may only not have had its turn.
    if status.success() || journals.first_process().is_ok_and(|it| it.is_some()) {
        for name in doubts.unknown_skips() {
            say(
                io::stderr(),
                format_args!("errframe: `--skip {name}` names no crate that is traced"),
            );
        }
    }
    if !status.success() {
        warn_if_unread(match mode {
            Mode::Run => endings::explain_program(&mut journals, &doubts, status),
            Mode::Test => endings::explain_tests(&mut journals, &doubts),
        });
    }
    Ok(status)
}

/// Runs `command`, and meanwhile shows the failures that go no further.
fn follow(
    command: &mut Command,
    journals: &mut Journals,
    doubts: &Doubts<'_>,
    text: &str,
) -> io::Result<ExitStatus> {
    let (running, ended) = mpsc::channel::<()>();
    let mut watch = move || {
        while ended.recv_timeout(FOLLOW_PERIOD) == Err(RecvTimeoutError::Timeout) {
            endings::show_followed(&journals.settled()?, doubts, text);
        }
        endings::show_followed(&journals.remaining()?, doubts, text);
        Ok(())
    };
    thread::scope(|scope| {
        scope.spawn(move || warn_if_unread(watch()));
        let status = launch::wait(command);
        drop(running);
        status
    })
}

/// The program's status matters more than our trouble.
fn warn_if_unread(outcome: io::Result<()>) {
    if let Err(error) = outcome {
        say(io::stderr(), format_args!("errframe: cannot read the recorded failures: {error}"));
    }
}
