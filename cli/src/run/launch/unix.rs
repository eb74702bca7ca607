//! Gives the program each signal once. `cargo run` becomes the program, so its process is the one.
//!
//! A signal for our whole process group, such as Ctrl-C, reaches the program without our help, and
//! one for us alone must be passed on. Nothing in a signal says which it was. So a second process,
//! the witness, idles in the group: a signal that also killed it was the group's.

use std::io::{self, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitCode, ExitStatus, Stdio};
use std::{env, mem};

use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, kill_process, setrlimit};
use signal_hook::consts::{SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::Signals;

/// The first argument of a witness. The second is the program's process id.
pub const WITNESS: &str = "--witness-signals";

/// Raises the limit that the program inherits for its main thread's stack, as far as the system allows.
pub fn grow_main_stack(factor: u64) {
    let Rlimit { current, maximum } = getrlimit(Resource::Stack);
    let grown = current.map(|bytes| bytes.saturating_mul(factor).min(maximum.unwrap_or(u64::MAX)));
    _ = setrlimit(Resource::Stack, Rlimit { current: grown, maximum });
}

/// Runs `command` to its end.
pub fn wait(command: &mut Command) -> io::Result<ExitStatus> {
    // It starts before we catch any signal, so that it inherits those that were to be ignored.
    let mut program = command.spawn()?;
    let caught = [SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2];
    let mut signals = Signals::new(caught)?;
    let mut witness = Witness::start(&program);
    loop {
        if let Some(status) = program.try_wait()? {
            witness.dismiss();
            return Ok(status);
        }
        let received: Vec<_> = signals.wait().filter(|signal| *signal != SIGCHLD).collect();
        if !received.is_empty() && !mem::replace(&mut witness, Witness::start(&program)).dismiss() {
            for signal in received.into_iter().filter_map(Signal::from_named_raw) {
                _ = kill_process(Pid::from_child(&program), signal);
            }
        }
    }
}

/// Without one, as when the tool was deleted meanwhile, every signal is passed on.
struct Witness(Option<Child>);

impl Witness {
    fn start(program: &Child) -> Self {
        let child = env::current_exe().and_then(|tool| {
            let mut command = Command::new(tool);
            command.args([WITNESS, &program.id().to_string()]);
            command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
        });
        Self(child.ok())
    }

    /// Returns whether a signal had killed it. One that is pending acts before it can leave.
    fn dismiss(self) -> bool {
        let Some(mut child) = self.0 else { return false };
        _ = child.stdin.take().map(|mut pipe| pipe.write_all(b"."));
        child.wait().is_ok_and(|status| status.signal().is_some())
    }
}

/// Is the witness. If the tool is killed outright, that was meant for the program too.
pub fn witness(program: i32) -> ExitCode {
    forbid_core_dump();
    if let (Ok(0), Some(program)) = (io::stdin().read(&mut [0]), Pid::from_raw(program)) {
        _ = kill_process(program, Signal::KILL);
    }
    ExitCode::SUCCESS
}

/// Ends this process with the program's status, or by the signal that ended the program.
pub fn exit_as(status: ExitStatus) -> ! {
    if let Some(signal) = status.signal() {
        forbid_core_dump();
        _ = signal_hook::low_level::emulate_default_handler(signal);
    }
    std::process::exit(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1))
}

/// Ours would replace the program's.
fn forbid_core_dump() {
    _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
}
