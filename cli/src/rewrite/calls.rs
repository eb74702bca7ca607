//! Finds the calls in tokens of unknown syntax, and what becomes of their failures.

use errframe_syntax::tokens::is_punct;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::callees::usual_name;
use super::names::{self, Adaptor};
use super::parse::{is_word, word};

/// Stands for the name of a function, where an argument of a macro gives that.
pub const GIVEN_NAME: &str = "$";

/// Calls `found` with each name that is called, and whether its failure leaves the function at once.
/// `is_result` says so of the last value in `tokens`.
pub fn for_each_call(tokens: TokenStream, is_result: bool, found: &mut dyn FnMut(&str, bool)) {
    let tokens: Vec<_> = tokens.into_iter().collect();
    for (index, token) in tokens.iter().enumerate() {
        let (before, after) = (&tokens[..index], &tokens[index + 1..]);
        match token {
            TokenTree::Ident(name) if !before.last().is_some_and(|it| is_word(it, &["fn"])) => {
                let Some(rest) = after_arguments(after).map(after_adaptors) else { continue };
                let is_passed_on = match rest.first() {
                    Some(next) if is_punct(next, '?') => true,
                    Some(next) if is_punct(next, ';') => {
                        let mut statement = before.iter().rev().take_while(|it| !is_punct(it, ';'));
                        statement.any(|it| is_word(it, &["return"]))
                    }
                    next => is_result && next.is_none_or(|it| is_punct(it, ',')),
                };
                let is_given = before.last().is_some_and(|it| is_punct(it, '$'));
                let name = word(name);
                found(if is_given { GIVEN_NAME } else { usual_name(&name) }, is_passed_on);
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
