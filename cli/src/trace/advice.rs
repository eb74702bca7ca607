//! What to tell someone whose package has no way to errframe. Each edit or command that is printed
//! must work as it stands, so a `cargo update` is tried before it is advised.

use std::env;
use std::path::{Path, PathBuf};

use cargo_metadata::semver::Version;
use cargo_metadata::{Metadata, Package};
use toml::Value;

use super::cargo::Cargo;
use super::dependency::{self, FACADE};
use super::lock_file::{LockFile, read_toml};
use super::shown;

pub const NO_EDIT: &str =
    "`cargo errframe run` traces a program with no edit, whatever its errors are.";

/// What the patch builds on, each with the start of the versions that cargo would share with the
/// user's build. An old one of these in a lock file keeps the patch out.
const PATCH_DEPENDENCIES: [(&str, &str); 9] = [
    ("anstyle-query", "1."),
    ("backtrace", "0.3."),
    ("proc-macro2", "1."),
    ("quote", "1."),
    ("smallvec", "1."),
    ("syn", "3."),
    ("triomphe", "0.1."),
    ("unicode-ident", "1."),
    ("unicode-width", "0.2."),
];

/// Where the user has errframe.
enum Origin {
    Checkout(PathBuf),
    /// As cargo writes a git source, without the `git+` and the commit after `#`.
    Git(String),
}

impl Origin {
    /// Prefers what the workspace names already, since two copies would be two error types.
    fn find(metadata: &Metadata) -> Self {
        let mut declared = metadata.packages.iter().flat_map(|package| &package.dependencies);
        let named = declared.find_map(|one| match (&*one.name, &one.path) {
            ("errframe", Some(path)) => Self::checkout(path.as_std_path()),
            (FACADE, Some(path)) => Self::checkout(path.as_std_path().parent()?),
            ("errframe" | FACADE, None) => Self::git(&one.source.as_ref()?.repr),
            _ => None,
        });
        named
            .or_else(Self::installed_from_git)
            .or_else(|| Self::checkout(Path::new(env!("CARGO_MANIFEST_DIR")).parent()?))
            .unwrap_or_else(|| Self::Checkout("../errframe".into()))
    }

    fn checkout(folder: &Path) -> Option<Self> {
        folder.join("patch/Cargo.toml").is_file().then(|| Self::Checkout(folder.to_owned()))
    }

    fn git(source: &str) -> Option<Self> {
        Some(Self::Git(source.strip_prefix("git+")?.split('#').next()?.to_owned()))
    }

    /// `cargo install` lists what it installed as `name version (source)`, above its `bin` folder.
    fn installed_from_git() -> Option<Self> {
        let program = env::current_exe().ok()?;
        let list = read_toml(&program.parent()?.with_file_name(".crates.toml")).ok()?;
        let mut entries = list.get("v1")?.as_table()?.keys();
        let ours = entries.find(|entry| entry.starts_with("cargo-errframe "))?;
        Self::git(ours.split_once('(')?.1.strip_suffix(')')?)
    }

    /// Returns each `key = "value"` of a dependency on the package in `folder` of the repository.
    fn keys(&self, folder: Option<&str>) -> Vec<String> {
        let pair = |key: &str, value: &str| format!("{key} = {value:?}");
        match self {
            Self::Checkout(root) => {
                let path = folder.map_or(root.clone(), |folder| root.join(folder));
                vec![pair("path", &path.display().to_string())]
            }
            Self::Git(source) => {
                let (url, query) = source.split_once('?').unwrap_or((source, ""));
                // Of what a branch's name may hold, cargo's URL escapes the slash.
                let query = query.replace("%2F", "/");
                let reference = query.split_once('=').map(|(key, value)| pair(key, value));
                [pair("git", url)].into_iter().chain(reference).collect()
            }
        }
    }
}

/// For a package that has neither errframe nor anyhow.
pub fn add_dependency(package: &Package, metadata: &Metadata) -> String {
    let (name, manifest) = (&package.name, shown(package.manifest_path.as_std_path()));
    let declared = dependency::declared(package, &["errframe", FACADE]);
    if let Some(target) = declared.and_then(|one| one.target.as_ref()) {
        return format!(
            "`{name}` depends on errframe for {target} alone, which no attribute can test. In \
             {manifest}, move it to [dependencies] or [target.'cfg(…)'.dependencies]."
        );
    }
    format!(
        "`{name}` does not depend on errframe, so nothing would be recorded. {NO_EDIT}\nOr return \
         `errframe::Maybe` from its functions, with this under [dependencies] in {manifest}:\n\n    \
         errframe = {{ {} }}",
        Origin::find(metadata).keys(None).join(", "),
    )
}

/// Says why the patch is not in use for a package on the real anyhow, if the workspace has one.
pub fn use_patch(package: &Package, lock: &LockFile, cargo: &Cargo) -> Option<String> {
    let unused = lock.unused_patches.iter().find(|one| one.name == "anyhow");
    let patch = unused.or_else(|| lock.packages.iter().find(|one| one.is_patched_anyhow()))?;
    let start = format!("`{}` still gets the real anyhow, in spite of the patch", package.name);
    let required = &dependency::declared(package, &["anyhow"])?.req;
    if Version::parse(&patch.version).is_ok_and(|version| !required.matches(&version)) {
        return Some(format!(
            "{start}: it requires `{required}`, and the patch is {}. Require \"1\" in its place, \
             and run this again.",
            patch.version,
        ));
    }
    Some(match narrowest_update(lock, cargo, &[]) {
        Ok(update) => format!(
            "{start}: Cargo.lock holds older versions. Run\n\n    {update}\n\nand then this again."
        ),
        Err(reason) => {
            // Told to take the patch, cargo names what stands in the way.
            let forced = cargo.run(&["update", "--dry-run", "anyhow", "--precise", &patch.version]);
            format!("{start}, and no `cargo update` helps: {}", forced.err().unwrap_or(reason))
        }
    })
}

/// For a package on the real anyhow, in a workspace without the patch.
pub fn add_patch(package: &Package, metadata: &Metadata, lock: &LockFile, cargo: &Cargo) -> String {
    let patches = |manifest: &Path| -> Option<Value> {
        read_toml(manifest).ok()?.get("patch")?.get("crates-io").cloned()
    };
    let root = metadata.workspace_root.join("Cargo.toml").into_std_path_buf();
    let own = package.manifest_path.as_std_path();
    let misplaced = if own != root && patches(own).is_some_and(|it| it.get("anyhow").is_some()) {
        format!(" Cargo ignores the patch in {}, which is not the workspace's root.", shown(own))
    } else {
        String::new()
    };
    let (edit, heading) = match patches(&root) {
        None => ("add this to the end of", "[patch.crates-io]\n    "),
        Some(it) if it.get("anyhow").is_none() => ("add this under [patch.crates-io] in", ""),
        Some(_) => ("replace anyhow's line under [patch.crates-io] in", ""),
    };
    let keys = Origin::find(metadata).keys(Some("patch"));
    let settings: Vec<_> =
        keys.iter().map(|key| format!("--config=patch.crates-io.anyhow.{key}")).collect();
    // If none works, the next run finds the patch unused, and says why.
    let update = narrowest_update(lock, cargo, &settings).unwrap_or_else(|_| printed(&[], cargo));
    format!(
        "`{}` uses the real anyhow, whose errors record nothing.{misplaced} To move the whole \
         build, {edit} {}:\n\n    {heading}anyhow = {{ {} }}\n\nRun\n\n    {update}\n\nand then \
         this again. {NO_EDIT}",
        package.name,
        shown(&root),
        keys.join(", "),
    )
}

/// Returns the `cargo update` that changes least and takes the patch, or why none does.
fn narrowest_update(lock: &LockFile, cargo: &Cargo, settings: &[String]) -> Result<String, String> {
    let mut shared = vec!["anyhow".to_owned()];
    for (name, series) in PATCH_DEPENDENCIES {
        let versions: Vec<_> = lock.packages.iter().filter(|one| one.name == name).collect();
        let locked = versions.iter().find(|one| one.version.starts_with(series));
        shared.extend(locked.map(|locked| match versions.len() {
            1 => name.to_owned(),
            _ => format!("{name}@{}", locked.version),
        }));
    }
    let mut reason = String::new();
    for packages in [&shared[..1], &shared, &[]] {
        let words = ["update", "--dry-run"].into_iter();
        let words: Vec<_> = words.chain(packages.iter().chain(settings).map(|it| &**it)).collect();
        let is_refusal = |line: &&str| line.contains("`anyhow v") && line.contains("was not used");
        reason = match cargo.run(&words) {
            Ok(output) => match output.stderr.lines().find(is_refusal) {
                Some(warning) => warning.to_owned(),
                None => return Ok(printed(packages, cargo)),
            },
            Err(error) => error,
        };
    }
    Err(reason)
}

fn printed(packages: &[String], cargo: &Cargo) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_./@:".contains(letter);
    let words = packages.iter().chain(&cargo.options).map(|word| {
        if word.chars().all(is_plain) { format!(" {word}") } else { format!(" '{word}'") }
    });
    format!("cargo update{}", words.collect::<String>())
}
