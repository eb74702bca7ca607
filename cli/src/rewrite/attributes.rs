//! What the attributes of an item may do to it. A procedural macro's output is in no source file.

use std::collections::BTreeSet;

use errframe_syntax::tokens::{has_token, is_punct};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{AttrStyle, Attribute, Meta, Token};

use super::macro_rules::as_written;
use super::parse::{is_word, last_word, word};

/// Tells whether an attribute may make a function constant, naked or no longer `async`.
pub fn forbids_edits(attributes: &[Attribute]) -> bool {
    const WORDS: [&str; 5] = ["const", "const_fn", "maybe_async", "naked", "sync_impl"];
    attributes.iter().any(|it| {
        // The compiler expands this one first, which changes the count of tokens.
        matches!(it.style, AttrStyle::Inner(_)) && it.path().is_ident("cfg_attr")
            || has_token(it.meta.to_token_stream(), &|token| is_word(token, &WORDS))
    })
}

/// Returns the `cfg` condition of each attribute that may wrap a body in code that handles its failure and
/// then fails anew.
pub fn unknown_macros(attributes: &[Attribute]) -> Vec<String> {
    let unknown = attributes.iter().filter(|it| !passes_failure_on(&it.meta));
    // In the definition of a macro, a condition may come from an argument.
    let condition = |it: &Attribute| {
        conditional(&it.meta).map(|it| it.0.to_string()).filter(|it| as_written(it) == *it)
    };
    unknown.map(|it| condition(it).unwrap_or_else(|| "all()".into())).collect()
}

/// Returns the condition and the attributes of a `cfg_attr`.
fn conditional(attribute: &Meta) -> Option<(TokenStream, Punctuated<Meta, Token![,]>)> {
    let list = attribute.require_list().ok().filter(|it| it.path.is_ident("cfg_attr"))?;
    let mut tokens = list.tokens.clone().into_iter();
    let condition = tokens.by_ref().take_while(|it| !is_punct(it, ',')).collect();
    Some((condition, Punctuated::parse_terminated.parse2(tokens.collect()).ok()?))
}

fn passes_failure_on(attribute: &Meta) -> bool {
    const BUILT_IN: &str = "allow automatically_derived cfg cold coverage deny deprecated doc expect \
        export_name forbid ignore inline instruction_set link_section must_use no_mangle optimize \
        should_panic stable target_feature track_caller unsafe unstable warn";
    const KNOWN_MACROS: &str = "async_recursion async_trait auto_impl automock cached context corresponds \
        debug_handler delete enum_dispatch get instrument main no_panic patch post put route sealed serial \
        shared_cached test_case thread_local_cached traced wasm_bindgen";
    const HARMLESS_CRATES: &str =
        "clippy diagnostic mutants profiling rust_analyzer rustfmt rustversion";
    let has = |list: &str, name: &str| list.split(' ').any(|it| it == name);
    let name = last_word(attribute.path());
    if let Some((_, attributes)) = conditional(attribute) {
        return attributes.iter().all(passes_failure_on);
    }
    let first = attribute.path().segments.first().map(|it| word(&it.ident)).unwrap_or_default();
    has(BUILT_IN, &name)
        || has(KNOWN_MACROS, &name)
        || has(HARMLESS_CRATES, &first)
        || name.ends_with("test")
}

/// Adds the names of the derives in `tokens`, but for those that are known to pass failures on.
pub fn add_unknown_derives(tokens: TokenStream, found: &mut BTreeSet<String>) {
    const KNOWN: [&str; 8] =
        ["Args", "Debug", "Deserialize", "Display", "Error", "Parser", "Serialize", "Subcommand"];
    let mut is_list = false;
    for token in tokens {
        match &token {
            TokenTree::Group(list) if is_list => {
                let list: Vec<_> = list.stream().into_iter().collect();
                let names = list.split(|it| is_punct(it, ',')).filter_map(<[_]>::last);
                found.extend(names.filter(|it| !is_word(it, &KNOWN)).map(ToString::to_string));
            }
            TokenTree::Group(group) => add_unknown_derives(group.stream(), found),
            _ => {}
        }
        is_list = is_word(&token, &["derive"]);
    }
}
