//! What all the attributes read from the spelling of a type.

use proc_macro2::{TokenStream, TokenTree};
use syn::visit_mut::{self, VisitMut};
use syn::{GenericArgument, Path, PathArguments, ReturnType, Signature, Type, parse_quote};

/// Returns the declared return type, or `()`.
pub fn return_type(signature: &Signature) -> Type {
    match &signature.output {
        ReturnType::Default => parse_quote!(()),
        ReturnType::Type(_, declared) => (**declared).clone(),
    }
}

/// Returns the arguments of a path that ends in `<…>`, and none for any other.
pub fn generic_arguments(path: &Path) -> impl Iterator<Item = &GenericArgument> {
    let arguments = path.segments.last().and_then(|last| match &last.arguments {
        PathArguments::AngleBracketed(arguments) => Some(&arguments.args),
        _ => None,
    });
    arguments.into_iter().flatten()
}

/// Looks through parentheses, and the invisible ones around a `macro_rules!` argument.
pub fn peel(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => peel(&group.elem),
        Type::Paren(paren) => peel(&paren.elem),
        _ => ty,
    }
}

/// Tells whether `ty` is spelled as a number, a `bool` or a `char`.
pub fn is_primitive(ty: &Type) -> bool {
    const NAMES: [&str; 16] = [
        "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16",
        "u32", "u64", "u128", "usize",
    ];
    matches!(peel(ty), Type::Path(ty) if NAMES.iter().any(|name| ty.path.is_ident(name)))
}

/// Returns `false` for `!`, and if the type or its error type is `_` or `impl Trait`. Method probing
/// would make the compiler infer a `Maybe` for such a type.
pub fn can_probe_for_maybe(declared: &Type) -> bool {
    match peel(declared) {
        Type::Never(_) => false,
        Type::Path(ty) => !matches!(generic_arguments(&ty.path).nth(1),
            Some(GenericArgument::Type(error)) if is_opaque(error)),
        other => !is_opaque(other),
    }
}

/// Inside a body, `impl Trait` is written `_`.
fn is_opaque(ty: &Type) -> bool {
    matches!(ty, Type::ImplTrait(_) | Type::Infer(_))
}

/// Returns the type as it can be written inside a body, with `_` for each `impl Trait`.
pub fn inferred(ty: &Type) -> Type {
    struct Replace;

    impl VisitMut for Replace {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            match ty {
                Type::ImplTrait(_) => *ty = parse_quote!(_),
                _ => visit_mut::visit_type_mut(self, ty),
            }
        }
    }

    let mut ty = ty.clone();
    Replace.visit_type_mut(&mut ty);
    ty
}

/// Tells whether `word` is among the names and keywords in `tokens`.
pub fn has_word(tokens: TokenStream, word: &str) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(found) => found == word,
        TokenTree::Group(group) => has_word(group.stream(), word),
        _ => false,
    })
}
