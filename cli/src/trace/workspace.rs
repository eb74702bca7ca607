//! The workspace's crates, and which of them the command is for.

use std::fs;
use std::path::PathBuf;

use cargo_metadata::{
    CargoOpt, DependencyKind, Edition, Metadata, MetadataCommand, Package, Target,
};
use glob::Pattern;

use super::Outcome;
use super::arguments::{Action, Arguments};
use super::dependency::{Dependency, FACADE};

pub struct Workspace {
    /// Every target of every member. Those that are not selected matter too: a file that one of
    /// them shares must go on compiling there.
    pub crates: Vec<Crate>,
    pub notes: Vec<String>,
}

pub struct Crate {
    /// Its name in a message, such as "the build script of `app`".
    pub title: String,
    pub root: PathBuf,
    pub is_edition_2015: bool,
    /// Its ways to errframe, best first.
    pub dependencies: Vec<Dependency>,
    /// Whether it is a library or a binary.
    pub is_product: bool,
    /// Whether the command changes its files.
    pub is_selected: bool,
}

impl Workspace {
    pub fn load(arguments: &Arguments) -> Outcome<Self> {
        let mut command = MetadataCommand::new();
        if let Some(path) = &arguments.manifest_path {
            command.manifest_path(path);
        }
        let metadata = command.clone().no_deps().exec().map_err(|error| match error {
            cargo_metadata::Error::CargoMetadata { stderr } => {
                stderr.trim().trim_start_matches("error: ").to_owned()
            }
            other => format!("cannot run cargo: {other}"),
        })?;
        let selected = select(&metadata, arguments)?;
        let mut providers = vec!["errframe", FACADE];
        if anyhow_is_patched(&metadata, command) {
            providers.push("anyhow");
        }

        let (mut crates, mut notes) = (Vec::new(), Vec::new());
        for package in &metadata.packages {
            let mut is_selected = selected.contains(&package);
            let lacks = Dependency::list(package, &[DependencyKind::Normal], &providers).is_empty();
            // Attributes can be taken off after the dependency has gone.
            if is_selected && lacks && arguments.action != Action::Remove {
                let is_named = arguments.packages.iter().any(|spec| *spec == *package.name);
                if is_named || selected.len() == 1 {
                    return Err(advice_to_depend(package));
                }
                notes.push(format!("`{}` does not depend on errframe: left alone", package.name));
                is_selected = false;
            }
            let targets = package.targets.iter();
            crates.extend(targets.map(|one| Crate::new(package, one, &providers, is_selected)));
        }
        match selected.first() {
            Some(first) if notes.len() == selected.len() => Err(advice_to_depend(first)),
            _ => Ok(Self { crates, notes }),
        }
    }
}

impl Crate {
    fn new(package: &Package, target: &Target, providers: &[&str], selected: bool) -> Self {
        let is_product = !(target.is_custom_build()
            || target.is_test()
            || target.is_bench()
            || target.is_example());
        let (title, kinds): (_, &[_]) = if target.is_custom_build() {
            ("the build script".to_owned(), &[DependencyKind::Build])
        } else if is_product {
            (format!("`{}`", target.name), &[DependencyKind::Normal])
        } else {
            (format!("`{}`", target.name), &[DependencyKind::Normal, DependencyKind::Development])
        };
        Self {
            title: format!("{title} of the package `{}`", package.name),
            root: target.src_path.clone().into(),
            is_edition_2015: target.edition == Edition::E2015,
            dependencies: Dependency::list(package, kinds, providers),
            is_product,
            is_selected: selected && is_product,
        }
    }
}

/// Picks packages as cargo does.
fn select<'a>(metadata: &'a Metadata, arguments: &Arguments) -> Outcome<Vec<&'a Package>> {
    let members = metadata.workspace_packages();
    let mut selected = Vec::new();
    for spec in &arguments.packages {
        let matching = members.iter().filter(|package| matches_spec(package, spec));
        if matching.clone().next().is_none() {
            let names: Vec<_> = members.iter().map(|package| package.name.as_str()).collect();
            let names = names.join(", ");
            return Err(format!(
                "`{spec}` matches no package of this workspace, which has {names}"
            ));
        }
        for package in matching {
            if !selected.contains(package) {
                selected.push(*package);
            }
        }
    }
    Ok(match (arguments.workspace, selected.is_empty()) {
        (true, _) => members,
        (_, true) => metadata.workspace_default_packages(),
        _ => selected,
    })
}

/// A `spec` is a name or a glob, perhaps with `@` and the start of a version, or a package id.
fn matches_spec(package: &Package, spec: &str) -> bool {
    let (name, version) = spec.split_once('@').unwrap_or((spec, ""));
    let has_version =
        version.is_empty() || format!("{}.", package.version).starts_with(&format!("{version}."));
    spec == package.id.repr
        || has_version && Pattern::new(name).is_ok_and(|name| name.matches(&package.name))
}

/// Returns whether `[patch]` has put a crate that re-exports the facade in anyhow's place.
fn anyhow_is_patched(metadata: &Metadata, mut command: MetadataCommand) -> bool {
    // Resolving the dependencies can mean downloading them, so it is done only where it may tell.
    let mut declared = metadata.packages.iter().flat_map(|package| &package.dependencies);
    let lock = fs::read_to_string(metadata.workspace_root.join("Cargo.lock"));
    if !declared.any(|declared| declared.name == "anyhow")
        || !lock.is_ok_and(|lock| lock.contains(FACADE))
    {
        return false;
    }
    command.features(CargoOpt::AllFeatures).other_options(["--locked".to_owned()]);
    command.exec().is_ok_and(|resolved| {
        let mut anyhows = resolved.packages.iter().filter(|one| one.name == "anyhow").peekable();
        anyhows.peek().is_some()
            && anyhows.all(|anyhow| anyhow.dependencies.iter().any(|one| one.name == FACADE))
    })
}

fn advice_to_depend(package: &Package) -> String {
    let declared = |names: &[&str]| {
        let mut all = package.dependencies.iter();
        all.find(|one| one.kind == DependencyKind::Normal && names.contains(&one.name.as_str()))
    };
    let Package { name, manifest_path, .. } = package;
    if let Some(target) = declared(&["errframe", FACADE]).and_then(|one| one.target.as_ref()) {
        return format!(
            "`{name}` depends on errframe for {target} alone, which no attribute can test. In \
             {manifest_path}, move it to [dependencies] or [target.'cfg(…)'.dependencies]."
        );
    }
    let (edit, line) = match declared(&["anyhow"]) {
        Some(_) => ("replace anyhow's line with", r#"anyhow = { package = "errframe-anyhow", "#),
        None => ("add", "errframe = { "),
    };
    format!(
        "`{name}` does not depend on errframe. Under [dependencies] in {manifest_path}, {edit}\n\n    \
         {line}git = \"<errframe's repository>\" }}\n\nand run this again."
    )
}
