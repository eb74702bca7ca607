//! Gives the user the errors and warnings of their own files, and not those of the mirror.
//!
//! Rewriting changes what the lints see and what a message quotes. So a crate whose warnings cargo
//! shows is also checked as it is, as `cargo check` would, while its mirror compiles.

use std::path::Path;
use std::process::Stdio;
use std::thread::{self, JoinHandle};
use std::{fs, io};

use super::output::Output;
use super::rustc::Rustc;

pub enum Check {
    Running(JoinHandle<io::Result<Output>>),
    Ended { passed: bool },
}

impl Check {
    pub fn start(rustc: &Rustc, folder: &Path) -> io::Result<Self> {
        if !rustc.shows_warnings() {
            return Ok(Self::Ended { passed: true });
        }
        fs::create_dir_all(folder)?;
        let check = rustc.emitting("metadata", folder);
        Ok(Self::Running(thread::spawn(move || check.run(Stdio::inherit(), |_| {}))))
    }

    /// Waits for it, and the first time hands its messages to cargo.
    pub fn passed(&mut self) -> bool {
        let passed = match std::mem::replace(self, Self::Ended { passed: false }) {
            Self::Running(thread) => match thread.join().expect("it does not panic") {
                Ok(output) => output.tell_cargo(),
                Err(error) => {
                    crate::say(io::stderr(), format_args!("error: cannot run rustc: {error}"));
                    false
                }
            },
            Self::Ended { passed } => passed,
        };
        *self = Self::Ended { passed };
        passed
    }
}
