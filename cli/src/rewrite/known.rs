//! What a file's own declarations tell about the names in it.

use std::collections::{HashMap, HashSet};

use errframe_syntax::tokens::{has_word, is_punct};
use errframe_syntax::types::{last_type_argument, peel};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Item, Type, UseRename};

use super::parse::{flat, is_word, last_word, word};
use super::{Facts, names};

/// The ways in which a macro may leave the function that it is in.
#[derive(Clone, Copy, PartialEq)]
pub enum Jumps {
    Never,
    /// Only with a failure of its own making, as `bail!` does.
    Fails,
    /// With the failure of its first argument, as `try!` does.
    PassesOn,
    Perhaps,
}

pub struct Known<'a> {
    pub facts: &'a Facts<'a>,
    /// Structs, enums and unions, which are no `Result` whatever they are called.
    pub types: HashSet<String>,
    /// Aliases that are spelled as a `Result`.
    pub results: HashSet<String>,
    /// Aliases of a type that reads as an error.
    pub errors: HashSet<String>,
    /// The name that each `use … as` stands for.
    renamed: HashMap<String, String>,
    macros: HashMap<String, Jumps>,
    /// The macros that put their tokens where they stand, between statements of their own.
    pub inlining: HashSet<String>,
}

impl<'a> Known<'a> {
    pub fn in_file(items: &mut [Item], facts: &'a Facts<'a>) -> Self {
        let mut known = Self {
            facts,
            types: HashSet::new(),
            results: HashSet::new(),
            errors: HashSet::new(),
            renamed: HashMap::new(),
            macros: HashMap::new(),
            inlining: HashSet::new(),
        };
        items.iter_mut().for_each(|item| known.visit_item_mut(item));
        known
    }

    pub fn original<'n>(&'n self, name: &'n str) -> &'n str {
        self.renamed.get(name).map_or(name, String::as_str)
    }

    pub fn jumps(&self, name: &str) -> Jumps {
        self.macros.get(name).copied().unwrap_or(match name {
            "bail" | "ensure" | "whatever" => Jumps::Fails,
            "just" | "tri" | "try" => Jumps::PassesOn,
            _ if names::is_plain_macro(name) || name == "try_" => Jumps::Never,
            _ => Jumps::Perhaps,
        })
    }

    fn read_rules(&self, rules: TokenStream) -> Jumps {
        let tokens = flat(rules);
        let calls_other = tokens.windows(3).any(|it| {
            matches!(it, [TokenTree::Ident(name), bang, TokenTree::Group(_)]
                if is_punct(bang, '!') && name != "if" && self.jumps(&word(name)) != Jumps::Never)
        });
        let has_question =
            tokens.windows(3).any(|it| is_punct(&it[0], '$') && is_punct(&it[2], '?'));
        let may_ask = tokens.iter().any(|token| is_punct(token, '?'));
        let returned: Vec<_> = (0..tokens.len())
            .filter(|&at| is_word(&tokens[at], &["return"]))
            .map(|at| returned_error(&tokens[at + 1..]))
            .collect();
        if calls_other || returned.iter().any(Option::is_none) {
            return Jumps::Perhaps;
        }
        let bound = tokens.windows(4).find_map(|it| match it {
            [err, TokenTree::Group(_), TokenTree::Ident(name), arrow]
                if is_word(err, &["Err"]) && is_punct(arrow, '=') =>
            {
                Some(name.to_string())
            }
            _ => None,
        });
        let is_used = |name: &str| {
            returned
                .iter()
                .flatten()
                .all(|it| flat(it.clone()).iter().any(|it| is_word(it, &[name])))
        };
        let loops =
            tokens.iter().any(|it| is_word(it, &["break", "continue", "for", "loop", "while"]));
        match bound {
            _ if returned.is_empty() && !may_ask => Jumps::Never,
            _ if loops => Jumps::Perhaps,
            None if returned.is_empty() && has_question => Jumps::PassesOn,
            Some(name) if !may_ask && is_used(&name) => Jumps::PassesOn,
            None if !may_ask => Jumps::Fails,
            _ => Jumps::Perhaps,
        }
    }
}

/// Tells whether `ty` reads as an error, or as a pointer to one.
pub fn is_error(ty: &Type) -> bool {
    match peel(ty) {
        Type::Reference(to) => is_error(&to.elem),
        Type::TraitObject(object) => has_word(object.to_token_stream(), "Error"),
        Type::Path(ty) => match (&*last_word(&ty.path), last_type_argument(&ty.path)) {
            ("Arc" | "Box" | "Rc", Some(inner)) => is_error(inner),
            (name, _) => names::is_name_of_error_type(name),
        },
        _ => false,
    }
}

/// Tells whether a macro's one rule takes any tokens, and repeats them once, outside any group.
fn inlines(rules: TokenStream) -> bool {
    let rules: Vec<_> = rules.into_iter().filter(|it| !is_punct(it, ';')).collect();
    let [TokenTree::Group(matcher), _, _, TokenTree::Group(output)] = &rules[..] else {
        return false;
    };
    let matcher: Vec<_> = flat(matcher.stream())
        .into_iter()
        .filter(|it| !is_punct(it, '$') && !is_punct(it, ':'))
        .collect();
    let name = match &matcher[..] {
        [head @ .., TokenTree::Group(_), TokenTree::Ident(name), kind, _]
            if is_word(kind, &["tt"])
                && (head.is_empty() || head.len() == 2 && is_word(&head[1], &["ident"])) =>
        {
            word(name)
        }
        _ => return false,
    };
    let is_repetition = |it: TokenTree| matches!(it, TokenTree::Group(it) if it.to_string().replace(' ', "") == format!("(${name})"));
    let outermost: Vec<_> = output.stream().into_iter().collect();
    flat(output.stream()).iter().filter(|it| is_word(it, &[&name])).count() == 1
        && outermost.windows(2).any(|it| is_punct(&it[0], '$') && is_repetition(it[1].clone()))
}

/// If `tokens` begin with `Err(…)`, by any path, returns its argument.
fn returned_error(tokens: &[TokenTree]) -> Option<TokenStream> {
    let group =
        tokens.iter().position(|it| matches!(it, TokenTree::Group(_)) || is_punct(it, ';'))?;
    match &tokens[group.checked_sub(1)?..] {
        [err, TokenTree::Group(argument), ..] if is_word(err, &["Err"]) => Some(argument.stream()),
        _ => None,
    }
}

impl VisitMut for Known<'_> {
    fn visit_item_mut(&mut self, item: &mut Item) {
        match item {
            Item::Enum(it) => _ = self.types.insert(word(&it.ident)),
            Item::Struct(it) => _ = self.types.insert(word(&it.ident)),
            Item::Type(it) if matches!(&*it.ty, Type::Path(ty) if last_word(&ty.path).ends_with("Result")) =>
            {
                self.results.insert(word(&it.ident));
            }
            Item::Type(it) if is_error(&it.ty) => _ = self.errors.insert(word(&it.ident)),
            Item::Union(it) => _ = self.types.insert(word(&it.ident)),
            Item::Macro(syn::ItemMacro { ident: Some(name), mac, .. }) => {
                let jumps = self.read_rules(mac.tokens.clone());
                if inlines(mac.tokens.clone()) && !self.macros.contains_key(&word(name)) {
                    self.inlining.insert(word(name));
                } else {
                    self.inlining.remove(&word(name));
                }
                // Two definitions may be under `cfg`, or in different scopes.
                let differs = self.macros.get(&word(name)).is_some_and(|other| *other != jumps);
                self.macros.insert(word(name), if differs { Jumps::Perhaps } else { jumps });
            }
            _ => visit_mut::visit_item_mut(self, item),
        }
    }

    fn visit_use_rename_mut(&mut self, it: &mut UseRename) {
        if names::is_name_of_error_type(&word(&it.ident)) {
            self.errors.insert(word(&it.rename));
        }
        self.renamed.insert(word(&it.rename), word(&it.ident));
    }
}
