//! Parsing a file, or as much of it as can be parsed.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Item};

pub struct Parsed {
    pub attributes: Vec<Attribute>,
    pub items: Vec<Item>,
    /// The length of the BOM and the shebang. Spans count bytes from after them.
    pub skipped_bytes: usize,
    /// If there is one, `items` holds what could not be parsed as `Item::Verbatim`.
    pub error: Option<syn::Error>,
}

pub fn parse(text: &str) -> Parsed {
    let code = text.strip_prefix('\u{feff}').unwrap_or(text);
    let bom = text.len() - code.len();
    match syn::parse_file(text) {
        Ok(file) => Parsed {
            skipped_bytes: bom + file.shebang.as_ref().map_or(0, String::len),
            attributes: file.attrs,
            items: file.items,
            error: None,
        },
        // The modules that it declares may still be good.
        Err(error) => {
            let (attributes, items) = item_by_item.parse_str(code).unwrap_or_default();
            Parsed { attributes, items, skipped_bytes: bom, error: Some(error) }
        }
    }
}

fn item_by_item(input: ParseStream<'_>) -> syn::Result<(Vec<Attribute>, Vec<Item>)> {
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
