//! Futures, as a signature or a body spells them.

use syn::{Expr, ExprAsync, GenericArgument, Type, TypeParamBound};

use crate::tokens::last_segment;
use crate::types::{generic_arguments, last_type_argument, peel};

/// Returns the `T` of `impl Future<Output = T>`, of `Pin<Box<dyn Future<Output = T>>>`, or of
/// `BoxFuture<'_, T>` and `LocalBoxFuture<'_, T>`.
pub fn future_output(ty: &Type) -> Option<&Type> {
    let bounds = match peel(ty) {
        Type::ImplTrait(opaque) => &opaque.bounds,
        Type::TraitObject(object) => &object.bounds,
        Type::Path(ty) => {
            let inner = last_type_argument(&ty.path)?;
            return match &*last_segment(&ty.path) {
                "Pin" | "Box" => future_output(inner),
                "BoxFuture" | "LocalBoxFuture" => Some(inner),
                _ => None,
            };
        }
        _ => return None,
    };
    bounds.iter().find_map(|bound| {
        let TypeParamBound::Trait(bound) = bound else { return None };
        generic_arguments(&bound.path).find_map(|argument| match argument {
            GenericArgument::AssocType(output) if output.ident == "Output" => {
                Some(&output.ty).filter(|_| last_segment(&bound.path).ends_with("Future"))
            }
            _ => None,
        })
    })
}

/// Returns the `async` block that `expression` is, looking through what boxes or decorates a future
/// without changing its output.
pub fn async_block(expression: &mut Expr) -> Option<&mut ExprAsync> {
    const ADAPTERS: [&str; 5] = ["boxed", "boxed_local", "fuse", "instrument", "in_current_span"];
    match expression {
        Expr::Async(future) => Some(future),
        Expr::Cast(cast) => async_block(&mut cast.expr),
        Expr::Group(group) => async_block(&mut group.expr),
        Expr::Paren(paren) => async_block(&mut paren.expr),
        Expr::MethodCall(call) => async_block(&mut call.receiver)
            .filter(|_| ADAPTERS.iter().any(|name| call.method == name)),
        _ => async_block(pinned_value(expression)?),
    }
}

/// Returns the `value` of `Box::pin(value)`.
pub fn pinned_value(expression: &mut Expr) -> Option<&mut Expr> {
    let Expr::Call(call) = expression else { return None };
    let Expr::Path(callee) = &*call.func else { return None };
    let names = callee.path.segments.iter().rev().map(|segment| &segment.ident);
    let is_pin = names.take(2).eq(["pin", "Box"]) && call.args.len() == 1;
    call.args.first_mut().filter(|_| is_pin)
}
