//! The files of the workspace's crates, found as rustc finds them.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::outline::{Destination, Link, Module, Outline};
use super::workspace::Crate;
use super::{Outcome, place, shown};

const SKIP_ADVICE: &str = "or write `// errframe: skip` above its `mod`. No file was changed.";

#[derive(Default)]
pub struct Sources<'a> {
    /// By canonical path, so that a file reached in two ways is there once.
    pub files: BTreeMap<PathBuf, Source<'a>>,
}

pub struct Source<'a> {
    pub text: String,
    pub outline: Outline,
    /// The crates that compile it.
    pub users: Vec<User<'a>>,
}

pub struct User<'a> {
    pub krate: &'a Crate,
    /// The names of its dependencies that something in the crate may hide.
    pub hidden: Vec<&'a str>,
    /// The crates that its root declares with `extern crate`.
    pub extern_crates: Vec<String>,
}

/// A file to read, and where its own modules lie.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Visit {
    file: PathBuf,
    folders: Folders,
    is_conditional: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Folders {
    /// What a `#[path]` starts from.
    for_paths: PathBuf,
    /// Where `mod name;` looks. It is `a/` in `a.rs`, unless that was reached by a `#[path]`.
    for_names: PathBuf,
}

impl Folders {
    fn both(folder: PathBuf) -> Self {
        Self { for_paths: folder.clone(), for_names: folder }
    }

    /// Canonical, so that modules which name each other by `../` come round to the same visit.
    fn beside(file: &Path) -> Self {
        let folder = file.parent().unwrap_or(file);
        Self::both(folder.canonicalize().unwrap_or_else(|_| folder.to_owned()))
    }

    fn inside(&self, module: &Module) -> Vec<Self> {
        let folder = |path: &Option<String>| match path {
            Some(path) => self.for_paths.join(path),
            None => self.for_names.join(&module.name),
        };
        module.paths.iter().map(folder).map(Self::both).collect()
    }

    /// Returns each file that `mod name;` may mean here.
    fn files_of(&self, module: &Module) -> Vec<(PathBuf, Self)> {
        let mut files = Vec::new();
        for path in &module.paths {
            let file = match path {
                Some(path) => self.for_paths.join(path),
                None => {
                    let own = self.for_names.join(&module.name);
                    let flat = own.with_extension("rs");
                    files.push((
                        flat.clone(),
                        Self { for_names: own.clone(), ..Self::beside(&flat) },
                    ));
                    own.join("mod.rs")
                }
            };
            files.push((file.clone(), Self::beside(&file)));
        }
        files
    }
}

impl<'a> Sources<'a> {
    /// Reads and parses every file. Only a fault in a selected crate is a failure.
    pub fn read(crates: &'a [Crate]) -> Outcome<Self> {
        let mut sources = Self::default();
        for krate in crates {
            sources.read_crate(krate)?;
        }
        Ok(sources)
    }

    fn read_crate(&mut self, krate: &'a Crate) -> Outcome {
        let root = krate.root.clone();
        let mut pending =
            vec![Visit { folders: Folders::beside(&root), file: root, is_conditional: false }];
        let (mut visited, mut files) = (HashSet::new(), Vec::new());
        while let Some(visit) = pending.pop() {
            if !visited.insert(visit.clone()) {
                continue;
            }
            let followed = self.load(&visit.file).and_then(|file| {
                if !files.contains(&file) {
                    files.push(file.clone());
                }
                let mut links = self.files[&file].outline.links.iter();
                links.try_for_each(|link| follow(&visit, link, &mut pending))
            });
            if krate.is_selected {
                followed?;
            }
        }

        // A glob import can carry a name into any module, so one file decides for the whole crate.
        let outlines: Vec<_> = files.iter().map(|file| &self.files[file].outline).collect();
        let is_hidden = |name: &&str| {
            (outlines.iter())
                .any(|one| one.has_no_prelude || one.names.shadowing.iter().any(|it| it == name))
        };
        let hidden: Vec<_> =
            krate.dependencies.iter().map(|one| &*one.name).filter(is_hidden).collect();
        let extern_crates = outlines.first().map_or(Vec::new(), |root| root.extern_crates.clone());
        for file in files {
            let user = User { krate, hidden: hidden.clone(), extern_crates: extern_crates.clone() };
            self.files.entry(file).and_modify(|source| source.users.push(user));
        }
        Ok(())
    }

    /// Returns the file's key.
    fn load(&mut self, file: &Path) -> Outcome<PathBuf> {
        let unreadable =
            |error| format!("cannot read {}: {error}\nPut that right, {SKIP_ADVICE}", shown(file));
        let file = file.canonicalize().map_err(unreadable)?;
        if !self.files.contains_key(&file) {
            let text = fs::read_to_string(&file).map_err(unreadable)?;
            let outline = Outline::of(&text).map_err(|error| {
                let start = error.span().start();
                format!(
                    "cannot parse {}:{}: {error}\nFix the file (`cargo check` says more), \
                     {SKIP_ADVICE}",
                    place(&file, start.line),
                    start.column + 1,
                )
            });
            // The parser keeps a copy of each text for as long as its spans may be used.
            proc_macro2::extra::invalidate_current_thread_spans();
            self.files.insert(file.clone(), Source { text, outline: outline?, users: Vec::new() });
        }
        Ok(file)
    }
}

fn follow(from: &Visit, link: &Link, pending: &mut Vec<Visit>) -> Outcome {
    let mut is_conditional = from.is_conditional || link.is_conditional;
    let candidates = match &link.to {
        Destination::Included(path) => {
            let file = Folders::beside(&from.file).for_paths.join(path);
            vec![(file.clone(), Folders::beside(&file))]
        }
        Destination::Module(module) => {
            is_conditional |= link.inside.iter().chain([module]).any(|one| one.paths.len() > 1);
            let folders = link.inside.iter().fold(vec![from.folders.clone()], |outer, inline| {
                outer.iter().flat_map(|folders| folders.inside(inline)).collect()
            });
            folders.iter().flat_map(|folders| folders.files_of(module)).collect()
        }
    };
    // Another platform's file may be missing from a package that builds.
    if !is_conditional && !candidates.iter().any(|(file, _)| file.is_file()) {
        let tried: Vec<_> = candidates.iter().map(|(file, _)| shown(file)).collect();
        return Err(format!(
            "{}: cannot find {}\nAdd the file, {SKIP_ADVICE}",
            place(&from.file, link.line),
            tried.join(" or "),
        ));
    }
    for (file, folders) in candidates.into_iter().filter(|(file, _)| file.is_file()) {
        let file = folders.for_paths.join(file.file_name().unwrap_or_default());
        pending.push(Visit { file, folders, is_conditional });
    }
    Ok(())
}
