//! What `Cargo.lock` says: which anyhow a package gets, and what leads to errframe.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use cargo_metadata::Package;
use toml::{Table, Value};

use super::dependency::FACADE;
use super::{Outcome, shown};

pub struct LockFile {
    pub packages: Vec<Locked>,
    /// What `[patch]` offers, and cargo did not take.
    pub unused_patches: Vec<Locked>,
}

#[derive(PartialEq, Eq, Hash)]
pub struct Locked {
    pub name: String,
    pub version: String,
    /// Each is a name. Where that is not unique, a space and a version follow, and perhaps a source.
    dependencies: Vec<String>,
}

pub fn read_toml(file: &Path) -> Outcome<Table> {
    let unreadable = |reason: String| format!("cannot read {}: {reason}", shown(file));
    let text = fs::read_to_string(file).map_err(|error| unreadable(error.to_string()))?;
    text.parse().map_err(|error: toml::de::Error| unreadable(error.to_string()))
}

impl LockFile {
    pub fn read(file: &Path) -> Outcome<Self> {
        fn list(value: Option<&Value>) -> impl Iterator<Item = &Value> {
            value.and_then(Value::as_array).into_iter().flatten()
        }
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let locked = |entry: &Value| {
            Some(Locked {
                name: text(entry.get("name")?)?,
                version: text(entry.get("version")?)?,
                dependencies: list(entry.get("dependencies")).filter_map(text).collect(),
            })
        };
        let table = read_toml(file)?;
        let unused = table.get("patch").and_then(|patch| patch.get("unused"));
        Ok(Self {
            packages: list(table.get("package")).filter_map(locked).collect(),
            unused_patches: list(unused).filter_map(locked).collect(),
        })
    }

    fn find(&self, name: &str, version: Option<&str>) -> Option<&Locked> {
        (self.packages.iter())
            .find(|one| one.name == name && version.is_none_or(|version| one.version == version))
    }

    fn dependencies<'a>(&'a self, of: &'a Locked) -> impl Iterator<Item = &'a Locked> {
        of.dependencies.iter().filter_map(|entry| {
            let mut words = entry.split(' ');
            self.find(words.next()?, words.next())
        })
    }

    /// Returns what a member of the workspace gets for its dependency on the package `name`.
    pub fn dependency(&self, member: &Package, name: &str) -> Option<&Locked> {
        let member = self.find(&member.name, Some(&member.version.to_string()))?;
        self.dependencies(member).find(|one| one.name == name)
    }

    pub fn leads_to_errframe(&self, start: &Locked) -> bool {
        let (mut pending, mut seen) = (vec![start], HashSet::new());
        while let Some(package) = pending.pop() {
            pending.extend(self.dependencies(package).filter(|one| seen.insert(*one)));
        }
        seen.iter().any(|one| one.name == "errframe")
    }
}

impl Locked {
    /// Returns whether this is a crate that stands in anyhow's place and re-exports the facade.
    pub fn is_patched_anyhow(&self) -> bool {
        let is_facade = |entry: &String| entry.split(' ').next() == Some(FACADE);
        self.name == "anyhow" && self.dependencies.iter().any(is_facade)
    }
}
