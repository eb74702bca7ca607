//! What the signature says of the type that a body gives.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Expr, ExprAsync, GenericArgument, Signature, Type, TypeParamBound, parse_quote};

use crate::type_syntax::{
    can_probe_for_maybe, generic_arguments, has_word, inferred, is_primitive, peel, return_type,
};

/// Types besides the primitive ones that are never a `Result`, so that their functions' exits
/// need no rewriting.
const INFALLIBLE: [&str; 8] = ["Arc", "Box", "Option", "PathBuf", "Pin", "Rc", "String", "Vec"];

/// The declared type of a function body, or of the `async` block that it returns.
#[derive(Clone)]
pub struct Output {
    declared: Type,
    /// The body is not that of an `async fn`, so it may return a future.
    is_sync: bool,
}

impl Output {
    pub fn of(signature: &Signature) -> Self {
        Self { declared: return_type(signature), is_sync: signature.asyncness.is_none() }
    }

    /// Returns `false` where the spelling shows that the type has no error of ours.
    pub fn may_fail(&self) -> bool {
        let is_other = match peel(&self.declared) {
            Type::Path(ty) => {
                let names = &ty.path.segments;
                names.len() == 1 && INFALLIBLE.iter().any(|name| names[0].ident == name)
            }
            Type::Macro(_) => false,
            _ => true,
        };
        !is_other && !is_primitive(&self.declared) && can_probe_for_maybe(&self.declared)
    }

    /// Returns an expression of the library's `Returns` for this type.
    pub fn returns(&self, krate: &TokenStream) -> TokenStream {
        let ty = if self.has_macro() { parse_quote!(_) } else { inferred(&self.declared) };
        quote!(#krate::__private_0_1_2::Returns::<#ty>::TYPE)
    }

    /// Returns whether `returns` leaves a part of the type for the compiler to infer.
    pub fn is_partly_inferred(&self) -> bool {
        self.has_macro() || has_word(self.declared.to_token_stream(), "impl")
    }

    /// A macro may expand to an `impl Trait`, which cannot be written in a body.
    fn has_macro(&self) -> bool {
        self.declared.to_token_stream().to_string().contains('!')
    }

    /// If `result` is an `async` block, bare or boxed, returns that block and its output.
    pub fn returned_future<'a>(
        &self,
        krate: &TokenStream,
        result: &'a mut Expr,
    ) -> Option<(&'a mut ExprAsync, Self)> {
        let future = async_block(result).filter(|_| self.is_sync)?;
        let future_type = &self.declared;
        let declared = match written_output(future_type) {
            Some(output) => output.clone(),
            None if self.is_partly_inferred() => return None,
            // An alias, such as `BoxFuture`.
            None => parse_quote!(<#future_type as #krate::__private_0_1_2::Future>::Output),
        };
        Some((future, Self { declared, is_sync: false }))
    }
}

/// Looks through what boxes or decorates a future without changing its output.
fn async_block(expression: &mut Expr) -> Option<&mut ExprAsync> {
    const ADAPTERS: [&str; 5] = ["boxed", "boxed_local", "fuse", "instrument", "in_current_span"];
    match expression {
        Expr::Async(future) => Some(future),
        Expr::Cast(cast) => async_block(&mut cast.expr),
        Expr::Group(group) => async_block(&mut group.expr),
        Expr::Paren(paren) => async_block(&mut paren.expr),
        Expr::MethodCall(call) if ADAPTERS.iter().any(|name| call.method == name) => {
            async_block(&mut call.receiver)
        }
        Expr::Call(call) if call.args.len() == 1 => {
            let callee = call.func.to_token_stream().to_string().replace(' ', "");
            async_block(&mut call.args[0]).filter(|_| callee.ends_with("Box::pin"))
        }
        _ => None,
    }
}

/// Returns the `T` of `impl Future<Output = T>`, or of `Pin<Box<dyn Future<Output = T>>>`.
fn written_output(ty: &Type) -> Option<&Type> {
    let bounds = match peel(ty) {
        Type::ImplTrait(opaque) => &opaque.bounds,
        Type::TraitObject(object) => &object.bounds,
        Type::Path(ty) => {
            let name = &ty.path.segments.last()?.ident;
            return match generic_arguments(&ty.path).next()? {
                GenericArgument::Type(inner) if name == "Pin" || name == "Box" => {
                    written_output(inner)
                }
                _ => None,
            };
        }
        _ => return None,
    };
    bounds.iter().find_map(|bound| {
        let TypeParamBound::Trait(bound) = bound else { return None };
        generic_arguments(&bound.path).find_map(|argument| match argument {
            GenericArgument::AssocType(output) if output.ident == "Output" => Some(&output.ty),
            _ => None,
        })
    })
}
