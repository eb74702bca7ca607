//! The `.d` file, in which rustc tells cargo which files and variables a crate was made from.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// Returns the files that it lists. Each has a line of its own, as a rule with no prerequisite.
pub fn sources(file: &Path) -> io::Result<Vec<PathBuf>> {
    let text = fs::read_to_string(file)?;
    let names =
        text.lines().filter(|it| !it.starts_with('#')).filter_map(|it| it.strip_suffix(':'));
    Ok(names.map(|name| name.replace("\\ ", " ").into()).collect())
}

/// Makes it list the files in `original` that it listed in `mirror`.
pub fn replace_folder(file: &Path, mirror: &Path, original: &Path) -> io::Result<()> {
    let escaped = |folder: &Path| folder.join("").display().to_string().replace(' ', "\\ ");
    fs::write(file, fs::read_to_string(file)?.replace(&escaped(mirror), &escaped(original)))
}

/// Makes cargo compile the crate again when one of these variables changes.
pub fn add_variables(file: &Path, names: &[String]) -> io::Result<()> {
    let mut text = fs::read_to_string(file)?;
    for name in names {
        let value = env::var(name).map(|value| format!("={value}")).unwrap_or_default();
        _ = writeln!(text, "# env-dep:{name}{value}");
    }
    fs::write(file, text)
}
