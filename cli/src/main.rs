//! `cargo errframe`: reads the command line, and hands it to one of the commands.
#![forbid(unsafe_code)]

mod recovery;
mod rewrite;
mod run;
mod trace;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;
use std::{env, panic, thread};

use clap::Command;
use run::Mode;

/// A failure is a finished message for the user, which says what to do.
type Outcome<T = ()> = Result<T, String>;

/// Parsing recurses once for each level of an expression, and generated code has thousands.
const STACK_BYTES: usize = 256 << 20;

fn main() -> ExitCode {
    let outcome = thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(dispatch)
        .map_err(|error| format!("cannot start a thread: {error}"))
        .and_then(|thread| thread.join().unwrap_or_else(|panic| panic::resume_unwind(panic)));
    outcome.unwrap_or_else(|message| {
        say(io::stderr(), format_args!("error: {message}"));
        ExitCode::from(2)
    })
}

fn dispatch() -> Outcome<ExitCode> {
    let mut words: Vec<_> = env::args_os().collect();
    // Cargo passes the subcommand's name on. Someone who runs the binary leaves it out.
    if words.get(1).is_some_and(|word| word == "errframe") {
        words.remove(1);
    }
    let first = words.get(1).and_then(|word| word.to_str()).unwrap_or_default();
    if let Some(mode) = Mode::ALL.into_iter().find(|mode| mode.name() == first) {
        return run::run(mode, &words[2..]);
    }
    if !matches!(first, "" | "help" | "trace")
        && let Some(outcome) = run::serve_as_helper(&words[1..])
    {
        return outcome;
    }
    let matches = command().get_matches_from(words);
    let trace = matches.subcommand_matches("trace").expect("the other commands have returned");
    trace::run(&trace::Arguments::from_matches(trace))
}

fn command() -> Command {
    Command::new("cargo-errframe")
        .bin_name("cargo errframe")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Shows the path of a failure in a Rust program")
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommands(Mode::ALL.map(Mode::command))
        .subcommand(trace::command())
}

/// Prints a line. Unlike `println!`, it does not panic when a reader such as `head` has left.
fn say(mut stream: impl Write, line: impl Display) {
    _ = writeln!(stream, "{line}");
}
