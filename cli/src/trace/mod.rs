//! `cargo errframe trace` puts errframe's `#[traced(all)]` on all of a package that can fail.
//!
//! A run has four steps: `workspace` asks cargo for the crates, `sources` follows their modules
//! and makes an `outline` of each file, `plan` decides on the edits, and `save` writes them.

mod arguments;
mod attributes;
mod dependency;
mod fallible;
mod git;
mod macro_calls;
mod names;
mod outline;
mod plan;
mod save;
mod sources;
mod text;
mod workspace;

use std::env;
use std::io;
use std::path::Path;
use std::process::ExitCode;

use self::arguments::Action;
pub use self::arguments::{Arguments, command};
use self::sources::Sources;
use self::workspace::Workspace;
use crate::{Outcome, say};

pub fn run(arguments: &Arguments) -> Outcome<ExitCode> {
    let workspace = Workspace::load(arguments)?;
    let sources = Sources::read(&workspace.crates)?;
    let plan = match arguments.action {
        Action::Add | Action::Check => plan::add(&sources),
        Action::Remove => plan::remove(&sources),
    };
    for note in workspace.notes.iter().chain(&plan.notes) {
        say(io::stderr(), format_args!("note: {note}"));
    }

    let items = plan.changes.iter().map(|change| change.lines.len()).sum();
    let total = format!("{} in {}", count(items, "item"), count(plan.changes.len(), "file"));
    if arguments.action == Action::Check {
        for change in &plan.changes {
            for line in &change.lines {
                say(io::stdout(), place(change.path, *line));
            }
        }
        if items == 0 {
            say(io::stderr(), "Nothing lacks the attribute");
            return Ok(ExitCode::SUCCESS);
        }
        say(io::stderr(), format_args!("{total} to trace: run this again without `--check`"));
        return Ok(ExitCode::FAILURE);
    }

    if !arguments.allow_dirty {
        git::require_committed(plan.changes.iter().map(|change| change.path))?;
    }
    save::replace_files(&plan.changes)?;
    let done = if arguments.action == Action::Add { "Traced" } else { "Took the attribute off" };
    say(io::stdout(), format_args!("{done} {total}"));
    Ok(ExitCode::SUCCESS)
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Returns a path as the user would type it: from the current directory, if it lies under that.
fn shown(path: &Path) -> String {
    let here = env::current_dir().and_then(|here| here.canonicalize()).unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).display().to_string()
}

fn place(path: &Path, line: usize) -> String {
    format!("{}:{line}", shown(path))
}
