//! The attribute that `cargo errframe run` puts on an item, with that item's edits as its arguments.

extern crate proc_macro;

mod template;

use proc_macro::{TokenStream, TokenTree};

/// Fills in `template` from the last token of `item`, which is its body.
#[proc_macro_attribute]
pub fn splice(template: TokenStream, item: TokenStream) -> TokenStream {
    let mut tokens: Vec<_> = item.into_iter().collect();
    let body = tokens.pop().expect("an item has tokens");
    tokens.push(template::edit_group(template, body));
    tokens.into_iter().collect()
}

/// Fills in the template that is the last token from the tokens before it. It adds attributes to items that
/// have no room for them.
#[proc_macro]
pub fn splice_items(input: TokenStream) -> TokenStream {
    let mut tokens: Vec<_> = input.into_iter().collect();
    let Some(TokenTree::Group(template)) = tokens.pop() else { panic!("a template comes last") };
    template::edit(template.stream(), tokens.into_iter().collect()).into_iter().collect()
}
