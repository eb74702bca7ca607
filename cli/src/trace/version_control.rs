//! What git knows of a repository's files.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::Outcome;

#[derive(Default)]
pub struct Status {
    /// The files that have uncommitted changes, or are not tracked.
    pub changed: Vec<PathBuf>,
    /// Files and whole folders.
    ignored: Vec<PathBuf>,
}

/// Returns the root of the repository that a folder is in.
pub fn repository(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|root| root.join(".git").exists() || root.join(".hg").is_dir())
}

impl Status {
    pub fn of(repository: &Path) -> Outcome<Self> {
        let mut status = Self::default();
        // Like `cargo fix`, this accepts Mercurial and asks it nothing.
        if !repository.join(".git").exists() {
            return Ok(status);
        }
        let output = Command::new("git")
            .args(["--no-optional-locks", "status", "--porcelain", "-z", "--no-renames"])
            .args(["--untracked-files=all", "--ignored=matching"])
            .current_dir(repository)
            .output()
            .map_err(|error| error.to_string())?;
        if !output.status.success() {
            return Err(String::from_utf8_lossy(&output.stderr).trim().to_owned());
        }
        // Each entry is two letters, a space and a path.
        for entry in String::from_utf8_lossy(&output.stdout).split('\0') {
            match entry.split_at_checked(3) {
                Some(("!! ", path)) => status.ignored.push(repository.join(path)),
                Some((_, path)) => status.changed.push(repository.join(path)),
                None => {}
            }
        }
        Ok(status)
    }

    pub fn ignores(&self, file: &Path) -> bool {
        self.ignored.iter().any(|ignored| file.starts_with(ignored))
    }
}
