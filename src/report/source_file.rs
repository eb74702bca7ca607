//! Reads a frame's source file, if it is the one that this program was compiled from.
//!
//! `file!()` is relative to the root of the workspace that was built. The binary does not say where
//! that was, and nearly every project has a `src/main.rs`, so the path alone proves nothing.

use alloc::string::String;
use alloc::vec::Vec;
use core::iter;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs};

/// The largest file that is read, in bytes.
const MAX_FILE: u64 = 16 << 20;

/// Where and when the running program was built, as far as that is known.
pub(super) struct Workspace {
    root: Option<PathBuf>,
    built_at: Option<SystemTime>,
}

impl Workspace {
    pub(super) fn current() -> Self {
        let program = env::current_exe().and_then(fs::canonicalize).unwrap_or_default();
        let built_at = fs::metadata(&program).and_then(|it| it.modified()).ok();
        Self { root: root_that_built(&program), built_at }
    }

    /// Reads a file that the compiler read from the same path, and that has not changed since.
    pub(super) fn read(&self, name: &str) -> Option<SourceFile> {
        let name = Path::new(name);
        let path = if name.is_absolute() { name.into() } else { self.root.as_ref()?.join(name) };
        // Opening a pipe or a device could block.
        let file = fs::metadata(&path).ok().filter(|it| it.is_file() && it.len() <= MAX_FILE)?;
        if file.modified().ok()? > self.built_at? {
            return None;
        }
        fs::read_to_string(path).ok().map(SourceFile::new)
    }
}

/// Returns the Cargo workspace around the current directory, if `program` was built there.
fn root_that_built(program: &Path) -> Option<PathBuf> {
    // Cargo keeps one lock file for a workspace, at its root.
    let root_around = |path: &Path| {
        let path = fs::canonicalize(path).ok()?;
        path.ancestors().find(|folder| folder.join("Cargo.lock").is_file()).map(Path::to_path_buf)
    };
    let root = root_around(Path::new("."))?;
    // Cargo's output may lie outside the workspace, but `cargo run` and `cargo test` say which
    // package they started. An installed program can inherit that variable, hence both checks.
    let is_cargo_output = program.ancestors().any(|folder| folder.join(".cargo-lock").exists());
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let is_ours = [program, &package].iter().any(|path| root_around(path).as_ref() == Some(&root));
    (is_cargo_output && is_ours).then_some(root)
}

/// A file's text. Its lines count from 0 here.
pub(super) struct SourceFile {
    pub(super) text: String,
    line_starts: Vec<usize>,
}

impl SourceFile {
    fn new(text: String) -> Self {
        // The compiler does not count a byte order mark as a column.
        let first = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        let later = text.match_indices('\n').map(|(at, _)| at + 1).filter(|at| *at < text.len());
        Self { line_starts: iter::once(first).chain(later).collect(), text }
    }

    /// Returns where a line begins, and its text.
    pub(super) fn line(&self, index: usize) -> Option<(usize, &str)> {
        let start = *self.line_starts.get(index)?;
        Some((start, self.text[start..].lines().next()?.trim_end()))
    }

    /// Returns the index of the line that holds a byte.
    pub(super) fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset).saturating_sub(1)
    }

    pub(super) fn line_count(&self) -> usize {
        self.line_starts.len()
    }
}
