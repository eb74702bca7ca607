//! Where rustc looks for the file of a `mod` or an `include!`.

use std::path::{Path, PathBuf};

use super::macro_calls::IncludedPath;
use super::outline::{Destination, FileReference, Module, Nesting};

/// A file, and where its own modules lie.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ModuleFile {
    pub path: PathBuf,
    folders: ModuleFolders,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct ModuleFolders {
    /// What a `#[path]` starts from.
    for_paths: PathBuf,
    /// Where `mod name;` looks. It is `a/` in `a.rs`, unless that was reached by a `#[path]`.
    for_names: PathBuf,
}

impl ModuleFile {
    /// For a file whose modules lie beside it, as those of a crate's root do.
    pub fn at(path: &Path) -> Self {
        let folder = path.parent().unwrap_or(path);
        // Canonical, so that modules which name each other by `../` come round to an equal value.
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let path = folder.join(path.file_name().unwrap_or_default());
        Self { path, folders: ModuleFolders::both(folder) }
    }

    /// Returns each file that a reference in this one may mean.
    pub fn candidates(&self, reference: &FileReference, package_folder: &Path) -> Vec<Self> {
        match &reference.to {
            Destination::Included(IncludedPath::FromThisFile(path)) => {
                vec![Self::at(&self.folders.for_paths.join(path))]
            }
            Destination::Included(IncludedPath::FromPackage(rest)) => {
                let mut path = package_folder.as_os_str().to_owned();
                path.push(rest);
                vec![Self::at(path.as_ref())]
            }
            Destination::Module(module) => {
                let mut all = vec![self.folders.clone()];
                for nesting in &reference.inside {
                    all = all.iter().flat_map(|folders| folders.inside(nesting)).collect();
                }
                all.iter().flat_map(|folders| folders.files_of(module)).collect()
            }
        }
    }
}

impl ModuleFolders {
    fn both(folder: PathBuf) -> Self {
        Self { for_paths: folder.clone(), for_names: folder }
    }

    fn inside(&self, nesting: &Nesting) -> Vec<Self> {
        let Nesting::InlineModule(module) = nesting else {
            // In a block of `a.rs`, rustc forgets the folder `a/`.
            return vec![Self::both(self.for_paths.clone())];
        };
        let folder = |path: &Option<String>| match path {
            Some(path) => self.for_paths.join(path),
            None => self.for_names.join(&module.name),
        };
        module.paths.iter().map(folder).map(Self::both).collect()
    }

    fn files_of(&self, module: &Module) -> Vec<ModuleFile> {
        let mut files = Vec::new();
        for path in &module.paths {
            if let Some(path) = path {
                files.push(ModuleFile::at(&self.for_paths.join(path)));
                continue;
            }
            let own_folder = self.for_names.join(&module.name);
            let mut flat = ModuleFile::at(&own_folder.with_extension("rs"));
            flat.folders.for_names = flat.path.with_extension("");
            files.extend([flat, ModuleFile::at(&own_folder.join("mod.rs"))]);
        }
        files
    }
}
