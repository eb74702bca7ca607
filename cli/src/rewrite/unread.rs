//! Finds the untraced functions whose failure could pass for a traced one's.
//!
//! A caller takes a failure to be its callee's if it left a function of that name and type. An untraced
//! `load` that calls a traced `load`, handles its failure and then fails anew looks just the same. Most
//! such functions only pass the failure on, which their tokens show.

use std::collections::{BTreeSet, HashSet};

use errframe_syntax::tokens::is_punct;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::callees::usual_name;
use super::names::{self, Adaptor};
use super::parse::{self, flat, is_word, word};

/// Returns the names of those functions among `tokens`. `read` has the first byte of each traced name.
pub fn doubtful_names(tokens: TokenStream, read: &HashSet<usize>) -> BTreeSet<String> {
    let mut bodies = Vec::new();
    add_functions(tokens, read, &mut bodies);
    let mut called = HashSet::new();
    let mut doubtful = BTreeSet::new();
    for (own, body) in &bodies {
        for_each_call(body.clone(), true, &mut |name, is_passed_on| {
            if name == own && !is_passed_on {
                doubtful.insert(own.clone());
            }
            called.insert(name.to_owned());
        });
    }
    // It may reach its namesake through a helper.
    let handlers = bodies.into_iter().filter(|(own, body)| called.contains(own) && handles(body));
    doubtful.extend(handlers.map(|(own, _)| own));
    doubtful
}

fn add_functions(
    tokens: TokenStream,
    read: &HashSet<usize>,
    found: &mut Vec<(String, TokenStream)>,
) {
    let (mut name, mut is_after_fn) = (None, false);
    for token in tokens {
        match &token {
            TokenTree::Ident(it) if is_after_fn && !read.contains(&parse::start(it.span())) => {
                name = Some(usual_name(&word(it)).to_owned());
            }
            TokenTree::Group(group) => {
                let own = name.take_if(|_| group.delimiter() == Delimiter::Brace);
                found.extend(own.map(|own| (own, group.stream())));
                add_functions(group.stream(), read, found);
            }
            _ if is_punct(&token, ';') => name = None,
            _ => {}
        }
        is_after_fn = is_word(&token, &["fn"]);
    }
}

/// Calls `found` with each name that is called, and whether its failure leaves the function at once.
/// `is_result` says so of the last value in `tokens`.
fn for_each_call(tokens: TokenStream, is_result: bool, found: &mut dyn FnMut(&str, bool)) {
    let tokens: Vec<_> = tokens.into_iter().collect();
    for (index, token) in tokens.iter().enumerate() {
        let (before, after) = (&tokens[..index], &tokens[index + 1..]);
        let start = before.iter().rposition(|it| is_punct(it, ';')).map_or(0, |end| end + 1);
        let statement = &before[start..];
        match token {
            TokenTree::Ident(name) if !before.last().is_some_and(|it| is_word(it, &["fn"])) => {
                let Some(rest) = after_arguments(after).map(after_adaptors) else { continue };
                let is_passed_on = match rest.first() {
                    Some(next) if is_punct(next, '?') => true,
                    Some(next) if is_punct(next, ';') => {
                        statement.iter().any(|it| is_word(it, &["return"]))
                    }
                    next => is_result && next.is_none_or(|it| is_punct(it, ',')),
                };
                found(usual_name(&word(name)), is_passed_on);
            }
            TokenTree::Group(group) => {
                let is_tried = matches!(before, [.., name, bang]
                    if is_punct(bang, '!') && is_word(name, &["ready", "tri", "try"]));
                let is_branch = group.delimiter() == Delimiter::Brace
                    && !after.iter().any(|it| is_punct(it, ';') || is_punct(it, '.'));
                // The arms of a `match` may be in a repetition.
                let is_repeated = before.last().is_some_and(|it| is_punct(it, '$'));
                let is_result = is_tried || is_result && (is_branch || is_repeated);
                for_each_call(group.stream(), is_result, found);
            }
            _ => {}
        }
    }
}

/// Steps over the arguments of a call, and its type arguments.
fn after_arguments(tokens: &[TokenTree]) -> Option<&[TokenTree]> {
    let is_list = |it: &TokenTree| matches!(it, TokenTree::Group(it) if it.delimiter() == Delimiter::Parenthesis);
    match tokens {
        [list, rest @ ..] if is_list(list) => Some(rest),
        [colon, _, open, rest @ ..] if is_punct(colon, ':') && is_punct(open, '<') => {
            let end = rest.windows(2).position(|it| is_punct(&it[0], '>') && is_list(&it[1]))?;
            Some(&rest[end + 2..])
        }
        _ => None,
    }
}

/// Steps over `.await` and the methods that pass a failure on.
fn after_adaptors(mut tokens: &[TokenTree]) -> &[TokenTree] {
    while let [dot, TokenTree::Ident(method), rest @ ..] = tokens
        && is_punct(dot, '.')
    {
        let passes = matches!(
            names::adaptor(&word(method)),
            Some(Adaptor::Passes | Adaptor::Explains | Adaptor::Chains)
        );
        tokens = match after_arguments(rest) {
            Some(rest) if passes => rest,
            None if method == "await" => rest,
            _ => break,
        };
    }
    tokens
}

/// Tells whether `body` looks into a result, or drops its error.
fn handles(body: &TokenStream) -> bool {
    let drops = |name: &str| {
        names::drops_error(name) || ["or", "or_else", "unwrap_or_else"].contains(&name)
    };
    let is_method = |pair: &[TokenTree]| matches!(pair, [dot, TokenTree::Ident(name)] if is_punct(dot, '.') && drops(&word(name)));
    flat(body.clone()).windows(2).any(is_method) || has_result_pattern(body.clone())
}

fn has_result_pattern(tokens: TokenStream) -> bool {
    let tokens: Vec<_> = tokens.into_iter().collect();
    tokens.windows(3).any(|it| is_word(&it[0], &["Err", "Ok"]) && is_punct(&it[2], '='))
        || tokens
            .iter()
            .any(|it| matches!(it, TokenTree::Group(it) if has_result_pattern(it.stream())))
}
