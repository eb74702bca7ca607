//! Parsing a file, or as much of it as can be parsed.

use syn::parse::Parser;
use syn::{Attribute, Item};

use super::text::BOM;
use crate::recovery::item_by_item;

pub struct Parsed {
    pub attributes: Vec<Attribute>,
    pub items: Vec<Item>,
    /// The length of the BOM and the shebang. Spans count bytes from after them.
    pub skipped_bytes: usize,
    /// If there is one, `items` holds what could not be parsed as `Item::Verbatim`.
    pub error: Option<syn::Error>,
}

pub fn parse(text: &str) -> Parsed {
    let code = text.strip_prefix(BOM).unwrap_or(text);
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
