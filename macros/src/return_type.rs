//! What the spelling of a return type rules out.

use syn::{GenericArgument, PathArguments, Type};

/// Returns `false` where the error type is absent or opaque: asking whether an opaque type is a
/// `Maybe` would make it one.
pub fn may_be_maybe(declared: &Type) -> bool {
    match declared {
        Type::Group(group) => may_be_maybe(&group.elem),
        Type::Paren(paren) => may_be_maybe(&paren.elem),
        Type::Never(_) => false,
        Type::Path(path) => !path.path.segments.last().is_some_and(|last| {
            matches!(&last.arguments, PathArguments::AngleBracketed(generics)
                if matches!(generics.args.get(1), Some(GenericArgument::Type(error)) if is_opaque(error)))
        }),
        _ => !is_opaque(declared),
    }
}

/// Inside a body, `impl Trait` is written `_`.
fn is_opaque(ty: &Type) -> bool {
    matches!(ty, Type::ImplTrait(_) | Type::Infer(_))
}
