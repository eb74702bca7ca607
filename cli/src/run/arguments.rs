//! Takes our own options out of a command line that is otherwise cargo's.

use std::ffi::OsString;

use clap::{Arg, ArgAction, Command};

use crate::Outcome;

/// The long options of `cargo run` and `cargo test` whose value may be the next word.
const WITH_VALUE: [&str; 16] = [
    "--artifact-dir",
    "--bench",
    "--bin",
    "--color",
    "--config",
    "--example",
    "--exclude",
    "--features",
    "--jobs",
    "--lockfile-path",
    "--manifest-path",
    "--message-format",
    "--package",
    "--profile",
    "--target",
    "--test",
];

/// The cargo command that is traced.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Run,
    Test,
}

impl Mode {
    pub const ALL: [Self; 2] = [Self::Run, Self::Test];

    pub fn name(self) -> &'static str {
        match self {
            Self::Run => "run",
            Self::Test => "test",
        }
    }

    /// Describes the command for `--help`. clap cannot read it, since it must not touch the rest.
    pub fn command(self) -> Command {
        let name = self.name();
        let about = match self {
            Self::Run => "Runs a program as `cargo run` does, and shows the path of its failure",
            Self::Test => "Runs tests as `cargo test` does, and shows the path of each failure",
        };
        let follow = Arg::new("follow")
            .long("follow")
            .value_name("TEXT")
            .num_args(0..=1)
            .require_equals(true)
            .help("Also shows handled failures as they happen; with TEXT, those that have it");
        let skip = Arg::new("skip")
            .long("skip")
            .value_name("CRATE")
            .action(ArgAction::Append)
            .help("Leaves this crate untraced; may be repeated");
        let rest = Arg::new("ARGUMENTS").num_args(0..).help(format!("Passed to `cargo {name}`"));
        Command::new(name).about(about).args([follow, skip, rest])
    }
}

#[derive(Default)]
pub struct Arguments {
    pub wants_help: bool,
    /// The text that a followed failure must have, which may be empty.
    pub follow: Option<String>,
    pub skipped: Vec<String>,
    pub target_folder: Option<OsString>,
    /// What cargo reads, less `--target-dir`.
    pub for_cargo: Vec<OsString>,
    /// What cargo hands on, with the `--` if there was one.
    pub for_program: Vec<OsString>,
}

impl Arguments {
    pub fn parse(mode: Mode, words: &[OsString]) -> Outcome<Self> {
        let mut arguments = Self::default();
        let mut words = words.iter().cloned().peekable();
        // `cargo run` reads no option after a plain word. `cargo test` reads on after a test's name.
        let is_cargos = |word: &OsString| {
            word != "--" && (mode == Mode::Test || word.as_encoded_bytes().starts_with(b"-"))
        };
        while let Some(word) = words.next_if(is_cargos) {
            let text = word.to_str().unwrap_or_default();
            let (name, attached) = text.split_once('=').map_or((text, None), |(a, b)| (a, Some(b)));
            let mut value = || {
                let is_value = |next: &OsString| !next.as_encoded_bytes().starts_with(b"-");
                attached.map(OsString::from).or_else(|| words.next_if(is_value))
            };
            match name {
                "--help" | "-h" => arguments.wants_help = true,
                "--follow" => arguments.follow = Some(attached.unwrap_or_default().to_owned()),
                "--skip" => {
                    let name = value().ok_or("`--skip` needs the name of a crate")?;
                    arguments.skipped.push(name.to_string_lossy().into_owned());
                }
                "--target-dir" => match value() {
                    Some(folder) => arguments.target_folder = Some(folder),
                    None => arguments.for_cargo.push(word),
                },
                _ if awaits_value(text) => {
                    let value = value();
                    arguments.for_cargo.extend([word].into_iter().chain(value));
                }
                _ => arguments.for_cargo.push(word),
            }
        }
        arguments.for_program = words.collect();
        Ok(arguments)
    }

    /// Returns each value that cargo's `option` was given.
    pub fn values_of(&self, option: &str) -> Vec<&str> {
        let words = self.for_cargo.iter().map(|word| word.to_str().unwrap_or_default());
        super::options::values_of(words, option)
    }
}

fn awaits_value(option: &str) -> bool {
    // Short options can share a word, as in `-qp`.
    let last_short = option.strip_prefix('-').map(|it| it.trim_start_matches(['q', 'r', 'v']));
    WITH_VALUE.contains(&option) || matches!(last_short, Some("F" | "Z" | "j" | "p"))
}
