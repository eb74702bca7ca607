//! Marks as a guess the part of a path that untraced code may have swapped for another.
//!
//! Which function a call reaches, only the whole program can tell. So each crate's build leaves a list of
//! its [doubtful names](crate::rewrite::Rewritten::doubtful_names), which is applied when a path is shown.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fs, io};

use errframe_runtime::read::{Failure, Origin};

use super::settings;
use crate::rewrite::usual_name;

/// Has a folder for the crates that are traced, and one for each name that was ever skipped.
const LISTS: &str = "doubts";
const TRACED: &str = "traced";

/// Saves the list of the crate `id`. `skipped_by` is the variable that left it untraced.
pub fn save(id: &str, skipped_by: Option<&str>, names: &BTreeSet<String>) -> io::Result<()> {
    let Some(folder) = env::var_os(settings::FOLDER) else { return Ok(()) };
    let folder = Path::new(&folder).join(LISTS).join(skipped_by.unwrap_or(TRACED));
    fs::create_dir_all(&folder)?;
    fs::write(folder.join(id), names.iter().map(|name| format!("{name}\n")).collect::<String>())
}

/// The lists that hold for one command.
pub struct Doubts<'a> {
    lists: PathBuf,
    skipped: &'a [String],
    /// Read at the first failure, by when the build has ended.
    names: OnceLock<BTreeSet<String>>,
}

impl<'a> Doubts<'a> {
    /// `folder` is that of the traced build.
    pub fn new(folder: &Path, skipped: &'a [String]) -> Self {
        Self { lists: folder.join(LISTS), skipped, names: OnceLock::new() }
    }

    /// Returns the values of `--skip` that no crate of the build has answered to.
    pub fn unknown_skips(&self) -> impl Iterator<Item = &String> {
        self.skipped.iter().filter(|name| !self.lists.join(settings::skip_variable(name)).exists())
    }

    fn read(&self) -> BTreeSet<String> {
        let skipped = self.skipped.iter().map(|name| settings::skip_variable(name));
        let folders = skipped.chain([TRACED.into()]).flat_map(|it| self.lists.join(it).read_dir());
        let lists = folders.flatten().flatten().flat_map(|file| fs::read_to_string(file.path()));
        lists.collect::<String>().lines().map(String::from).collect()
    }

    /// Returns `failure`, as lost at its first call of a doubtful name.
    pub fn apply(&self, failure: &Failure) -> Failure {
        let names = self.names.get_or_init(|| self.read());
        let mut failure = failure.clone();
        let doubtful = failure.frames.iter().skip(1).position(|frame| {
            names.contains(usual_name(frame.function.rsplit("::").next().unwrap_or_default()))
        });
        if let Some(caller) = doubtful {
            let frames = failure.frames.split_off(caller + 1);
            let guess = Failure { frames, origin: failure.origin };
            failure.origin = Origin::Lost { guess: Some(Box::new(guess)) };
        }
        failure
    }
}
