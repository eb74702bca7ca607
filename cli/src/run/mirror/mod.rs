//! A copy of one crate's files, in which the code is rewritten. rustc compiles it in their place.
//!
//! A file's whole path is repeated below the mirror's folder, so that each relative path in the
//! code leads where it led before.

mod mentions;
mod parallel;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::{env, fs, io};

pub use mentions::has_more_code_than;
use mentions::{Mention, mentions};

use crate::rewrite::{Facts, Rewritten, Unread, leave, rewrite};

pub struct Mirror {
    folder: PathBuf,
    /// Where rustc runs, and so where its relative paths start.
    here: PathBuf,
    /// What holds for all its files.
    facts: Facts<'static>,
    /// The conditions that cargo has turned on.
    cfgs: Vec<String>,
    /// If not, its files are only listed.
    is_traced: bool,
    /// The real paths of the files that rustc will read, if it has been asked.
    used: Option<BTreeSet<PathBuf>>,
    /// Each file of code by its real path.
    code: BTreeMap<PathBuf, Rewritten>,
    /// The files that are read as data, and so must stay as they are, by their real paths.
    data: BTreeSet<PathBuf>,
    /// Each path by which the code reaches a file, and that file's real path.
    paths: BTreeMap<PathBuf, PathBuf>,
    /// For each `include!` of an absolute path: its file, its text, and a text that leads to the mirror.
    redirections: Vec<(PathBuf, String, String)>,
}

/// A file of code that has yet to be rewritten.
struct Found {
    real: PathBuf,
    shown_path: String,
    text: String,
}

impl Mirror {
    pub fn new(
        folder: PathBuf,
        facts: Facts<'static>,
        cfgs: Vec<String>,
        is_traced: bool,
    ) -> io::Result<Self> {
        let (used, code, data, paths, redirections) = Default::default();
        let here = env::current_dir()?;
        Ok(Self { folder, here, facts, cfgs, is_traced, used, code, data, paths, redirections })
    }

    /// Leaves out any file that is added from now on and is not among these.
    pub fn keep_to(&mut self, files: &[PathBuf]) {
        self.used = Some(files.iter().flat_map(fs::canonicalize).collect());
    }

    /// Returns the place of `original` in the mirror.
    pub fn place_of(&self, original: &Path) -> PathBuf {
        let mut place = self.folder.clone();
        for part in self.here.join(original).components() {
            match part {
                Component::Prefix(drive) => {
                    place.push(drive.as_os_str().to_string_lossy().replace([':', '\\', '?'], "_"));
                }
                Component::RootDir => {}
                part => place.push(part),
            }
        }
        place
    }

    /// Adds a file of code, and all that it mentions.
    pub fn add_code(&mut self, file: &Path) {
        let mut found = Vec::new();
        self.find_code(file, &mut found);
        found.sort_by_key(|it| it.text.len());
        let Self { facts, is_traced, .. } = *self;
        self.code.extend(parallel::map(found, |Found { real, shown_path, text }| {
            let facts = Facts { shown_path: &shown_path, ..facts };
            (real, if is_traced { rewrite(&text, &facts) } else { leave(&text, facts.edition) })
        }));
    }

    fn find_code(&mut self, file: &Path, found: &mut Vec<Found>) {
        let Some(real) = self.add_path(file).filter(|real| !self.code.contains_key(real)) else {
            return;
        };
        let Ok(text) = fs::read_to_string(&real) else { return };
        self.code.insert(real.clone(), Rewritten::default());
        for mention in mentions(file, &text, &self.cfgs) {
            match mention {
                Mention::Code(file) => self.find_code(&file, found),
                Mention::Data(file) => self.add_data(&file),
                Mention::Generated { folder, file, env_call, include_call } => {
                    self.find_code(&file, found);
                    let folder = format!("{:?}", self.place_of(&folder));
                    let redirected = include_call.replacen(env_call, &folder, 1);
                    let real = fs::canonicalize(file).unwrap_or_default();
                    self.redirections.push((real, include_call.to_owned(), redirected));
                }
            }
        }
        found.push(Found { real, shown_path: self.shown_path(file), text });
    }

    pub fn add_data(&mut self, file: &Path) {
        if let Some(real) = self.add_path(file) {
            self.data.insert(real);
        }
    }

    /// Returns the file's real path, unless there is no such file, it is unused or it would lie outside the mirror.
    fn add_path(&mut self, file: &Path) -> Option<PathBuf> {
        let file = self.here.join(file);
        file.components().try_fold(0_usize, |depth, part| match part {
            Component::ParentDir => depth.checked_sub(1),
            Component::Normal(_) => Some(depth + 1),
            _ => Some(depth),
        })?;
        let real = file.is_file().then(|| fs::canonicalize(&file))?.ok()?;
        if self.used.as_ref().is_some_and(|used| !used.contains(&real)) {
            return None;
        }
        self.paths.insert(file, real.clone());
        Some(real)
    }

    pub fn has(&self, file: &Path) -> bool {
        self.paths.contains_key(&self.here.join(file))
    }

    /// Names a file as a frame does: from the workspace, or else from its package's folder.
    pub fn shown_path(&self, file: &Path) -> String {
        let parent = |name| Some(Path::new(&env::var_os(name)?).parent()?.to_owned());
        let generated = parent("OUT_DIR").and_then(|folder| Some(folder.parent()?.to_owned()));
        let Facts { in_workspace, .. } = self.facts;
        let workspace = in_workspace.then(|| self.here.clone());
        let bases = [generated, workspace, parent("CARGO_MANIFEST_DIR").filter(|_| !in_workspace)];
        let shown = bases.iter().flatten().find_map(|base| file.strip_prefix(base).ok());
        shown.unwrap_or(file).display().to_string()
    }

    /// Takes back the rewriting of a file, and returns whether there was any.
    pub fn restore(&mut self, file: &Path) -> bool {
        let real = self.paths.get(&self.here.join(file)).filter(|real| self.is_rewritten(real));
        let Some(real) = real else { return false };
        self.code.insert(real.clone(), self.as_it_is(real));
        true
    }

    fn as_it_is(&self, real: &Path) -> Rewritten {
        leave(&fs::read_to_string(real).unwrap_or_default(), self.facts.edition)
    }

    /// Returns what stays untraced in each file, when the crate is compiled from this mirror or else without it.
    pub fn unread(&self, is_used: bool) -> Vec<Unread> {
        let files = self.code.iter().map(|(real, code)| match code.text {
            Some(_) if !is_used || self.data.contains(real) => self.as_it_is(real).unread,
            _ => code.unread.clone(),
        });
        files.collect()
    }

    /// Returns the files that would be rewritten, were they not also read as data.
    pub fn code_read_as_data(&self) -> Vec<PathBuf> {
        self.data.iter().filter(|real| self.is_rewritten(real)).cloned().collect()
    }

    fn is_rewritten(&self, real: &Path) -> bool {
        self.code.get(real).is_some_and(|code| code.text.is_some())
    }

    pub fn differs(&self) -> bool {
        self.code.values().any(|code| code.text.is_some())
    }

    pub fn write(&self) -> io::Result<()> {
        // A file that was deleted must not live on here.
        if self.folder.exists() {
            fs::remove_dir_all(&self.folder)?;
        }
        for (path, real) in &self.paths {
            let place = self.place_of(path);
            fs::create_dir_all(place.parent().unwrap_or(&self.folder))?;
            // `fs::copy` would keep a read-only file so, and two paths can lead to one place.
            match self.code.get(real).filter(|_| !self.data.contains(real)).map(|it| &it.text) {
                Some(Some(text)) => fs::write(place, self.redirected(text.clone()))?,
                Some(None) => fs::write(place, self.redirected(fs::read_to_string(real)?))?,
                None => fs::write(place, fs::read(real)?)?,
            }
        }
        Ok(())
    }

    fn redirected(&self, text: String) -> String {
        let needed = self.redirections.iter().filter(|it| self.is_rewritten(&it.0));
        needed.fold(text, |text, (_, call, redirected)| text.replace(call, redirected))
    }

    /// Returns the pairs of a folder in the mirror and the one that it stands for, as rustc would have
    /// spelled that one. A later pair is the more exact.
    pub fn disguises(&self, root_file: &Path) -> Vec<(PathBuf, PathBuf)> {
        let top = self.here.join(root_file).ancestors().last().unwrap_or(&self.here).to_owned();
        let mut originals = vec![top];
        if root_file.is_relative() {
            originals.push(PathBuf::new());
            // Generated files have an absolute path, even if they lie in the workspace.
            originals.extend(env::var_os("OUT_DIR").map(PathBuf::from));
        }
        originals.into_iter().map(|original| (self.place_of(&original), original)).collect()
    }
}
