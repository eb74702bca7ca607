//! The command line.

use std::env;
use std::path::PathBuf;

use clap::{Arg, ArgAction, Command, value_parser};

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Add,
    Check,
    Remove,
}

pub struct Arguments {
    pub action: Action,
    pub packages: Vec<String>,
    pub workspace: bool,
    pub manifest_path: Option<PathBuf>,
    pub allow_dirty: bool,
}

impl Arguments {
    /// Reads the process's arguments, and exits on a mistake or after printing the help.
    pub fn parse() -> Self {
        let mut words: Vec<_> = env::args_os().collect();
        // Cargo passes the subcommand's name on. Someone who runs the binary leaves it out.
        if words.get(1).is_some_and(|word| word == "errframe") {
            words.remove(1);
        }
        let matches = command().get_matches_from(words);
        let trace = matches.subcommand_matches("trace").expect("clap requires the one subcommand");
        Self {
            action: match (trace.get_flag("check"), trace.get_flag("remove")) {
                (true, _) => Action::Check,
                (_, true) => Action::Remove,
                _ => Action::Add,
            },
            packages: trace.get_many("package").unwrap_or_default().cloned().collect(),
            workspace: trace.get_flag("workspace"),
            manifest_path: trace.get_one("manifest-path").cloned(),
            allow_dirty: trace.get_flag("allow-dirty"),
        }
    }
}

fn command() -> Command {
    let option = |name: &'static str, help: &'static str| Arg::new(name).long(name).help(help);
    let flag = |name, help| option(name, help).action(ArgAction::SetTrue);
    let trace = Command::new("trace")
        .about("Put #[traced(all)] on each function, impl and trait that can fail")
        .after_help("To keep an item or a module as it is, write `// errframe: skip` above it.")
        .args([
            flag("check", "Change nothing; list what lacks the attribute, and exit with 1 if any"),
            flag("remove", "Take off the attributes that are spelled as this command writes them")
                .conflicts_with("check"),
            option("package", "Trace this package; may be a glob, and may be repeated")
                .short('p')
                .value_name("SPEC")
                .action(ArgAction::Append),
            flag("workspace", "Trace every package in the workspace"),
            option("manifest-path", "Path to Cargo.toml")
                .value_name("PATH")
                .value_parser(value_parser!(PathBuf)),
            flag("allow-dirty", "Write to files even if they have uncommitted changes"),
        ]);
    Command::new("cargo-errframe")
        .bin_name("cargo errframe")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Tools for programs that use errframe")
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommand(trace)
}
