//! A failure in a child process, reported by its parent with the frames of both.
//!
//! ```text
//! cargo run --example worker --features serde
//! ```

use std::env;
use std::io::{self, Read};
use std::process::{Command, Stdio};

use errframe::{ErrorKind, Maybe, ensure, just, try_};

/// The most that the parent reads from a worker.
const MAX_REPLY: u64 = 1 << 20;

fn parse_port(text: &str) -> Maybe<u16> {
    let port: u16 = just!(text.parse());
    ensure!(port >= 1024, kind: ErrorKind::OutOfRange, "port {port} is reserved");
    Ok(port)
}

/// Runs in the child. A `Maybe` is a `Result`, so serde sends either outcome.
fn work(job: &str) -> Maybe {
    let outcome = try_!(parse_port(job), "checking the job {job:?}");
    just!(serde_json::to_writer(io::stdout(), &outcome));
    Ok(())
}

/// Runs in the parent.
fn ask_worker(job: &str) -> Maybe<u16> {
    let mut command = Command::new(just!(env::current_exe()));
    let mut child = just!(command.args(["--work", job]).stdout(Stdio::piped()).spawn());
    let pipe = just!(child.stdout.take()).take(MAX_REPLY);
    let reply = serde_json::from_reader(io::BufReader::new(pipe));
    just!(child.wait());

    let outcome: Maybe<u16> = just!(reply, "reading the worker's reply");
    Ok(just!(outcome, "the worker failed"))
}

fn main() -> Maybe {
    let arguments: Vec<String> = env::args().skip(1).collect();
    if let [flag, job] = &arguments[..]
        && flag == "--work"
    {
        return work(job);
    }
    for job in ["8080", "80"] {
        match try_!(ask_worker(job)) {
            Ok(port) => println!("the worker accepts port {port}"),
            // Only this process's frames get snippets.
            Err(error) => error.report().snippets(true).eprint(),
        }
    }
    Ok(())
}
