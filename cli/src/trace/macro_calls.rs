//! What can be read from a macro's arguments without expanding it.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, File, Item, LitStr, Macro, Token};

use super::attributes::{is_test_code, last_segment};

pub fn is_named(call: &Macro, name: &str) -> bool {
    last_segment(&call.path) == name
}

/// Returns the arguments, if all are expressions.
pub fn expressions(call: &Macro) -> Punctuated<Expr, Token![,]> {
    call.parse_body_with(Punctuated::parse_terminated).unwrap_or_default()
}

/// Returns the items between the braces, if it holds nothing else.
pub fn items(call: &Macro) -> Vec<Item> {
    call.parse_body::<File>().map(|file| file.items).unwrap_or_default()
}

/// Returns the file of an `include!("…")`.
pub fn included_file(call: &Macro) -> Option<String> {
    is_named(call, "include").then(|| call.parse_body::<LitStr>().ok())?.map(|path| path.value())
}

/// Returns the items in the branches of a `cfg_if!` that can be taken outside tests. That macro
/// passes them on as they are, so they can take an attribute.
pub fn cfg_if_items(call: &Macro) -> Option<Vec<Item>> {
    let branches = |input: ParseStream<'_>| {
        let mut items = Vec::new();
        while !input.is_empty() {
            input.parse::<Option<Token![else]>>()?;
            input.parse::<Option<Token![if]>>()?;
            let condition = input.call(Attribute::parse_outer)?;
            let branch;
            syn::braced!(branch in input);
            let branch: File = branch.parse()?;
            if !is_test_code(&condition) {
                items.extend(branch.items);
            }
        }
        Ok(items)
    };
    is_named(call, "cfg_if").then(|| branches.parse2(call.tokens.clone()).ok())?
}

/// Returns the names in the return types of all functions with a body among the tokens.
pub fn returned_names(tokens: TokenStream) -> Vec<String> {
    let (mut names, mut pending) = (Vec::new(), Vec::new());
    let (mut in_signature, mut after_arrow, mut in_test) = (false, false, false);
    for token in tokens {
        match token {
            TokenTree::Ident(word) if word == "fn" => in_signature = true,
            TokenTree::Ident(word) if after_arrow => pending.push(word.to_string()),
            TokenTree::Punct(mark) if mark.as_char() == '>' => after_arrow |= in_signature,
            TokenTree::Punct(mark) if mark.as_char() == ';' => {
                (in_signature, after_arrow, in_test) = (false, false, false);
                pending.clear();
            }
            TokenTree::Group(body) if body.delimiter() == Delimiter::Brace => {
                // A formatting function has nothing to trace: see `fallible`.
                if !in_test && !pending.iter().any(|name| name == "fmt") {
                    names.append(&mut pending);
                    names.extend(returned_names(body.stream()));
                }
                (in_signature, after_arrow, in_test) = (false, false, false);
                pending.clear();
            }
            TokenTree::Group(group) if !in_signature => {
                in_test |= group.stream().to_string() == "test";
                names.extend(returned_names(group.stream()));
            }
            _ => {}
        }
    }
    names
}

/// Returns whether `mod name;` or `mod $name;` is among the tokens.
pub fn has_mod(tokens: TokenStream) -> bool {
    let mut after_mod = false;
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(word) => {
            after_mod |= word == "mod";
            false
        }
        TokenTree::Punct(mark) => after_mod && mark.as_char() == ';',
        TokenTree::Group(group) => {
            after_mod = false;
            has_mod(group.stream())
        }
        TokenTree::Literal(_) => false,
    })
}
