//! What serde's derived functions do. No rewriter sees them, but they pass on the failure of these calls
//! at once. What an untagged enum tries and drops comes from other calls, or has another type.

use super::site::key;

/// `deserialize` gives back what one of these does.
const TAILS: [u32; 7] = [
    key("deserialize_enum", 4),
    key("deserialize_identifier", 2),
    key("deserialize_map", 2),
    key("deserialize_newtype_struct", 3),
    key("deserialize_struct", 4),
    key("deserialize_tuple_struct", 4),
    key("deserialize_unit_struct", 3),
];

const VISITS: [u32; 3] = [key("visit_enum", 2), key("visit_map", 2), key("visit_seq", 2)];

/// A visitor fails when one of these does.
const ACCESSES: [u32; 9] = [
    key("missing_field", 1),
    key("newtype_variant", 1),
    key("next_element", 1),
    key("next_key", 1),
    key("next_value", 1),
    key("struct_variant", 3),
    key("tuple_variant", 3),
    key("unit_variant", 1),
    key("variant", 1),
];

/// Tells whether a derived `callee` gives back the result of `inner`, type and all.
pub fn gives_back(callee: u32, inner: u32) -> bool {
    const DESERIALIZE: u32 = key("deserialize", 1);
    callee == DESERIALIZE && TAILS.contains(&inner)
}

/// Tells whether a derived `callee` fails with the error of `inner`.
pub fn passes_on(callee: u32, inner: u32) -> bool {
    VISITS.contains(&callee) && ACCESSES.contains(&inner)
}
