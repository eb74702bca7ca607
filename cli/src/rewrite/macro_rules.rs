//! Reads the functions that a `macro_rules!` definition makes, as if each `$name` were a plain name.

use std::collections::HashMap;

use errframe_syntax::tokens::is_punct;
use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, TokenStream, TokenTree};
use syn::Item;

use super::edits::RUNTIME;
use super::parse::{self, flat, word};

/// What a `$` is spelled as while the rule is read.
const DOLLAR: &str = "__errframe_dollar_";

/// Returns the items that the rules give, as far as they can be read.
pub fn items(rules: TokenStream) -> Vec<Item> {
    let rules: Vec<_> = rules.into_iter().collect();
    let read = |rule: &[TokenTree]| match rule {
        [TokenTree::Group(matcher), _, _, TokenTree::Group(output), ..] => {
            parse::items(without_dollars(output.stream(), &fragments(matcher.stream())))
        }
        _ => Vec::new(),
    };
    rules.chunks(5).flat_map(read).collect()
}

pub fn is_metavariable(name: &str) -> bool {
    name.starts_with(DOLLAR)
}

/// Returns `text` as it stands in the file.
pub fn as_written(text: &str) -> String {
    text.replace(DOLLAR, "$")
}

/// Returns an expression for the text that a metavariable has in each expansion.
pub fn stringified(name: &str) -> String {
    format!("{RUNTIME}::stringify!({})", as_written(name))
}

/// Returns the kind of each metavariable.
fn fragments(matcher: TokenStream) -> HashMap<String, String> {
    let declared = |tokens: &[TokenTree]| match tokens {
        [dollar, TokenTree::Ident(name), _, TokenTree::Ident(kind)] if is_punct(dollar, '$') => {
            Some((word(name), word(kind)))
        }
        _ => None,
    };
    flat(matcher).windows(4).filter_map(declared).collect()
}

/// Gives each repetition once. An edit that would begin inside one and end outside is refused later.
fn without_dollars(tokens: TokenStream, fragments: &HashMap<String, String>) -> TokenStream {
    let mut plain = TokenStream::new();
    let mut tokens = tokens.into_iter();
    while let Some(token) = tokens.next() {
        if let TokenTree::Group(group) = &token {
            let mut inner =
                Group::new(group.delimiter(), without_dollars(group.stream(), fragments));
            inner.set_span(group.span());
            plain.extend([TokenTree::from(inner)]);
            continue;
        }
        match is_punct(&token, '$').then(|| tokens.next()).flatten() {
            None => plain.extend([token]),
            Some(TokenTree::Group(repeated)) if repeated.delimiter() == Delimiter::Parenthesis => {
                plain.extend(without_dollars(repeated.stream(), fragments));
                let is_operator = |it: &TokenTree| "*+?".chars().any(|mark| is_punct(it, mark));
                // In `$(…)+*` the first mark is a separator.
                if tokens.find(is_operator).is_some()
                    && tokens.clone().next().is_some_and(|it| is_operator(&it))
                {
                    tokens.next();
                }
            }
            Some(TokenTree::Ident(name)) => {
                let span = token.span().join(name.span()).unwrap_or(name.span());
                let plain_name =
                    TokenTree::from(Ident::new(&format!("{DOLLAR}{}", word(&name)), span));
                match fragments.get(&word(&name)).map(String::as_str) {
                    Some("item" | "vis") => {}
                    Some("lifetime") => {
                        plain.extend([Punct::new('\'', Spacing::Joint).into(), plain_name])
                    }
                    _ => plain.extend([plain_name]),
                }
            }
            Some(other) => plain.extend([token, other]),
        }
    }
    plain
}
