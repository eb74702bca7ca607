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
    pub excluded: Vec<String>,
    pub manifest_path: Option<PathBuf>,
    pub locked: bool,
    pub offline: bool,
    pub allow_dirty: bool,
    pub allow_no_vcs: bool,
}

impl Arguments {
    pub fn from_matches(trace: &ArgMatches) -> Self {
        let list = |name| trace.get_many(name).unwrap_or_default().cloned().collect();
        Self {
            action: match (trace.get_flag("check"), trace.get_flag("remove")) {
                (true, _) => Action::Check,
                (_, true) => Action::Remove,
                _ => Action::Add,
            },
            packages: list("package"),
            workspace: trace.get_flag("workspace"),
            excluded: list("exclude"),
            manifest_path: trace.get_one("manifest-path").cloned(),
            locked: trace.get_flag("locked") || trace.get_flag("frozen"),
            offline: trace.get_flag("offline") || trace.get_flag("frozen"),
            allow_dirty: trace.get_flag("allow-dirty"),
            allow_no_vcs: trace.get_flag("allow-no-vcs"),
        }
    }
}

pub fn command() -> Command {
    let option = |name: &'static str, help: &'static str| Arg::new(name).long(name).help(help);
    let flag = |name, help| option(name, help).action(ArgAction::SetTrue);
    let specs = |name, help| option(name, help).value_name("SPEC").action(ArgAction::Append);
    Command::new("trace")
        .about("Put #[traced] on each function, impl and trait that can fail")
        .after_help("To keep an item or a module as it is, write `// errframe: skip` above it.")
        .args([
            flag("check", "Change nothing; list what lacks the attribute, and exit with 1 if any"),
            flag("remove", "Take off the attributes that are spelled as this command writes them")
                .conflicts_with("check"),
            specs("package", "Trace this package; may be a glob, and may be repeated").short('p'),
            flag("workspace", "Trace every package in the workspace"),
            specs("exclude", "With --workspace, leave this package out").requires("workspace"),
            option("manifest-path", "Path to Cargo.toml")
                .value_name("PATH")
                .value_parser(value_parser!(PathBuf)),
            flag("locked", "Assert that Cargo.lock will remain unchanged"),
            flag("offline", "Run without accessing the network"),
            flag("frozen", "Equivalent to both --locked and --offline"),
            flag("allow-dirty", "Write to files even if they have uncommitted changes"),
            flag("allow-no-vcs", "Write to files even if they are under no version control"),
        ])
}
