//! Runs a body as a closure or an `async` block, which is the only way to see what a macro in it returns.

use errframe_syntax::tokens::has_word;
use errframe_syntax::types::{is_primitive, peel};
use proc_macro2::{Ident, Span};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Block, Expr, FnArg, Item, Pat, Stmt, Token, Type};

use super::rewrite::Extent;
use super::scope::{Scope, call_name, returns_name};
use crate::arguments::local;

pub fn catch_returns(scope: &Scope<'_>, block: &mut Block) {
    let (call, returns) = (call_name(), returns_name());
    let moved = if scope.owns_arguments { moved_arguments(scope, block) } else { Vec::new() };
    let rebound = if scope.owns_arguments { rebound_arguments(scope) } else { Vec::new() };
    // The `else` never runs. It gives an `async` block its type before the body needs it, and makes the
    // closure take those arguments whole. It takes the `&mut` to the call too, which is `Send`.
    let start = quote! {
        let () = () else { #(let errframe_moved = #moved;)* return #returns.value() };
        let #call = #call;
        #(let mut #rebound = *&mut #rebound;)*
    };
    block.stmts.insert(0, Stmt::Item(Item::Verbatim(start)));

    // Coverage counts the lines of a closure only if it has the user's span.
    let (braces, output) = (block.brace_token.span.join(), scope.output.written());
    // A field may borrow an argument.
    let mode = scope.fields.is_none().then_some(Token![move](braces));
    let run = if scope.output.is_async {
        quote_spanned!(braces=> async #mode #block.await)
    } else {
        quote_spanned!(braces=> errframe_run_body(#mode || -> #output #block))
    };
    let (result, end) = (local("result", Span::mixed_site()), block.brace_token.span.close());
    let complete = Extent(end, end).method_call(&returns, "complete", quote!(#result, &#call));
    let run = quote_spanned!(braces=> { let #call = &mut #call; #run });
    let whole = quote!(let #result = #run; #complete);
    block.stmts = vec![Stmt::Expr(Expr::Verbatim(whole), None)];
}

/// Returns the arguments such as `mut word: &str`. An `async fn` may point one at a local, and an `async`
/// block may do so only with a variable of its own.
fn rebound_arguments(scope: &Scope<'_>) -> Vec<Ident> {
    let names = scope.signature.inputs.iter().filter_map(|argument| {
        let FnArg::Typed(typed) = argument else { return None };
        let (Pat::Ident(binding), Type::Reference(reference)) = (&*typed.pat, peel(&typed.ty))
        else {
            return None;
        };
        let is_repointable = binding.mutability.is_some() && reference.mutability.is_none();
        (is_repointable && typed.attrs.is_empty()).then(|| binding.ident.clone())
    });
    names.filter(|_| scope.output.is_async).collect()
}

/// Returns the arguments that the closure must take, last first, which is how it then drops them.
///
/// It takes any that the body moves, and drops those when it ends. So that they are not dropped before
/// later ones, it takes those too.
fn moved_arguments(scope: &Scope<'_>, body: &Block) -> Vec<Ident> {
    let mut moved = Vec::new();
    for argument in scope.signature.inputs.iter().rev() {
        let FnArg::Typed(typed) = argument else { break };
        if is_primitive(&typed.ty) || matches!(peel(&typed.ty), Type::Reference(_)) {
            continue;
        }
        let Pat::Ident(binding) = &*typed.pat else { break };
        let is_field =
            scope.fields.as_ref().is_some_and(|it| it.mention(&binding.ident.to_string()));
        if is_field
            || !typed.attrs.is_empty()
            || binding.by_ref.is_some()
            || binding.subpat.is_some()
        {
            break;
        }
        moved.push(binding.ident.clone());
    }
    // Taking an argument would hide that it is unused.
    let body = body.to_token_stream();
    while !has_word(body.clone(), "self")
        && moved.pop_if(|first| !has_word(body.clone(), &first.to_string())).is_some()
    {}
    moved
}
