//! The parts of a pattern.

use syn::visit::{self, Visit};
use syn::{Expr, Pat, PatIdent};

use super::names::is_capitalized;
use super::parse::{last_word, word};

/// Calls `found` with each name that `pattern` binds.
pub fn for_each_name(pattern: &Pat, found: &mut dyn FnMut(&PatIdent)) {
    struct Names<'a>(&'a mut dyn FnMut(&PatIdent));
    impl Visit<'_> for Names<'_> {
        fn visit_pat_ident(&mut self, name: &PatIdent) {
            if !is_capitalized(&word(&name.ident)) {
                self.0(name);
            }
            visit::visit_pat_ident(self, name);
        }

        fn visit_expr(&mut self, _: &Expr) {}
    }
    Names(found).visit_pat(pattern);
}

/// Looks through what a pattern may have around it.
pub fn bare(pattern: &Pat) -> &Pat {
    match pattern {
        Pat::Guard(it) => bare(&it.pat),
        Pat::Paren(it) => bare(&it.pat),
        Pat::Reference(it) => bare(&it.pat),
        Pat::Type(it) => bare(&it.pat),
        _ => pattern,
    }
}

/// Returns the patterns that `|` joins.
pub fn alternatives(pattern: &Pat) -> Vec<&Pat> {
    match bare(pattern) {
        Pat::Or(it) => it.cases.iter().collect(),
        one => vec![one],
    }
}

/// Returns the patterns of the elements of a tuple that has `count`.
pub fn elements(pattern: &Pat, count: usize) -> Option<Vec<&Pat>> {
    let Pat::Tuple(tuple) = bare(pattern) else { return None };
    let is_whole =
        tuple.elems.len() == count && !tuple.elems.iter().any(|it| matches!(it, Pat::Rest(_)));
    is_whole.then(|| tuple.elems.iter().collect())
}

/// Returns the name and the one field of a pattern such as `Some(…)`.
pub fn variant(pattern: &Pat) -> Option<(String, &Pat)> {
    match bare(pattern) {
        Pat::TupleStruct(it) if it.elems.len() == 1 => Some((last_word(&it.path), &it.elems[0])),
        _ => None,
    }
}
