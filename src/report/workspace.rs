//! Where a frame's source file lies, and whether this program was built there.
//!
//! `file!()` is relative to the root of the workspace that was built. The binary does not say where
//! that was, and nearly every project has a `src/main.rs`, so the path alone proves nothing.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs};

/// The Cargo workspace around the current directory, or else that directory.
pub(super) struct Workspace {
    root: PathBuf,
    /// Cargo built the running program in this workspace.
    built_program: bool,
    program_modified: Option<SystemTime>,
}

impl Workspace {
    pub(super) fn current() -> Self {
        let here = fs::canonicalize(".").unwrap_or_default();
        let program = env::current_exe().and_then(fs::canonicalize).unwrap_or_default();
        // Cargo keeps one lock file for a workspace, at its root. A folder that holds the program
        // and has no such file is for builds or installs, and the search does not leave it.
        let is_root = |folder: &&Path| folder.join("Cargo.lock").is_file();
        let top = here.ancestors().find(|folder| is_root(folder) || program.starts_with(folder));
        let root = top.filter(is_root).unwrap_or(&here).to_path_buf();

        // Cargo's output may lie outside the workspace, but `cargo run` and `cargo test` say which
        // package they started. An installed program can inherit that variable, hence both checks.
        let is_cargo_output = program.ancestors().any(|folder| folder.join(".cargo-lock").exists());
        let package = env::var_os("CARGO_MANIFEST_DIR").and_then(|it| fs::canonicalize(it).ok());
        let built_program = is_cargo_output
            && root.join("Cargo.toml").is_file()
            && (program.starts_with(&root) || package.is_some_and(|it| it.starts_with(&root)));
        let program_modified = fs::metadata(program).and_then(|it| it.modified()).ok();
        Self { root, built_program, program_modified }
    }

    pub(super) fn path_of(&self, file: &str) -> PathBuf {
        self.root.join(file)
    }

    /// Returns whether the compiler read `file` from the path that `path_of` gives.
    pub(super) fn compiled(&self, file: &str) -> bool {
        self.built_program || Path::new(file).is_absolute()
    }

    pub(super) fn predates_program(&self, modified: SystemTime) -> bool {
        self.program_modified.is_some_and(|program| modified <= program)
    }

    /// Returns whether `file` lies in a package that has no crate named in the path of `function`.
    /// Two projects that began as one template can have the same expression at the same place.
    pub(super) fn is_in_another_package(&self, file: &str, function: &str) -> bool {
        let mut folders = Path::new(file).ancestors().skip(1).map(|folder| self.root.join(folder));
        let Some(manifest) = folders.find_map(|it| fs::read_to_string(it.join("Cargo.toml")).ok())
        else {
            return false;
        };
        // A crate is named in the manifest, or else after its file or folder, as an example is.
        let (manifest, file) = (manifest.replace('-', "_"), file.replace('-', "_"));
        let names = manifest.split(['"', '\'']).chain(file.split(['/', '\\', '.']));
        // A method's path can name several crates, as in `<app::Port as core::str::FromStr>::from_str`.
        let paths = function.split(|it: char| !(it.is_alphanumeric() || it == '_' || it == ':'));
        let mut crates = paths.filter_map(|path| Some(path.split_once("::")?.0));
        !crates.any(|name| !name.is_empty() && names.clone().any(|known| known == name))
    }
}

#[cfg(test)]
mod tests {
    use super::Workspace;

    #[test]
    fn a_file_is_in_another_package_unless_the_function_names_one_of_its_crates() {
        let root = env!("CARGO_MANIFEST_DIR").into();
        let workspace = Workspace { root, built_program: false, program_modified: None };
        let is_foreign = |function| workspace.is_in_another_package("src/lib.rs", function);
        assert!(!is_foreign("errframe::report"));
        assert!(!is_foreign("<billing::Port as errframe::Context>::context"));
        assert!(is_foreign("billing::charge") && is_foreign("my_errframe::report"));
        assert!(is_foreign("<billing::Port as core::str::FromStr>::from_str"));
    }
}
