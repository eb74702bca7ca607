//! The refusal to write over uncommitted changes.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use super::{Outcome, shown};

/// Fails if git has changes to any of the files, or does not track one. A file that is ignored,
/// or in no repository, passes.
pub fn require_committed<'a>(files: impl Iterator<Item = &'a Path>) -> Outcome {
    // A submodule or a workspace member can be a repository of its own.
    let mut repositories = BTreeMap::<_, Vec<_>>::new();
    for file in files {
        if let Some(root) = file.ancestors().find(|folder| folder.join(".git").exists()) {
            repositories.entry(root).or_default().push(file);
        }
    }
    let mut dirty = String::new();
    for (root, files) in repositories {
        let status = status(root).map_err(|reason| {
            let root = root.display();
            format!("cannot ask git about {root}: {reason}\nPass `--allow-dirty` to do without.")
        })?;
        // Each entry is two letters, a space and a path.
        for changed in status.split('\0').filter_map(|entry| Some(root.join(entry.get(3..)?))) {
            if files.contains(&&*changed) {
                dirty += &format!("\n    {}", shown(&changed));
            }
        }
    }
    if dirty.is_empty() {
        return Ok(());
    }
    Err(format!(
        "these files have uncommitted changes:\n{dirty}\n\nCommit or stash them, or pass \
         `--allow-dirty`. No file was changed."
    ))
}

fn status(root: &Path) -> Outcome<String> {
    let output = Command::new("git")
        .args(["--no-optional-locks", "status", "--porcelain", "-z", "--no-renames"])
        .arg("--untracked-files=all")
        .current_dir(root)
        .output()
        .map_err(|error| error.to_string())?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).trim().to_owned());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
