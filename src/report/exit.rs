//! Ending a program with a report for its user.

use std::env;
use std::process::ExitCode;

use crate::error::Maybe;

/// Tells the program's user about a failure, and returns the status for `main` to end with.
///
/// ```
/// use std::process::ExitCode;
///
/// use errframe::{Maybe, exit_code, format_err};
///
/// fn run(path: &str) -> Maybe {
///     if !path.ends_with(".toml") {
///         let error = format_err!("cannot read {path}").with_help("give a file that ends in .toml");
///         return Err(error.attach(ExitCode::from(2)));
///     }
///     Ok(())
/// }
///
/// fn main() -> ExitCode {
/// #   assert_eq!(exit_code(run("prod.yaml")), ExitCode::from(2));
///     exit_code(run("prod.toml"))
/// }
/// ```
///
/// A failure goes to standard error through [`Report::eprint`](crate::Report::eprint), with
/// [`frames(false)`](crate::Report::frames): its messages and help, and no frame. If
/// `RUST_BACKTRACE` is set to anything but `0`, the full report is written instead.
///
/// The status is the outermost [`ExitCode`] that was attached to the error, or else 1. Those
/// attached inside the branches of a join do not count. Success prints nothing, and gives 0.
#[must_use = "return this from `main`, or the program ends with status 0"]
pub fn exit_code(result: Maybe) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    let wants_frames = env::var_os("RUST_BACKTRACE").is_some_and(|setting| setting != "0");
    error.report().frames(wants_frames).eprint();
    error.attachment().copied().unwrap_or(ExitCode::FAILURE)
}
