//! Finds the untraced functions whose failure could pass for a traced one's.
//!
//! A caller takes a failure to be its callee's if it left a function of that name and type. An untraced
//! `load` that calls a traced `load`, handles its failure and then fails anew looks just the same. Most
//! such functions only pass the failure on, which their tokens show.

use std::collections::{BTreeSet, HashSet};

use errframe_syntax::tokens::is_punct;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::attributes::add_unknown_derives;
use super::callees::usual_name;
use super::calls::{GIVEN_NAME, for_each_call};
use super::names::{is_capitalized, mixes_items};
use super::parse::{self, flat, is_word, word};
use super::returns;

/// What one file has that stays untraced.
#[derive(Clone, Default)]
pub struct Unread {
    functions: Vec<Function>,
    /// The traits through which those functions may call the code of any crate.
    bounds: BTreeSet<String>,
    /// Each macro that is called for its items, with the plain names that it is given.
    pub macro_calls: Vec<(String, Vec<String>)>,
    /// The unknown derives. Each is taken to implement the trait of its name, in code that cannot be read.
    pub derives: BTreeSet<String>,
}

#[derive(Clone)]
struct Function {
    name: String,
    can_fail: bool,
    /// It calls its namesake, and does not pass a failure of that straight on.
    handles_namesake: bool,
    /// It may return an iterator that is made of several, which no runtime notes.
    gives_mixer: bool,
    calls: HashSet<String>,
    /// The macro in whose definition it is.
    maker: Option<String>,
}

/// An untraced function that may handle the failure of a namesake.
pub struct Suspect<'a> {
    pub name: &'a str,
    /// The macro that makes it, in any crate that calls that macro.
    pub maker: Option<&'a str>,
    /// The traits through which it may reach a namesake in any crate.
    pub bounds: &'a BTreeSet<String>,
}

/// Returns the suspects among the `files` of one crate.
pub fn suspects(files: &[Unread]) -> Vec<Suspect<'_>> {
    let functions =
        || files.iter().flat_map(|file| file.functions.iter().map(move |it| (file, it)));
    // Two names that macros are given need not be the same.
    let defined: HashSet<_> =
        functions().map(|(_, it)| &it.name).filter(|it| *it != GIVEN_NAME).collect();
    let called_by_others: HashSet<_> =
        functions().flat_map(|(_, it)| it.calls.iter().filter(|name| **name != it.name)).collect();
    let may_use_helper = |it: &Function| {
        called_by_others.contains(&it.name)
            && it.calls.iter().any(|name| *name != it.name && defined.contains(name))
    };
    let swappers =
        functions().filter(|(_, it)| it.can_fail && (it.handles_namesake || may_use_helper(it)));
    let mixers = functions().filter(|(_, it)| it.gives_mixer);
    (swappers.map(|found| (&*found.1.name, found)).chain(mixers.map(|found| ("next", found))))
        .map(|(name, (file, it))| Suspect {
            name,
            maker: it.maker.as_deref(),
            bounds: &file.bounds,
        })
        .collect()
}

impl Unread {
    /// `read` has the first byte of the name of each function that is traced.
    pub(super) fn in_file(tokens: TokenStream, read: &HashSet<usize>) -> Self {
        let mut unread = Self::default();
        unread.add_functions(tokens.clone(), read, None);
        add_unknown_derives(tokens.clone(), &mut unread.derives);
        if !unread.functions.is_empty() {
            unread.bounds = bounds(tokens);
        }
        unread
    }

    fn add_functions(&mut self, tokens: TokenStream, read: &HashSet<usize>, maker: Option<&str>) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        // The index of the name of the function whose signature this is.
        let mut named_at = None;
        for (index, token) in tokens.iter().enumerate() {
            match (&tokens[..index], token) {
                ([.., constant, _], _) if is_word(constant, &["const"]) => {}
                ([.., keyword], TokenTree::Ident(_) | TokenTree::Punct(_))
                    if is_word(keyword, &["fn"]) =>
                {
                    named_at = Some(index).filter(|_| !read.contains(&parse::start(token.span())));
                }
                _ if is_punct(token, ';') => named_at = None,
                _ => {}
            }
            let TokenTree::Group(group) = token else { continue };
            if let Some(start) = named_at.take_if(|_| group.delimiter() == Delimiter::Brace) {
                self.functions.push(Function::new(&tokens[start..index], group.stream(), maker));
            }
            let defined = match &tokens[..index] {
                [.., rules, _, TokenTree::Ident(name)] if is_word(rules, &["macro_rules"]) => {
                    Some(word(name))
                }
                _ => None,
            };
            self.add_functions(group.stream(), read, defined.as_deref().or(maker));
        }
    }
}

impl Function {
    /// `signature` begins with the name.
    fn new(signature: &[TokenTree], body: TokenStream, maker: Option<&str>) -> Self {
        let name = match &signature[0] {
            TokenTree::Ident(name) => usual_name(&word(name)).to_owned(),
            _ => GIVEN_NAME.to_owned(),
        };
        let (mut calls, mut handles_namesake) = (HashSet::new(), false);
        for_each_call(body.clone(), true, &mut |called, is_passed_on| {
            handles_namesake |= called == name && !is_passed_on;
            calls.insert(called.to_owned());
        });
        let arrow =
            signature.windows(2).position(|it| is_punct(&it[0], '-') && is_punct(&it[1], '>'));
        let can_fail = arrow.is_some_and(|arrow| may_be_result(&signature[arrow + 2..]));
        let gives_mixer = can_fail && calls.iter().any(|name| mixes_items(name));
        Self {
            name,
            can_fail,
            handles_namesake,
            gives_mixer,
            calls,
            maker: maker.map(String::from),
        }
    }
}

/// Tells whether a return type may be a result, under any alias.
fn may_be_result(output: &[TokenTree]) -> bool {
    const PLAIN: [&str; 5] = ["Box", "Option", "Self", "String", "Vec"];
    let names = output.iter().take_while(|it| !is_word(it, &["where"])).filter_map(|it| match it {
        TokenTree::Ident(name) => Some(word(name)),
        _ => None,
    });
    let names: Vec<_> = names.filter(|name| is_capitalized(name)).collect();
    names.iter().any(|name| returns::is_name_of_result_type(name))
        || names.first().is_some_and(|outermost| !PLAIN.contains(&&**outermost))
}

/// Returns the names that may be those of traits in a bound, a `dyn` or a declaration. Some are types.
fn bounds(tokens: TokenStream) -> BTreeSet<String> {
    let tokens = flat(tokens);
    let is_bound = |mut before: &[TokenTree]| {
        while let [rest @ .., TokenTree::Ident(_), first, second] = before
            && is_punct(first, ':')
            && is_punct(second, ':')
        {
            before = rest;
        }
        match before {
            [.., colon, keyword] if is_word(keyword, &["impl"]) => {
                is_punct(colon, ':') || is_punct(colon, '&') || is_word(colon, &["mut"])
            }
            [.., last] => {
                is_punct(last, ':') || is_punct(last, '+') || is_word(last, &["dyn", "trait"])
            }
            [] => false,
        }
    };
    let names = tokens.iter().enumerate().filter_map(|(index, token)| match token {
        TokenTree::Ident(name) => {
            Some(word(name)).filter(|it| is_capitalized(it) && is_bound(&tokens[..index]))
        }
        _ => None,
    });
    names.collect()
}
