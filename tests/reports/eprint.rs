//! `Report::eprint`, in a process of its own.

use std::os::fd::OwnedFd;
use std::os::unix::net::UnixDatagram;
use std::process::{Command, Stdio};
use std::{io, iter};

use errframe::Error;

use crate::{child, plain};

fn error() -> Error {
    plain(|| Error::msg("disk full").context("saving"))
}

#[test]
fn it_writes_once_and_without_colour_to_what_is_no_terminal() {
    if child::is_running() {
        return error().report().color(true).eprint();
    }
    // Each write to this socket arrives as a message of its own.
    let (ours, theirs) = UnixDatagram::pair().unwrap();
    child::stderr(child::command().stderr(OwnedFd::from(theirs)));
    ours.set_nonblocking(true).unwrap();
    let mut buffer = [0; 4096];
    let writes = iter::from_fn(|| ours.recv(&mut buffer).ok().map(|len| buffer[..len].to_vec()));
    assert_eq!(writes.collect::<Vec<_>>(), [format!("{:?}\n", error()).into_bytes()]);
}

#[test]
fn it_survives_a_closed_stderr() {
    if child::is_running() {
        return error().report().eprint();
    }
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    child::stderr(child::command().stderr(writer));
}

/// Runs the current test on a terminal, which util-linux's `script` provides.
fn is_coloured_on_a_terminal(settings: &[(&str, &str)]) -> bool {
    let test = child::command();
    let words = iter::once(test.get_program()).chain(test.get_args());
    let quoted = words.map(|word| format!("'{}' ", word.to_str().unwrap().replace('\'', r"'\''")));
    let mut script = Command::new("script");
    script.args(["-qec", &(quoted.collect::<String>() + ">/dev/null"), "/dev/null"]);
    for (name, value) in test.get_envs() {
        match value {
            Some(value) => script.env(name, value),
            None => script.env_remove(name),
        };
    }
    script.env("TERM", "xterm").envs(settings.iter().copied());
    let output = script.stdin(Stdio::null()).output().expect("`script` is installed");
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.contains("disk full"), "{text}");
    text.contains('\x1b')
}

#[test]
fn a_terminal_gets_colour_unless_the_environment_forbids_it() {
    if child::is_running() {
        return error().report().eprint();
    }
    if child::lacks("script") {
        return;
    }
    assert!(is_coloured_on_a_terminal(&[]));
    assert!(is_coloured_on_a_terminal(&[("NO_COLOR", "")]));
    assert!(!is_coloured_on_a_terminal(&[("NO_COLOR", "1")]));
    assert!(!is_coloured_on_a_terminal(&[("TERM", "dumb")]));
    assert!(!is_coloured_on_a_terminal(&[("TERM", "dumb"), ("CI", "true")]));
    assert!(!is_coloured_on_a_terminal(&[("CLICOLOR", "0")]));
    assert!(is_coloured_on_a_terminal(&[("TERM", "dumb"), ("CLICOLOR", "1")]));
}

#[test]
fn colour_can_be_turned_off_on_a_terminal() {
    if child::is_running() {
        return error().report().color(false).eprint();
    }
    if child::lacks("script") {
        return;
    }
    assert!(!is_coloured_on_a_terminal(&[]));
    assert!(!is_coloured_on_a_terminal(&[("CLICOLOR_FORCE", "1")]));
}

#[test]
fn the_environment_can_force_colour_into_a_pipe() {
    if child::is_running() {
        return error().report().eprint();
    }
    let is_coloured = |settings: &[(&str, &str)]| {
        child::stderr(child::command().envs(settings.iter().copied())).contains('\x1b')
    };
    assert!(is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(is_coloured(&[("CLICOLOR_FORCE", "1"), ("CLICOLOR", "0")]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "")]));
    assert!(!is_coloured(&[("CLICOLOR", "1")]));
}
