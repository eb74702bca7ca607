//! `cargo errframe trace` puts errframe's `#[traced]` on all of a package that can fail.
//!
//! `workspace` asks cargo for the crates, and `sources` follows their modules and makes an `outline`
//! of each file. `error_use` and `own_files` narrow those to the files that are worth writing and
//! that may be written. `plan` decides on the edits, and `save` writes them.

mod advice;
mod arguments;
mod attributes;
mod cargo;
mod dependency;
mod error_use;
mod lock_file;
mod macro_calls;
mod module_files;
mod names;
mod outline;
mod own_files;
mod parse;
mod plan;
mod reader;
mod save;
mod skip_comments;
mod sources;
mod text;
mod version_control;
mod workspace;

use std::env;
use std::io;
use std::path::Path;
use std::process::ExitCode;

use self::arguments::Action;
pub use self::arguments::{Arguments, command};
use self::own_files::OwnFiles;
use self::plan::Plan;
use self::sources::Sources;
use self::workspace::Workspace;
use crate::{Outcome, say};

pub fn run(arguments: &Arguments) -> Outcome<ExitCode> {
    let workspace = Workspace::load(arguments)?;
    let sources = Sources::read(&workspace.crates);
    let own_files = OwnFiles::of(&workspace);
    let plan = match arguments.action {
        Action::Add | Action::Check => {
            plan::add(&sources, &error_use::crates_to_trace(&workspace, &sources)?, &own_files)?
        }
        Action::Remove => plan::remove(&sources, &own_files)?,
    };
    plan.notes.iter().for_each(note);

    let items = plan.changes.iter().map(|change| change.lines.len()).sum();
    if items == 0 && plan.gaps > 0 && !plan.has_traced_items && arguments.action != Action::Remove {
        return Err("nothing here can take the attribute, so nothing will be recorded: see the \
                    notes above. `cargo errframe run` traces a program with no edit."
            .to_owned());
    }
    let total = format!("{} in {}", count(items, "item"), count(plan.changes.len(), "file"));
    if arguments.action == Action::Check {
        return Ok(list_untraced(&plan, &total));
    }

    own_files.require_undo(plan.changes.iter().map(|change| change.path), arguments)?;
    save::replace_files(&plan.changes)?;
    let done = if arguments.action == Action::Add { "Traced" } else { "Took the attribute off" };
    say(io::stdout(), format_args!("{done} {total}"));
    Ok(ExitCode::SUCCESS)
}

fn list_untraced(plan: &Plan<'_>, total: &str) -> ExitCode {
    for change in &plan.changes {
        for line in &change.lines {
            say(io::stdout(), place(change.path, *line));
        }
    }
    if !plan.changes.is_empty() {
        say(io::stderr(), format_args!("{total} to trace: run this again without `--check`"));
        return ExitCode::FAILURE;
    }
    let exception = match plan.gaps {
        0 => String::new(),
        gaps => format!(", except perhaps in the {} noted above", count(gaps, "place")),
    };
    say(io::stderr(), format_args!("Nothing lacks the attribute{exception}"));
    ExitCode::SUCCESS
}

fn note(text: impl AsRef<str>) {
    say(io::stderr(), format_args!("note: {}", text.as_ref()));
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
