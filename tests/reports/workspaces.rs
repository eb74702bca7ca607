//! Snippets come from the project that was built, wherever in it the program runs.

#[rustfmt::skip]
#[path = "workspace_sample.rs"]
mod sample;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::time::SystemTime;
use std::{env, thread};

use crate::{child, plain};

const SOURCE: &str = include_str!("workspace_sample.rs");

/// A workspace that has the sample's file, older than this program, and a member in `tests/`.
struct Project(PathBuf);

impl Project {
    /// In the child process, prints the sample's reports instead.
    fn new() -> Self {
        if child::is_running() {
            for error in plain(|| [sample::without_code(), sample::with_code()]) {
                eprint!("{}\n\n", error.report().snippets(true));
            }
            process::exit(0);
        }
        let name = format!("workspace-{}-{:?}", process::id(), thread::current().id());
        let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        fs::create_dir_all(root.join("tests/reports")).unwrap();
        fs::write(root.join("Cargo.lock"), "").unwrap();
        let path = root.join("tests/reports/workspace_sample.rs");
        fs::write(&path, SOURCE).unwrap();
        let file = File::options().write(true).open(path).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        Self(root)
    }

    /// Returns a command for this program, as if it lay in `folder` of the project.
    fn program_in(&self, folder: &str) -> Command {
        let (program, folder) = (env::current_exe().unwrap(), self.0.join(folder));
        let link = folder.join(program.file_name().unwrap());
        fs::create_dir_all(folder).unwrap();
        fs::hard_link(program, &link).unwrap();
        child::command_of(&link)
    }

    /// Counts the snippets in the report whose frames have no code, and in the other.
    fn snippets(&self, mut command: Command, folder: &str) -> Vec<usize> {
        let reports = child::stderr(command.current_dir(self.0.join(folder)));
        reports
            .split_terminator("\n\n")
            .map(|it| format!("{it}\n").matches("^\n").count())
            .collect()
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        // Windows may refuse to remove a link to the running program.
        let _ = fs::remove_dir_all(&self.0);
    }
}

#[test]
fn cargo_test_in_a_member_shows_them() {
    let project = Project::new();
    let mut command = child::command();
    command.env("CARGO_MANIFEST_DIR", project.0.join("tests"));
    assert_eq!(project.snippets(command, "tests"), [2, 3]);
}

#[test]
fn a_program_in_the_target_folder_shows_them_from_anywhere_in_the_workspace() {
    let project = Project::new();
    let command = project.program_in("target/debug");
    fs::write(project.0.join("target/debug/.cargo-lock"), "").unwrap();
    assert_eq!(project.snippets(command, "tests/reports"), [2, 3]);
}

#[test]
fn another_project_with_the_same_relative_path_is_not_trusted() {
    let project = Project::new();
    assert_eq!(project.snippets(child::command(), ""), [0, 0]);
    assert_eq!(project.snippets(project.program_in("tools/bin"), ""), [0, 0]);
}

#[test]
fn the_underline_allows_for_characters_of_any_width() {
    let report = plain(sample::with_code).report().snippets(true).to_string();
    let underline = report.lines().find(|line| line.ends_with('^')).unwrap();
    // The Devanagari word fills four cells, and each emoji two.
    let before = "        10 |     let _ = \"1234 12 12\"; try_!(";
    assert_eq!(underline.find('^'), Some(before.len()), "{report}");
}

#[test]
fn the_margin_is_as_wide_as_the_last_line_number_shown() {
    let report = plain(sample::without_code).report().snippets(true).to_string();
    assert!(report.contains("\n        6 |"), "{report}");
}
