//! The files of the workspace's crates.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{fs, io};

use super::module_files::ModuleFile;
use super::outline::{Destination, Outline};
use super::workspace::Crate;
use super::{reader, shown};

#[derive(Default)]
pub struct Sources<'a> {
    /// By canonical path, so that a file reached in two ways is there once.
    pub files: BTreeMap<PathBuf, Source<'a>>,
    pub crates: Vec<Rc<CrateFacts<'a>>>,
}

#[derive(Default)]
pub struct Source<'a> {
    pub text: String,
    pub read_error: Option<io::Error>,
    pub outline: Outline,
    /// The line of each reference that leads to no file, and the paths that were tried.
    pub missing_files: BTreeSet<(usize, String)>,
    pub compiled_by: Vec<Rc<CrateFacts<'a>>>,
}

/// What a crate's files say together.
pub struct CrateFacts<'a> {
    pub krate: &'a Crate,
    /// The names of its dependencies that something in the crate may hide.
    pub shadowed: Vec<&'a str>,
    /// The crates that its root declares with `extern crate`.
    pub extern_crates: Vec<String>,
    /// Whether it names errframe's error types, or something that makes them. A file that
    /// cannot be read or parsed may.
    pub names_errors: bool,
}

impl<'a> Sources<'a> {
    pub fn read(crates: &'a [Crate]) -> Self {
        let mut sources = Self::default();
        for krate in crates {
            let files = sources.follow_modules(krate);
            let read: Vec<_> = files.iter().map(|file| &sources.files[file]).collect();
            let facts = Rc::new(CrateFacts::of(krate, &read));
            for file in files {
                sources.files.entry(file).or_default().compiled_by.push(Rc::clone(&facts));
            }
            sources.crates.push(facts);
        }
        sources
    }

    /// Reads a crate's files, and returns their keys, the root's first.
    fn follow_modules(&mut self, krate: &Crate) -> Vec<PathBuf> {
        let mut pending = vec![(ModuleFile::at(&krate.root), false)];
        let (mut visited, mut keys) = (HashSet::new(), Vec::new());
        while let Some((file, is_conditional)) = pending.pop() {
            if !visited.insert((file.clone(), is_conditional)) {
                continue;
            }
            let key = file.path.canonicalize().unwrap_or_else(|_| file.path.clone());
            let source = self.files.entry(key.clone()).or_insert_with(|| Source::read(&key));
            for reference in &source.outline.file_references {
                let is_conditional = is_conditional
                    || reference.is_conditional
                    || matches!(&reference.to, Destination::Module(it) if it.paths.len() > 1);
                let (found, absent): (Vec<_>, Vec<_>) =
                    (file.candidates(reference, &krate.package_folder).into_iter())
                        .partition(|candidate| candidate.path.is_file());
                // Another platform's file may be missing from a package that builds.
                if found.is_empty() && !is_conditional {
                    let tried: Vec<_> = absent.iter().map(|file| shown(&file.path)).collect();
                    source.missing_files.insert((reference.line, tried.join(" or ")));
                }
                pending.extend(found.into_iter().map(|file| (file, is_conditional)));
            }
            if !keys.contains(&key) {
                keys.push(key);
            }
        }
        keys
    }
}

impl Source<'_> {
    fn read(file: &Path) -> Self {
        match fs::read_to_string(file) {
            Ok(text) => {
                let outline = reader::outline(&text);
                // The parser keeps a copy of each text for as long as its spans may be used.
                proc_macro2::extra::invalidate_current_thread_spans();
                Self { text, outline, ..Self::default() }
            }
            Err(error) => Self { read_error: Some(error), ..Self::default() },
        }
    }
}

impl<'a> CrateFacts<'a> {
    fn of(krate: &'a Crate, files: &[&Source<'_>]) -> Self {
        let outlines: Vec<_> = files.iter().map(|file| &file.outline).collect();
        let dependencies = krate.dependencies.iter().map(|one| &*one.name);
        // A glob import can carry a name into any module, so one file decides for the whole crate.
        let is_shadowed = |name: &&str| {
            (outlines.iter())
                .any(|one| one.has_no_prelude || one.names.shadowing.iter().any(|it| it == name))
        };
        let names = || outlines.iter().map(|outline| &outline.names);
        let is_drawn_on = |dependency: &str| {
            names().any(|names| {
                names.drawn_on.contains(dependency)
                    || names.aliases.iter().any(|(_, original)| original == dependency)
            })
        };
        // A `Maybe` that the crate does not declare is errframe's, by whichever path it came.
        let declares_maybe = names().any(|names| {
            names.types.iter().chain(names.aliases.iter().map(|it| &it.0)).any(|it| it == "Maybe")
        });
        Self {
            krate,
            shadowed: dependencies.clone().filter(is_shadowed).collect(),
            extern_crates: names().next().map_or(Vec::new(), |root| root.extern_crates.clone()),
            names_errors: files
                .iter()
                .any(|it| it.read_error.is_some() || it.outline.syntax_error.is_some())
                || dependencies.clone().any(is_drawn_on)
                || names().any(|names| names.mentions_maybe) && !declares_maybe,
        }
    }
}
