//! Ending a program with a report for its user.

use std::convert::Infallible;
use std::env;
use std::process::ExitCode;

use crate::error::{Error, Maybe, Node, fold_outwards};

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
/// [`frames(false)`](crate::Report::frames): its messages and help, and no frame. The full report is
/// written instead where [`std::backtrace`] would capture: if `RUST_LIB_BACKTRACE`, or without that
/// `RUST_BACKTRACE`, is set to anything but `0`.
///
/// The status is the outermost [`ExitCode`] that was attached to the error; for a join without one,
/// the status that all its branches share; or else 1. Success prints nothing, and gives 0.
#[must_use = "return this from `main`, or the program ends with status 0"]
pub fn exit_code(result: Maybe) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    let setting = env::var("RUST_LIB_BACKTRACE").or_else(|_| env::var("RUST_BACKTRACE"));
    error.report().frames(setting.is_ok_and(|setting| setting != "0")).eprint();
    status(&error)
}

fn status(error: &Error) -> ExitCode {
    let attached = |node: &Node| node.attachment::<ExitCode>().copied();
    let Ok(status) = fold_outwards::<Option<ExitCode>, Infallible>(
        error,
        |node| attached(node).is_some(),
        |list, tail, branches| {
            let shared = branches.first().filter(|first| branches.iter().all(|it| it == *first));
            Ok(attached(list.head()).or(tail.flatten()).or(shared.copied().flatten()))
        },
    );
    status.unwrap_or(ExitCode::FAILURE)
}
