//! The workspace's crates, and which of them the command is for.

use std::cell::OnceCell;
use std::path::PathBuf;

use cargo_metadata::{DependencyKind, Edition, Metadata, Package, PackageId, Target};
use glob::Pattern;

use super::arguments::{Action, Arguments};
use super::cargo::Cargo;
use super::dependency::{self, Dependency, FACADE};
use super::lock_file::LockFile;
use super::{Outcome, advice, note};

pub struct Workspace {
    pub metadata: Metadata,
    /// Every target of every member. Those that are not selected matter too: a file that one of
    /// them shares must go on compiling there.
    pub crates: Vec<Crate>,
    cargo: Cargo,
    lock_file: OnceCell<Outcome<LockFile>>,
}

pub struct Crate {
    /// Its name in a message, such as "the build script of the package `app`".
    pub title: String,
    pub package: PackageId,
    pub package_folder: PathBuf,
    pub root: PathBuf,
    pub edition: Edition,
    pub kind: Kind,
    /// Its ways to errframe, best first.
    pub dependencies: Vec<Dependency>,
    /// Whether the command is for its files.
    pub is_selected: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Library,
    Program,
    /// A build script, a test, a benchmark or an example.
    Development,
}

impl Kind {
    pub fn is_shipped(self) -> bool {
        matches!(self, Self::Library | Self::Program)
    }
}

impl Workspace {
    pub fn load(arguments: &Arguments) -> Outcome<Self> {
        let cargo = Cargo::new(arguments);
        let metadata = cargo.members()?;
        let mut workspace =
            Self { metadata, crates: Vec::new(), cargo, lock_file: OnceCell::new() };
        if arguments.locked {
            workspace.lock_file()?;
        }
        workspace.crates = workspace.list_crates(arguments)?;
        Ok(workspace)
    }

    /// Resolving can mean downloading, so it is done only when something depends on the answer.
    pub fn lock_file(&self) -> Outcome<&LockFile> {
        let read = || {
            self.cargo.resolve()?;
            LockFile::read(self.metadata.workspace_root.join("Cargo.lock").as_std_path())
        };
        self.lock_file.get_or_init(read).as_ref().map_err(String::clone)
    }

    fn list_crates(&self, arguments: &Arguments) -> Outcome<Vec<Crate>> {
        let selected = select(&self.metadata, arguments)?;
        let (mut crates, mut lacking) = (Vec::new(), Vec::new());
        for package in &self.metadata.packages {
            let mut is_selected = selected.contains(&package);
            let mut providers = vec!["errframe", FACADE];
            // Attributes can be taken off after the dependency or the patch has gone.
            if arguments.action == Action::Remove || self.has_patched_anyhow(package)? {
                providers.push("anyhow");
            } else if is_selected
                && dependency::declared(package, &["anyhow"]).is_some()
                && let Some(why) = advice::use_patch(package, self.lock_file()?, &self.cargo)
            {
                return Err(why);
            }
            let lacks = Dependency::list(package, &[DependencyKind::Normal], &providers).is_empty();
            if is_selected && lacks && arguments.action != Action::Remove {
                if arguments.packages.iter().any(|spec| *spec == *package.name) {
                    return Err(self.how_to_get_errframe(package)?);
                }
                lacking.push(package);
                is_selected = false;
            }
            let targets = package.targets.iter();
            crates.extend(targets.map(|one| Crate::new(package, one, &providers, is_selected)));
        }
        if lacking.len() == selected.len() {
            let on_anyhow =
                lacking.iter().find(|it| dependency::declared(it, &["anyhow"]).is_some());
            return Err(self.how_to_get_errframe(on_anyhow.unwrap_or(&lacking[0]))?);
        }
        for package in lacking {
            note(format!("`{}` does not depend on errframe: left alone", package.name));
        }
        Ok(crates)
    }

    fn has_patched_anyhow(&self, package: &Package) -> Outcome<bool> {
        Ok(package.dependencies.iter().any(|declared| declared.name == "anyhow")
            && self
                .lock_file()?
                .dependency(package, "anyhow")
                .is_some_and(|it| it.is_patched_anyhow()))
    }

    /// Says how a package that records nothing can come to.
    pub fn how_to_get_errframe(&self, package: &Package) -> Outcome<String> {
        Ok(match dependency::declared(package, &["anyhow"]) {
            Some(_) => advice::add_patch(package, &self.metadata, self.lock_file()?, &self.cargo),
            None => advice::add_dependency(package, &self.metadata),
        })
    }

    pub fn has_real_anyhow(&self, package: &Package) -> Outcome<bool> {
        Ok(dependency::declared(package, &["anyhow"]).is_some()
            && !self.has_patched_anyhow(package)?)
    }
}

impl Crate {
    fn new(package: &Package, target: &Target, providers: &[&str], selected: bool) -> Self {
        use DependencyKind::{Build, Development, Normal};
        let name = &target.name;
        let (kind, title, dependency_kinds): (_, _, &[_]) = if target.is_custom_build() {
            (Kind::Development, "the build script".to_owned(), &[Build])
        } else if target.is_test() || target.is_bench() || target.is_example() {
            (Kind::Development, format!("`{name}`"), &[Normal, Development])
        } else if target.is_bin() {
            (Kind::Program, format!("the program `{name}`"), &[Normal])
        } else {
            (Kind::Library, "the library".to_owned(), &[Normal])
        };
        let folder = package.manifest_path.with_file_name("").into_std_path_buf();
        Self {
            title: format!("{title} of the package `{}`", package.name),
            package: package.id.clone(),
            package_folder: folder.canonicalize().unwrap_or(folder),
            root: target.src_path.clone().into(),
            edition: target.edition,
            kind,
            dependencies: Dependency::list(package, dependency_kinds, providers),
            is_selected: selected && kind.is_shipped(),
        }
    }
}

/// Picks packages as cargo does. There is at least one.
fn select<'a>(metadata: &'a Metadata, arguments: &Arguments) -> Outcome<Vec<&'a Package>> {
    let mut members = metadata.workspace_packages();
    let unmatched = |spec: &String| {
        let names: Vec<_> = members.iter().map(|package| package.name.as_str()).collect();
        (!members.iter().any(|package| matches_spec(package, spec))).then(|| {
            format!("`{spec}` matches no package of this workspace, which has {}", names.join(", "))
        })
    };
    if let Some(complaint) = arguments.packages.iter().find_map(unmatched) {
        return Err(complaint);
    }
    arguments.excluded.iter().filter_map(unmatched).for_each(note);

    let is_among = |specs: &[String], package| specs.iter().any(|spec| matches_spec(package, spec));
    if arguments.workspace {
        members.retain(|package| !is_among(&arguments.excluded, package));
    } else if arguments.packages.is_empty() {
        members = metadata.workspace_default_packages();
    } else {
        members.retain(|package| is_among(&arguments.packages, package));
    }
    if members.is_empty() {
        return Err("no package is selected".to_owned());
    }
    Ok(members)
}

/// A `spec` is a name or a glob, perhaps with `@` and the start of a version, or a package id.
fn matches_spec(package: &Package, spec: &str) -> bool {
    let (name, version) = spec.split_once('@').unwrap_or((spec, ""));
    let has_version =
        version.is_empty() || format!("{}.", package.version).starts_with(&format!("{version}."));
    spec == package.id.repr
        || has_version && Pattern::new(name).is_ok_and(|name| name.matches(&package.name))
}
