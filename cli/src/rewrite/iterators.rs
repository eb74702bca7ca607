//! What makes the items of an iterator, as far as its spelling tells.

use errframe_runtime::linked::site::{NEXT, NOBODY, OR_CLOSURE};
use proc_macro2::TokenTree;
use quote::ToTokens;
use syn::{Expr, ExprMethodCall};

use super::body::Body;
use super::callees::called_name;
use super::names::{self, is_capitalized};
use super::parse::{last_word, word};

/// Tells whether a name in `chain`, outside its brackets, passes `test`.
fn has_link(chain: &Expr, test: impl Fn(&str) -> bool) -> bool {
    chain
        .to_token_stream()
        .into_iter()
        .any(|it| matches!(it, TokenTree::Ident(it) if test(&word(&it))))
}

/// Tells whether `value` reads as an iterator that may drop one failure and give another.
pub fn mixes_items(value: &Expr) -> bool {
    match value {
        Expr::Call(call) => {
            called_name(value).is_some_and(|name| names::mixes_items(&name))
                && has_link(&call.func, |it| it == "Iterator" || it == "iter")
        }
        Expr::MethodCall(call) => match (&*word(&call.method), call.args.first()) {
            // In `paths.chain(more).map(File::open)`, the function leaves no record.
            ("map", Some(Expr::Path(function))) => {
                !is_capitalized(&last_word(&function.path))
                    && has_link(&call.receiver, names::mixes_items)
            }
            // `rows.zip(&stored).map(|pair| pair.1).cloned()` gives a stored failure.
            ("cloned" | "copied", _) => {
                has_link(&call.receiver, |it| it == "filter_map" || it == "map")
            }
            (name, _) => names::mixes_items(name),
        },
        _ => false,
    }
}

/// Returns the iterator whose items `call` pairs with numbers, and which half of each pair they are.
fn numbered(call: &ExprMethodCall) -> Option<(&Expr, usize)> {
    let is_range = |it: &Expr| matches!(it, Expr::Paren(it) if matches!(*it.expr, Expr::Range(_)));
    match (&*word(&call.method), call.args.first()) {
        ("enumerate", None) => Some((&call.receiver, 1)),
        ("zip", Some(Expr::Range(_))) => Some((&call.receiver, 0)),
        ("zip", Some(items)) if is_range(&call.receiver) => Some((items, 1)),
        _ => None,
    }
}

impl Body<'_> {
    /// Returns the flag for an iterator whose items `callee` makes. One of unknown make may be a `map`.
    pub fn item_flag(callee: u32) -> u64 {
        if callee == NEXT { OR_CLOSURE } else { 0 }
    }

    /// Returns the key of the function that makes each item of an iterator.
    pub fn item_key(&mut self, iterator: &Expr) -> u32 {
        let Expr::MethodCall(call) = iterator else {
            return self.binding_of(iterator).and_then(|it| it.items).unwrap_or(NEXT);
        };
        match (&*word(&call.method), call.args.first()) {
            // The failure that is kept need not be the last one on this thread.
            _ if has_link(iterator, |it| it.contains("par_")) => NOBODY,
            ("filter_map" | "map" | "map_while", Some(function)) => self.function_key(function, 1),
            ("peekable", _) => NOBODY,
            (name, _) if names::keeps_items(name) => self.item_key(&call.receiver),
            _ => numbered(call).map_or(NEXT, |(items, _)| self.item_key(items)),
        }
    }

    /// If the items of an iterator are pairs with a number, returns which half is not that.
    pub fn numbered_half(&self, iterator: &Expr) -> Option<usize> {
        match iterator {
            Expr::MethodCall(call) if names::keeps_items(&word(&call.method)) => {
                self.numbered_half(&call.receiver)
            }
            Expr::MethodCall(call) => numbered(call).map(|(_, half)| half),
            _ => self.binding_of(iterator)?.numbered_half,
        }
    }
}
