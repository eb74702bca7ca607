//! What can be told from the way that a type is written.

use syn::visit_mut::{self, VisitMut};
use syn::{
    GenericArgument, Lifetime, ParenthesizedGenericArguments, Path, PathArguments, TraitBound,
    Type, TypeFnPtr, TypeParamBound, TypeReference,
};

use crate::type_syntax::peel;
pub use crate::type_syntax::{has_word, inferred};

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

        fn visit_expr_mut(&mut self, _: &mut syn::Expr) {}
    }

    let mut search = Search(false);
    search.visit_type_mut(&mut ty.clone());
    search.0
}

/// Returns the `T` of `Pin<Box<dyn Future<Output = T>>>`.
pub fn boxed_future_output(ty: &Type) -> Option<&Type> {
    let Type::TraitObject(object) = peel(wrapped(wrapped(ty, "Pin")?, "Box")?) else {
        return None;
    };
    object.bounds.iter().find_map(|bound| match bound {
        TypeParamBound::Trait(bound) => match first_argument(&bound.path, "Future")? {
            GenericArgument::AssocType(output) => Some(&output.ty),
            _ => None,
        },
        _ => None,
    })
}

fn wrapped<'a>(ty: &'a Type, wrapper: &str) -> Option<&'a Type> {
    let Type::Path(ty) = peel(ty) else {
        return None;
    };
    match first_argument(&ty.path, wrapper)? {
        GenericArgument::Type(inner) => Some(inner),
        _ => None,
    }
}

fn first_argument<'a>(path: &'a Path, name: &str) -> Option<&'a GenericArgument> {
    match &path.segments.last().filter(|last| last.ident == name)?.arguments {
        PathArguments::AngleBracketed(arguments) => arguments.args.first(),
        _ => None,
    }
}
