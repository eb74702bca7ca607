//! The names that a file declares, imports or uses, in any of its scopes.

use std::collections::HashSet;

use errframe_syntax::fallible::yielded;
use errframe_syntax::tokens::{has_token, has_word, is_punct, split_attributes};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Item, UseTree};

use super::attributes;

/// errframe's names that a crate can use without having any of its errors.
const NOT_ERRORS: [&str; 9] = [
    "Cache",
    "CacheBuilder",
    "CacheHandle",
    "CacheStats",
    "ErrorKind",
    "self",
    "shared_cached",
    "thread_local_cached",
    "traced",
];

#[derive(Default)]
pub struct Names {
    /// Its structs and enums.
    pub types: Vec<String>,
    /// Each new name from `type` or `use … as`, with a name that it stands for.
    pub aliases: Vec<(String, String)>,
    /// The names that would hide a crate of the same name.
    pub shadowing: Vec<String>,
    /// The crates that it declares with `extern crate`.
    pub extern_crates: Vec<String>,
    /// The crates and modules from which, outside tests, it takes more than [`NOT_ERRORS`].
    pub drawn_on: HashSet<String>,
    pub mentions_maybe: bool,
}

impl Names {
    pub fn of(items: &[Item]) -> Self {
        let mut names = Self::default();
        for item in items {
            names.visit_item(item);
            let (attributes, tokens) = split_attributes(item.to_token_stream());
            if !attributes::is_left_out(&attributes) {
                names.mentions_maybe |= has_word(tokens.clone(), "Maybe");
                names.find_paths(tokens);
            }
        }
        names
    }

    /// Reads tokens and not syntax, since a path in a macro counts too.
    fn find_paths(&mut self, tokens: TokenStream) {
        let may_be_error = |token: &TokenTree| match token {
            TokenTree::Ident(name) => !NOT_ERRORS.iter().any(|other| name == other),
            other => is_punct(other, '*'),
        };
        let tokens: Vec<_> = tokens.into_iter().collect();
        for at in 0..tokens.len() {
            match &tokens[at..] {
                [TokenTree::Group(group), ..] => self.find_paths(group.stream()),
                [TokenTree::Ident(from), first, second, taken, ..]
                    if is_punct(first, ':')
                        && is_punct(second, ':')
                        && has_token(taken.clone().into(), &may_be_error) =>
                {
                    self.drawn_on.insert(from.to_string());
                }
                _ => {}
            }
        }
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
                self.extern_crates.push(item.ident.to_string());
                self.shadowing.extend(item.rename.as_ref().map(|(_, name)| name.to_string()));
                // What is then taken from it does not begin with its name.
                if item.rename.is_some() || attributes::has_any(&item.attrs, &["macro_use"]) {
                    self.drawn_on.insert(item.ident.to_string());
                }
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
