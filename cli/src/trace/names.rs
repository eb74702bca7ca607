//! The names that a file declares or imports, in any of its scopes.

use syn::visit::{self, Visit};
use syn::{File, Item, UseTree};

use super::fallible::yielded;

#[derive(Default)]
pub struct Names {
    /// Its structs and enums.
    pub types: Vec<String>,
    /// Each new name from `type` or `use … as`, with a name that it stands for.
    pub aliases: Vec<(String, String)>,
    /// The names that would hide a crate of the same name.
    pub shadowing: Vec<String>,
}

impl Names {
    pub fn of(file: &File) -> Self {
        let mut names = Self::default();
        names.visit_file(file);
        names
    }

    /// Returns what `traced` is called here.
    pub fn for_traced(&self) -> Vec<&str> {
        let renamed = self.aliases.iter().filter(|(_, original)| original == "traced");
        renamed.map(|(alias, _)| alias.as_str()).chain(["traced"]).collect()
    }

    fn import(&mut self, tree: &UseTree, path: &mut Vec<String>) {
        let (last, rename) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                self.import(&step.tree, path);
                path.pop();
                return;
            }
            UseTree::Group(group) => return group.items.iter().for_each(|t| self.import(t, path)),
            UseTree::Glob(_) => return,
            UseTree::Name(name) => (name.ident.to_string(), None),
            UseTree::Rename(name) => (name.ident.to_string(), Some(name.rename.to_string())),
        };
        let original = path.last().filter(|_| last == "self").unwrap_or(&last);
        let name = rename.as_ref().unwrap_or(original);
        // `use anyhow::{self, anyhow}` brings the crate itself and a macro, and neither hides it.
        if path.first().unwrap_or(original) != name {
            self.shadowing.push(name.clone());
        }
        self.aliases.extend(rename.map(|rename| (rename, original.clone())));
    }
}

impl Visit<'_> for Names {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Struct(item) => self.types.push(item.ident.to_string()),
            Item::Enum(item) => self.types.push(item.ident.to_string()),
            Item::Mod(item) => self.shadowing.push(item.ident.to_string()),
            Item::ExternCrate(item) => {
                self.shadowing.extend(item.rename.as_ref().map(|(_, name)| name.to_string()));
            }
            Item::Type(item) => {
                let originals = yielded(&item.ty, &[], false).into_iter();
                self.aliases.extend(originals.map(|original| (item.ident.to_string(), original)));
            }
            Item::Use(item) => self.import(&item.tree, &mut Vec::new()),
            _ => {}
        }
        visit::visit_item(self, item);
    }
}
