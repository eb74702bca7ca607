//! The attribute that `cargo errframe run` puts on an item, with that item's edits as its arguments.

extern crate proc_macro;

mod template;

use proc_macro::TokenStream;

/// Fills in `template` from the last token of `item`, which is its body.
#[proc_macro_attribute]
pub fn splice(template: TokenStream, item: TokenStream) -> TokenStream {
    let mut tokens: Vec<_> = item.into_iter().collect();
    let body = tokens.pop().expect("an item has tokens");
    tokens.push(template::edit_group(template, body));
    tokens.into_iter().collect()
}
