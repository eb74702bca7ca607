//! The console gives Ctrl-C to each of its processes, so we need only outlive it.

use std::io;
use std::process::{Command, ExitStatus};
use std::sync::Arc;

use signal_hook::consts::SIGINT;

/// Runs `command` to its end.
pub fn wait(command: &mut Command) -> io::Result<ExitStatus> {
    signal_hook::flag::register(SIGINT, Arc::default())?;
    command.status()
}

/// Ends this process with the program's status.
pub fn exit_as(status: ExitStatus) -> ! {
    std::process::exit(status.code().unwrap_or(1))
}
