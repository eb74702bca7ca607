//! What the signature says of the type that a body gives.

use errframe_syntax::futures::{async_block, future_output};
use errframe_syntax::tokens::{has_token, has_word, is_punct, last_segment};
use errframe_syntax::types::{
    can_probe_for_maybe, generic_arguments, inferred, last_type_argument, may_fail, peel,
};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprAsync, GenericArgument, Type, TypeInfer, TypeParamBound, parse_quote};

/// The declared type of a function, of a closure, or of the `async` block that a function returns.
#[derive(Clone)]
pub struct Output {
    pub declared: Type,
    /// The body may use `.await`, and its value is not the future.
    pub is_async: bool,
}

/// The error type of an output, as far as the spelling tells.
#[derive(Clone, Copy, PartialEq)]
pub enum ErrorType {
    Error,
    Traced,
    Foreign,
    Unknown,
}

impl Output {
    /// Returns `false` where the spelling shows that the type holds no error of ours, or where method
    /// lookup would make the compiler infer one.
    pub fn may_fail(&self) -> bool {
        may_fail(&self.declared) && can_probe_for_maybe(innermost(&self.declared))
    }

    pub fn error_type(&self) -> ErrorType {
        let is_std = |path: &syn::Path| {
            path.segments
                .iter()
                .rev()
                .nth(1)
                .is_some_and(|it| it.ident == "io" || it.ident == "fmt")
        };
        let Type::Path(result) = innermost(&self.declared) else { return ErrorType::Unknown };
        match generic_arguments(&result.path).nth(1) {
            _ if has_word(result.to_token_stream(), "Traced") => ErrorType::Traced,
            None if last_segment(&result.path) == "Maybe" => ErrorType::Error,
            None if is_std(&result.path) => ErrorType::Foreign,
            Some(GenericArgument::Type(error)) if last_segment(&result.path) == "Result" => {
                match peel(error) {
                    Type::Path(path) if may_fail(error) && !is_std(&path.path) => {
                        ErrorType::Unknown
                    }
                    Type::Macro(_) => ErrorType::Unknown,
                    _ => ErrorType::Foreign,
                }
            }
            _ => ErrorType::Unknown,
        }
    }

    /// Returns the type as a body can write it.
    pub fn written(&self) -> Type {
        // A macro may expand to an `impl Trait`.
        let has_macro = has_token(self.declared.to_token_stream(), &|token| is_punct(token, '!'));
        if has_macro { parse_quote!(_) } else { inferred(&self.declared) }
    }

    /// Returns an expression of the library's `Returns` for this type.
    pub fn returns(&self, private: &TokenStream) -> TokenStream {
        let ty = self.written();
        quote!(#private::Returns::<#ty>::TYPE)
    }

    /// Tells whether `written` leaves a part of the type for the compiler to infer.
    pub fn is_partly_inferred(&self) -> bool {
        struct Search(bool);

        impl VisitMut for Search {
            fn visit_type_infer_mut(&mut self, _: &mut TypeInfer) {
                self.0 = true;
            }
        }

        let mut search = Search(false);
        search.visit_type_mut(&mut self.written());
        search.0
    }

    /// If the type is written as a future whose output may fail, returns that output.
    pub fn of_future(&self) -> Option<Self> {
        let declared = future_output(&self.declared).filter(|_| !self.is_async)?.clone();
        Some(Self { declared, is_async: true }).filter(Self::may_fail)
    }

    /// Tells whether the type is an `impl Future`, with no bound that a future around it would lack.
    pub fn is_any_future(&self) -> bool {
        let Type::ImplTrait(opaque) = peel(&self.declared) else { return false };
        opaque.bounds.iter().all(suits_any_future)
    }

    /// Given that the type is a future, tells whether it is a box that a future around it would fit.
    pub fn is_any_boxed_future(&self) -> bool {
        let mut ty = peel(&self.declared);
        while let Type::Path(outer) = ty
            && matches!(&*last_segment(&outer.path), "Pin" | "Box")
            && let Some(inner) = last_type_argument(&outer.path)
        {
            ty = peel(inner);
        }
        match ty {
            Type::TraitObject(object) => object.bounds.iter().all(suits_any_future),
            _ => matches!(ty, Type::Path(_)),
        }
    }

    /// If `result` is an `async` block, bare or boxed, returns that block and its output.
    pub fn returned_future<'a>(
        &self,
        private: &TokenStream,
        result: &'a mut Expr,
    ) -> Option<(&'a mut ExprAsync, Self)> {
        let future = async_block(result).filter(|_| !self.is_async)?;
        let future_type = &self.declared;
        let declared = match future_output(future_type) {
            Some(output) => output.clone(),
            None if self.is_partly_inferred() => return None,
            // An alias.
            None => parse_quote!(<#future_type as #private::Future>::Output),
        };
        Some((future, Self { declared, is_async: true }))
    }
}

fn suits_any_future(bound: &TypeParamBound) -> bool {
    let TypeParamBound::Trait(bound) = bound else { return true };
    matches!(&*last_segment(&bound.path), "Future" | "Send" | "Sync" | "Unpin")
}

/// Looks through `Option` and `Poll`.
fn innermost(ty: &Type) -> &Type {
    match peel(ty) {
        Type::Path(outer) if matches!(&*last_segment(&outer.path), "Option" | "Poll") => {
            last_type_argument(&outer.path).map_or(ty, innermost)
        }
        ty => ty,
    }
}
