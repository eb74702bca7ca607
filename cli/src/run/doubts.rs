//! Marks as a guess the part of a path that untraced code may have swapped for another.
//!
//! Which function a call reaches, only the whole program can tell. So each crate's build leaves a list of
//! facts about its [suspects](crate::rewrite::suspects), and those of one program's crates are put together
//! when a path is shown.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, fs, io};

use errframe_runtime::linked::site::hash;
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

/// A crate's file as cargo names it, the files of its dependencies, and its facts.
type List = (String, Vec<String>, Facts);

/// A crate, by the names of its file and those of its dependencies, such as `csv-1a2b`.
pub struct Crate<'a> {
    /// Differs for any two builds of it, which the name of its file need not.
    pub id: &'a str,
    pub file: String,
    pub dependencies: Vec<&'a str>,
}

impl Crate<'_> {
    /// Returns the number by which a program that it is linked as makes itself known.
    pub fn program(&self) -> u32 {
        hash(&self.file)
    }
}

/// Saves the list of a crate. `skipped_by` is the variable that left it untraced.
pub fn save(own: &Crate<'_>, skipped_by: Option<&str>, files: &[Unread]) -> io::Result<()> {
    let in_reach = own.dependencies.iter().copied().chain([&*own.file]);
    let crates: Vec<_> = in_reach.flat_map(|file| file.split('-').next()).collect();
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
    fs::write(folder.join(own.id), serde_json::to_vec(&(&own.file, &own.dependencies, facts))?)
}

/// The lists that hold for one command.
pub struct Doubts<'a> {
    lists: PathBuf,
    skipped: &'a [String],
    /// Those of each program, read at its first failure, by when it has been built.
    facts: Mutex<BTreeMap<u32, Facts>>,
}

impl<'a> Doubts<'a> {
    /// `folder` is that of the traced build.
    pub fn new(folder: &Path, skipped: &'a [String]) -> Self {
        Self { lists: folder.join(LISTS), skipped, facts: Mutex::default() }
    }

    /// Returns the values of `--skip` that no crate of the build has answered to.
    pub fn unknown_skips(&self) -> impl Iterator<Item = &String> {
        self.skipped.iter().filter(|name| !self.lists.join(settings::skip_variable(name)).exists())
    }

    /// Returns `failure`, as lost at the first call that a suspect may have taken.
    pub fn apply(&self, failure: &Failure) -> Failure {
        let mut failure = failure.clone();
        let mut known = self.facts.lock().expect("it is not held during a panic");
        let facts = known.entry(failure.program).or_insert_with(|| self.read(failure.program));
        if let Some(caller) = failure.frames.iter().skip(1).position(|it| has_suspect(facts, it)) {
            let frames = failure.frames.split_off(caller + 1);
            let guess = Failure { frames, ..failure };
            failure.origin = Origin::Lost { guess: Some(Box::new(guess)) };
        }
        failure
    }

    /// Returns the facts of the crates in `program`. The folder also has the lists of other programs
    /// and of earlier builds, which all count if the program is not known.
    fn read(&self, program: u32) -> Facts {
        let skipped = self.skipped.iter().map(|name| settings::skip_variable(name));
        let folders = skipped.chain([TRACED.into()]).flat_map(|it| self.lists.join(it).read_dir());
        let texts = folders.flatten().flatten().flat_map(|file| fs::read(file.path()));
        let mut others: Vec<List> = texts.flat_map(|it| serde_json::from_slice(&it)).collect();
        let mut reached: Vec<_> =
            others.extract_if(.., |(file, ..)| program == 0 || hash(file) == program).collect();
        let mut facts = Facts::new();
        while let Some((_, dependencies, own)) = reached.pop() {
            reached.extend(others.extract_if(.., |(file, ..)| dependencies.contains(file)));
            facts.extend(own);
        }
        facts
    }
}

fn has_suspect(facts: &Facts, frame: &Frame) -> bool {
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

/// Returns the macros that make a suspect of this name.
fn makers<'a>(facts: &'a Facts, name: &'a str) -> impl Iterator<Item = &'a str> {
    let own = facts.range((name.into(), String::new())..).take_while(move |it| it.0 == name);
    own.map(|(_, second)| second.as_str()).filter(|second| second.ends_with('!'))
}
