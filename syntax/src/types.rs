//! What can be read from the spelling of a type.

use syn::visit_mut::{self, VisitMut};
use syn::{GenericArgument, Path, PathArguments, ReturnType, Signature, Type, parse_quote};

use crate::tokens::last_segment;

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

/// Returns the last type among a path's arguments, which may be that of `Output = T`.
pub fn last_type_argument(path: &Path) -> Option<&Type> {
    let types = generic_arguments(path).filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        GenericArgument::AssocType(binding) => Some(&binding.ty),
        _ => None,
    });
    types.last()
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

/// Returns `false` where the spelling shows that a body of this type gives no `Result`, bare or
/// inside an `Option` or a `Poll`.
pub fn may_fail(declared: &Type) -> bool {
    const NEVER_RESULTS: [&str; 7] = ["Arc", "Box", "PathBuf", "Pin", "Rc", "String", "Vec"];
    match peel(declared) {
        Type::Path(ty) if ty.path.segments.len() == 1 => match &*last_segment(&ty.path) {
            "Option" => last_type_argument(&ty.path).is_none_or(may_fail),
            name => !NEVER_RESULTS.contains(&name) && !is_primitive(declared),
        },
        Type::Path(_) | Type::Macro(_) => true,
        _ => false,
    }
}
