//! What an item's attributes say: when it is compiled, where its file is, whether it is traced.

use errframe_syntax::tokens::{is_punct, last_segment};
use proc_macro2::{TokenStream, TokenTree};
use syn::{Attribute, Expr, ExprLit, Lit, Meta};

/// An attribute, which may have stood inside `cfg_attr`.
struct Unfolded {
    meta: Meta,
    always: bool,
}

/// Returns the attributes that can apply outside tests.
fn unfolded(attributes: &[Attribute]) -> Vec<Unfolded> {
    fn unfold(meta: Meta, always: bool, found: &mut Vec<Unfolded>) {
        match meta {
            Meta::List(list) if list.path.is_ident("cfg_attr") => {
                let mut parts = split_at_commas(list.tokens).into_iter();
                let holds = parts.next().and_then(outside_tests);
                if holds != Some(false) {
                    for inner in parts.filter_map(|part| syn::parse2(part).ok()) {
                        unfold(inner, always && holds == Some(true), found);
                    }
                }
            }
            meta => found.push(Unfolded { meta, always }),
        }
    }
    let mut found = Vec::new();
    for attribute in attributes.iter().filter(|attribute| !attribute.path().is_ident("doc")) {
        unfold(attribute.meta.clone(), true, &mut found);
    }
    found
}

/// Evaluates a `cfg` predicate for a build without tests. `None` means that it depends on more.
pub fn outside_tests(predicate: TokenStream) -> Option<bool> {
    match &predicate.into_iter().collect::<Vec<_>>()[..] {
        [TokenTree::Ident(name)] => match &*name.to_string() {
            "true" => Some(true),
            "false" | "test" | "doctest" => Some(false),
            _ => None,
        },
        [TokenTree::Ident(operator), TokenTree::Group(operands)] => {
            let values: Vec<_> =
                split_at_commas(operands.stream()).into_iter().map(outside_tests).collect();
            // One true operand settles `any`, and one false operand settles `all`.
            let settling = match operator.to_string().as_str() {
                "any" => true,
                "all" => false,
                "not" => return values.first()?.map(|value| !value),
                _ => return None,
            };
            if values.contains(&Some(settling)) {
                return Some(settling);
            }
            (!values.contains(&None)).then_some(!settling)
        }
        _ => None,
    }
}

fn split_at_commas(tokens: TokenStream) -> Vec<TokenStream> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    (tokens.split(|token| is_punct(token, ',')))
        .filter(|part| !part.is_empty())
        .map(|part| part.iter().cloned().collect())
        .collect()
}

/// Returns whether the item is compiled for tests alone, or never.
pub fn is_left_out(attributes: &[Attribute]) -> bool {
    unfolded(attributes).into_iter().filter(|one| one.always).any(|one| match one.meta {
        Meta::List(list) if list.path.is_ident("cfg") => outside_tests(list.tokens) == Some(false),
        // `#[test]`, and its kin such as `#[tokio::test]`.
        meta => last_segment(meta.path()) == "test" || meta.path().is_ident("bench"),
    })
}

/// Returns whether the last segment of any attribute's path is one of `names`.
pub fn has_any(attributes: &[Attribute], names: &[impl AsRef<str>]) -> bool {
    let is_listed = |name: String| names.iter().any(|listed| listed.as_ref() == name);
    unfolded(attributes).iter().any(|one| is_listed(last_segment(one.meta.path())))
}

/// Returns each `#[path]` that a module may have. `None` stands for having none.
pub fn module_paths(attributes: &[Attribute]) -> Vec<Option<String>> {
    let mut paths = Vec::new();
    for Unfolded { meta, always } in unfolded(attributes) {
        if let Meta::NameValue(pair) = meta
            && pair.path.is_ident("path")
            && let Expr::Lit(ExprLit { lit: Lit::Str(path), .. }) = pair.value
        {
            paths.push(Some(path.value()));
            if always {
                return paths;
            }
        }
    }
    paths.push(None);
    paths
}

/// Returns whether it is a doc comment, or `#[doc = …]`.
pub fn is_documentation(attribute: &Attribute) -> bool {
    matches!(&attribute.meta, Meta::NameValue(pair) if pair.path.is_ident("doc"))
}
