//! Marks as a guess the part of a path that untraced code may have swapped for another.
//!
//! Which function a call reaches, only the whole program can tell. So each crate's build leaves a list of
//! facts about its [suspects](crate::rewrite::suspects), and these are put together when a path is shown.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fs, io};

use errframe_runtime::read::{Failure, Frame, Origin};

use super::settings;
use crate::rewrite::{GIVEN_NAME, Unread, suspects, usual_name};

/// Has a folder for the crates that are traced, and one for each name that was ever skipped.
const LISTS: &str = "doubts";
const TRACED: &str = "traced";

/// Each says that the first name may lead to the second.
///
/// | first | second |
/// |---|---|
/// | a suspect | a crate whose functions it can call, a trait that it can call, or the `macro!` that makes it |
/// | a `macro!` | a crate that its items can call, or a name that it is given |
/// | [`DERIVE`] | a trait that it implements |
type Facts = BTreeSet<(String, String)>;

/// Stands for any unknown derive.
const DERIVE: &str = "#[derive]";

/// Saves the list of the crate `id`. `skipped_by` is the variable that left it untraced, and `crates` are
/// the names of that crate and of its dependencies.
pub fn save(
    id: &str,
    skipped_by: Option<&str>,
    crates: &[&str],
    files: &[Unread],
) -> io::Result<()> {
    let mut facts = Facts::new();
    let mut add = |first: &str, second: &str| _ = facts.insert((first.into(), second.into()));
    for suspect in suspects(files) {
        suspect.bounds.iter().for_each(|bound| add(suspect.name, bound));
        crates.iter().for_each(|name| add(suspect.name, name));
        suspect.maker.inspect(|maker| add(suspect.name, &format!("{maker}!")));
    }
    for (name, given) in files.iter().flat_map(|file| &file.macro_calls) {
        let reached = given.iter().map(|it| usual_name(it)).chain(crates.iter().copied());
        reached.for_each(|it| add(&format!("{name}!"), it));
    }
    files.iter().flat_map(|file| &file.derives).for_each(|name| add(DERIVE, name));
    let folder = PathBuf::from(env::var_os(settings::FOLDER).unwrap_or_default());
    let folder = folder.join(LISTS).join(skipped_by.unwrap_or(TRACED));
    fs::create_dir_all(&folder)?;
    fs::write(folder.join(id), serde_json::to_vec(&facts)?)
}

/// The lists that hold for one command.
pub struct Doubts<'a> {
    lists: PathBuf,
    skipped: &'a [String],
    /// Read at the first failure, by when the build has ended.
    facts: OnceLock<Facts>,
}

impl<'a> Doubts<'a> {
    /// `folder` is that of the traced build.
    pub fn new(folder: &Path, skipped: &'a [String]) -> Self {
        Self { lists: folder.join(LISTS), skipped, facts: OnceLock::new() }
    }

    /// Returns the values of `--skip` that no crate of the build has answered to.
    pub fn unknown_skips(&self) -> impl Iterator<Item = &String> {
        self.skipped.iter().filter(|name| !self.lists.join(settings::skip_variable(name)).exists())
    }

    /// Returns `failure`, as lost at the first call that a suspect may have taken.
    pub fn apply(&self, failure: &Failure) -> Failure {
        let mut failure = failure.clone();
        if let Some(caller) = failure.frames.iter().skip(1).position(|it| self.has_suspect(it)) {
            let frames = failure.frames.split_off(caller + 1);
            let guess = Failure { frames, origin: failure.origin };
            failure.origin = Origin::Lost { guess: Some(Box::new(guess)) };
        }
        failure
    }

    fn has_suspect(&self, frame: &Frame) -> bool {
        let facts = self.facts.get_or_init(|| self.read());
        let name = usual_name(frame.function.rsplit("::").next().unwrap_or_default());
        let own_crate = frame.function.split("::").next().unwrap_or_default();
        let holds = |first: &str, second: &str| facts.contains(&(first.into(), second.into()));
        holds(name, own_crate)
            || frame
                .trait_name
                .as_ref()
                .is_some_and(|it| holds(name, it) || holds(DERIVE, it) && !frame.gives_self)
            || makers(facts, name).any(|maker| holds(maker, own_crate))
            || makers(facts, GIVEN_NAME).any(|maker| holds(maker, own_crate) && holds(maker, name))
    }

    fn read(&self) -> Facts {
        let skipped = self.skipped.iter().map(|name| settings::skip_variable(name));
        let folders = skipped.chain([TRACED.into()]).flat_map(|it| self.lists.join(it).read_dir());
        let lists = folders.flatten().flatten().flat_map(|file| fs::read(file.path()));
        lists.flat_map(|list| serde_json::from_slice::<Facts>(&list)).flatten().collect()
    }
}

/// Returns the macros that make a suspect of this name.
fn makers<'a>(facts: &'a Facts, name: &'a str) -> impl Iterator<Item = &'a str> {
    let own = facts.range((name.into(), String::new())..).take_while(move |it| it.0 == name);
    own.map(|(_, second)| second.as_str()).filter(|second| second.ends_with('!'))
}
