//! Recognises the other attributes on an item.

use syn::Attribute;

/// Tells whether the last name in the attribute's path is one of `names`.
pub fn is_one_of(attribute: &Attribute, names: &[&str]) -> bool {
    attribute.path().segments.last().is_some_and(|last| names.iter().any(|name| last.ident == name))
}

pub fn is_cfg(attribute: &Attribute) -> bool {
    attribute.path().is_ident("cfg")
}
