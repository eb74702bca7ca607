//! Reads a file of any edition into items, and tells where a piece of it stands.

use std::ops::Range;

use errframe_syntax::tokens::is_punct;
use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::Item;
use syn::parse::Parser;

use crate::recovery::item_by_item;

/// Splits off a byte order mark and a shebang line, which are no tokens.
pub fn split_preamble(text: &str) -> (&str, &str) {
    let mut code = text.strip_prefix('\u{feff}').unwrap_or(text);
    if code.strip_prefix("#!").is_some_and(|rest| !rest.trim_start().starts_with('[')) {
        code = code.split_once('\n').map_or("", |(_, rest)| rest);
    }
    text.split_at(text.len() - code.len())
}

pub fn tokens(code: &str, edition: u16) -> Option<TokenStream> {
    let tokens = code.parse().ok()?;
    Some(if edition < 2018 { escape_later_keywords(tokens) } else { tokens })
}

fn escape_later_keywords(tokens: TokenStream) -> TokenStream {
    let mut tokens = tokens.into_iter().peekable();
    let mut escaped = TokenStream::new();
    while let Some(mut token) = tokens.next() {
        match &token {
            TokenTree::Group(group) => {
                let mut inner =
                    Group::new(group.delimiter(), escape_later_keywords(group.stream()));
                inner.set_span(group.span());
                token = inner.into();
            }
            TokenTree::Ident(word) => {
                let is_name = word == "dyn"
                    && matches!(tokens.peek(), Some(TokenTree::Punct(it)) if it.as_char() != '\'' && (it.as_char() != ':' || it.spacing() == Spacing::Alone));
                if is_name || word == "async" || word == "await" || word == "try" {
                    token = Ident::new_raw(&word.to_string(), word.span()).into();
                }
            }
            _ => {}
        }
        escaped.extend([token]);
    }
    escaped
}

/// Takes out each `#[cfg(test)] mod name { … }`, which is often half of a file.
pub fn without_tests(tokens: &TokenStream) -> TokenStream {
    let mut kept = Vec::new();
    for token in tokens.clone() {
        kept.push(token);
        if let [before @ .., _, TokenTree::Group(condition), keyword, _, TokenTree::Group(_)] = &kept[..]
            && is_word(keyword, &["mod"])
            && condition.to_string().replace(' ', "") == "[cfg(test)]"
            // An earlier attribute would be left to the next item.
            && !matches!(before.last(), Some(TokenTree::Group(it)) if it.delimiter() == Delimiter::Bracket)
        {
            kept.truncate(before.len());
        }
    }
    kept.into_iter().collect()
}

/// Returns the items among `tokens`. What is no item that `syn` knows stays untraced.
pub fn items(tokens: TokenStream) -> Vec<Item> {
    item_by_item.parse2(tokens).unwrap_or_default().1
}

/// Returns the bytes of a piece of syntax, its attributes included.
pub fn extent(syntax: &impl ToTokens) -> Range<usize> {
    bytes_of(&syntax.to_token_stream().into_iter().collect::<Vec<_>>())
}

/// Returns the bytes of a piece of syntax, after its attributes.
pub fn range(syntax: &impl ToTokens) -> Range<usize> {
    let tokens: Vec<_> = syntax.to_token_stream().into_iter().collect();
    let attributes = tokens.chunks(2).take_while(|pair| is_punct(&pair[0], '#')).count();
    bytes_of(tokens.get(2 * attributes..).unwrap_or_default())
}

fn bytes_of(tokens: &[TokenTree]) -> Range<usize> {
    let ends = tokens.first().zip(tokens.last());
    ends.map_or(0..0, |(first, last)| start(first.span())..last.span().byte_range().end)
}

pub fn start(span: Span) -> usize {
    span.byte_range().start
}

pub fn locate(span: Span) -> [(usize, usize); 2] {
    [span.start(), span.end()].map(|place| (place.line, place.column))
}

/// Returns a name without the `r#` that it may have.
pub fn word(name: &Ident) -> String {
    syn::ext::IdentExt::unraw(name).to_string()
}

pub fn last_word(path: &syn::Path) -> String {
    path.segments.last().map(|last| word(&last.ident)).unwrap_or_default()
}

/// Returns the tokens at every depth, each group before its contents.
pub fn flat(tokens: TokenStream) -> Vec<TokenTree> {
    let mut all = Vec::new();
    let mut open = vec![tokens.into_iter()];
    while let Some(innermost) = open.last_mut() {
        let Some(token) = innermost.next() else {
            open.pop();
            continue;
        };
        if let TokenTree::Group(group) = &token {
            open.push(group.stream().into_iter());
        }
        all.push(token);
    }
    all
}

pub fn is_word(token: &TokenTree, words: &[&str]) -> bool {
    matches!(token, TokenTree::Ident(found) if words.iter().any(|word| found == word))
}
