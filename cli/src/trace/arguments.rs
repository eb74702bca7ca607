//! The command line.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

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
    pub fn from_matches(trace: &ArgMatches) -> Self {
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

pub fn command() -> Command {
    let option = |name: &'static str, help: &'static str| Arg::new(name).long(name).help(help);
    let flag = |name, help| option(name, help).action(ArgAction::SetTrue);
    Command::new("trace")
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
        ])
}
