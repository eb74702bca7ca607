//! What can be told from the way that a type is written.

use errframe_syntax::futures::future_output;
use errframe_syntax::types::{generic_arguments, peel};
use syn::visit_mut::{self, VisitMut};
use syn::{
    GenericArgument, Lifetime, ParenthesizedGenericArguments, Path, TraitBound, Type, TypeFnPtr,
    TypeParamBound, TypeReference,
};

pub fn is_static(lifetime: Option<&Lifetime>) -> bool {
    lifetime.is_some_and(|lifetime| lifetime.ident == "static")
}

/// Tells whether the type has a reference or a lifetime that is not `'static`.
pub fn borrows(ty: &Type) -> bool {
    struct Search(bool);

    impl VisitMut for Search {
        fn visit_type_reference_mut(&mut self, reference: &mut TypeReference) {
            self.0 |= reference.lifetime.is_none();
            visit_mut::visit_type_reference_mut(self, reference);
        }

        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            self.0 |= !is_static(Some(lifetime));
        }

        // These three bind lifetimes of their own.
        fn visit_type_fn_ptr_mut(&mut self, _: &mut TypeFnPtr) {}

        fn visit_parenthesized_generic_arguments_mut(
            &mut self,
            _: &mut ParenthesizedGenericArguments,
        ) {
        }

        fn visit_trait_bound_mut(&mut self, _: &mut TraitBound) {}

        // A lifetime in an array's length is no part of the type.
        fn visit_expr_mut(&mut self, _: &mut syn::Expr) {}
    }

    let mut search = Search(false);
    search.visit_type_mut(&mut ty.clone());
    search.0
}

/// Returns the `T` of a type that is written as `wrapper<T>`.
pub fn wrapped<'a>(ty: &'a Type, wrapper: &str) -> Option<&'a Type> {
    let Type::Path(ty) = peel(ty) else {
        return None;
    };
    arguments_of(&ty.path, wrapper).find_map(|argument| match argument {
        GenericArgument::Type(inner) => Some(inner),
        _ => None,
    })
}

/// Returns the `T` of a `Cow<T>` or `Cow<'a, T>`. A `Cow<'static, T>` borrows nothing, and is not one.
pub fn borrowing_cow(ty: &Type) -> Option<&Type> {
    let Type::Path(path) = peel(ty) else {
        return None;
    };
    let is_owned = matches!(arguments_of(&path.path, "Cow").next(),
        Some(GenericArgument::Lifetime(lifetime)) if is_static(Some(lifetime)));
    wrapped(ty, "Cow").filter(|_| !is_owned)
}

/// Tells whether the type is written as a future that cannot be cloned.
pub fn is_future(ty: &Type) -> bool {
    if let Type::ImplTrait(opaque) = peel(ty) {
        let has = |name: &str| {
            opaque.bounds.iter().any(|bound| {
                matches!(bound, TypeParamBound::Trait(bound)
                    if bound.path.segments.last().is_some_and(|last| last.ident == name))
            })
        };
        return has("Future") && !has("Clone") && !has("Copy");
    }
    future_output(ty).is_some()
}

/// Returns the arguments of a path that ends in `name<…>`, and none for any other.
fn arguments_of<'a>(path: &'a Path, name: &str) -> impl Iterator<Item = &'a GenericArgument> {
    let is_named = path.segments.last().is_some_and(|last| last.ident == name);
    generic_arguments(path).filter(move |_| is_named)
}
