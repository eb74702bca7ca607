//! `cargo errframe`: reads the command line, and hands it to one of the commands.
#![forbid(unsafe_code)]

mod trace;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;
use std::{env, panic, thread};

use clap::Command;

/// A failure is a finished message for the user, which says what to do.
type Outcome<T = ()> = Result<T, String>;

/// Parsing recurses once for each level of an expression, and generated code has thousands.
const STACK_BYTES: usize = 256 << 20;

fn main() -> ExitCode {
    let mut words: Vec<_> = env::args_os().collect();
    // Cargo passes the subcommand's name on. Someone who runs the binary leaves it out.
    if words.get(1).is_some_and(|word| word == "errframe") {
        words.remove(1);
    }
    let matches = command().get_matches_from(words);
    let trace = matches.subcommand_matches("trace").expect("clap requires the one subcommand");
    let arguments = trace::Arguments::from_matches(trace);
    let outcome = thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || trace::run(&arguments))
        .map_err(|error| format!("cannot start a thread: {error}"))
        .and_then(|thread| thread.join().unwrap_or_else(|panic| panic::resume_unwind(panic)));
    outcome.unwrap_or_else(|message| {
        say(io::stderr(), format_args!("error: {message}"));
        ExitCode::from(2)
    })
}

fn command() -> Command {
    Command::new("cargo-errframe")
        .bin_name("cargo errframe")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Tools for programs that use errframe")
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommand(trace::command())
}

/// Prints a line. Unlike `println!`, it does not panic when a reader such as `head` has left.
fn say(mut stream: impl Write, line: impl Display) {
    _ = writeln!(stream, "{line}");
}
