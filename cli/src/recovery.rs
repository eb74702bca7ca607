//! Parses as much of a file as can be parsed.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::ParseStream;
use syn::parse::discouraged::Speculative;
use syn::{Attribute, Item};

/// Returns the inner attributes and the items. What is no item that `syn` knows is an `Item::Verbatim`.
pub fn item_by_item(input: ParseStream<'_>) -> syn::Result<(Vec<Attribute>, Vec<Item>)> {
    let (attributes, mut items) = (input.call(Attribute::parse_inner)?, Vec::new());
    while !input.is_empty() {
        let ahead = input.fork();
        if let Ok(item) = ahead.parse() {
            input.advance_to(&ahead);
            items.push(item);
            continue;
        }
        let mut tokens = TokenStream::new();
        while let Some(token) = input.parse::<Option<TokenTree>>()? {
            tokens.extend([token.clone()]);
            match token {
                TokenTree::Punct(mark) if mark.as_char() == ';' => break,
                TokenTree::Group(body) if body.delimiter() == Delimiter::Brace => break,
                _ => {}
            }
        }
        items.push(Item::Verbatim(tokens));
    }
    Ok((attributes, items))
}
