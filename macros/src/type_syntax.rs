//! What all the attributes read from the spelling of a type.

use syn::{GenericArgument, PathArguments, Type};

/// Looks through parentheses, and the invisible ones around a `macro_rules!` argument.
pub fn peel(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => peel(&group.elem),
        Type::Paren(paren) => peel(&paren.elem),
        _ => ty,
    }
}

/// Returns `false` where the error type is absent or opaque: asking whether an opaque type is a
/// `Maybe` would make it one.
pub fn may_be_maybe(declared: &Type) -> bool {
    match peel(declared) {
        Type::Never(_) => false,
        Type::Path(path) => !path.path.segments.last().is_some_and(|last| {
            matches!(&last.arguments, PathArguments::AngleBracketed(generics)
                if matches!(generics.args.get(1), Some(GenericArgument::Type(error)) if is_opaque(error)))
        }),
        other => !is_opaque(other),
    }
}

/// Inside a body, `impl Trait` is written `_`.
fn is_opaque(ty: &Type) -> bool {
    matches!(ty, Type::ImplTrait(_) | Type::Infer(_))
}
