//! Runs a body as a closure or an `async` block, which is the only way to see what a macro in it returns.

use errframe_syntax::tokens::{has_token, has_word, is_punct, last_segment};
use errframe_syntax::types::{generic_arguments, is_primitive, peel};
use proc_macro2::{Ident, Span};
use quote::{ToTokens, quote, quote_spanned};
use syn::{
    Block, Expr, FnArg, GenericArgument, Item, Pat, Signature, Stmt, Token, Type, parse_quote,
};

use super::rewrite::Extent;
use super::scope::{Scope, call_name, returns_name};
use crate::arguments::local;

pub fn catch_returns(scope: &Scope<'_>, block: &mut Block) {
    let (call, returns) = (call_name(), returns_name());
    let moved = if scope.owns_arguments { moved_arguments(scope, block) } else { Vec::new() };
    let rebound = if scope.owns_arguments { rebound_arguments(scope) } else { Vec::new() };
    // The `else` never runs. It gives an `async` block its type before the body needs it, and makes the
    // closure take those arguments whole. It takes the `&mut` to the call too, which is `Send`.
    // An argument that the body does not use is bound anew under its own name, and is reported as unused.
    let body = block.to_token_stream();
    let new_names = moved.iter().map(|name| match has_word(body.clone(), &name.to_string()) {
        true => quote!(errframe_moved),
        false => quote!(#name),
    });
    let start = quote! {
        let () = () else { #(let #new_names = #moved;)* return #returns.value() };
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
        let Pat::Ident(binding) = &*typed.pat else { return None };
        let is_repointable = binding.mutability.is_some() && is_shared_reference(&typed.ty);
        (is_repointable && typed.attrs.is_empty()).then(|| binding.ident.clone())
    });
    names.filter(|_| scope.output.is_async).collect()
}

/// An `Option` of one counts too.
fn is_shared_reference(ty: &Type) -> bool {
    match peel(ty) {
        Type::Reference(reference) => reference.mutability.is_none(),
        Type::Path(ty) if last_segment(&ty.path) == "Option" => generic_arguments(&ty.path)
            .any(|it| matches!(it, GenericArgument::Type(inner) if is_shared_reference(inner))),
        _ => false,
    }
}

/// Names an argument that was written as `_`, so that the closure can take it.
fn wildcard_name(position: usize) -> Ident {
    Ident::new(&format!("_errframe_argument_{position}"), Span::mixed_site())
}

/// Gives each `_` among the arguments the name by which `body` has come to take it.
pub fn name_wildcards(signature: &mut Signature, body: &Block) {
    for (position, argument) in signature.inputs.iter_mut().enumerate() {
        let name = wildcard_name(position);
        if let FnArg::Typed(typed) = argument
            && matches!(*typed.pat, Pat::Wild(_))
            && has_word(body.to_token_stream(), &name.to_string())
        {
            *typed.pat = parse_quote!(#name);
        }
    }
}

/// Returns the variables that own what `pattern` matches, in order, unless some part has none.
fn owners(pattern: &Pat) -> Option<Vec<Ident>> {
    let parts: Vec<&Pat> = match pattern {
        Pat::Ident(it) if it.by_ref.is_none() && it.subpat.is_none() => {
            return Some(vec![it.ident.clone()]);
        }
        Pat::Struct(it) if it.rest.is_none() => it.fields.iter().map(|field| &*field.pat).collect(),
        Pat::Tuple(it) => it.elems.iter().collect(),
        Pat::TupleStruct(it) => it.elems.iter().collect(),
        _ => return None,
    };
    Some(parts.into_iter().map(owners).collect::<Option<Vec<_>>>()?.concat())
}

/// Returns the arguments that the closure must take, last first, which is how it then drops them.
///
/// It takes any that the body moves, and drops those when it ends. So that they are not dropped before
/// later ones, it takes those too.
fn moved_arguments(scope: &Scope<'_>, body: &Block) -> Vec<Ident> {
    let mut moved = Vec::new();
    for (position, argument) in scope.signature.inputs.iter().enumerate().rev() {
        let typed = match argument {
            FnArg::Typed(typed) => typed,
            FnArg::Receiver(receiver) => {
                // Or the closure would take only the fields that it uses, and drop those first.
                let is_borrowed = has_token(receiver.to_token_stream(), &|it| is_punct(it, '&'));
                let is_field = scope.fields.as_ref().is_some_and(|it| it.mention("self"));
                if !is_borrowed && !is_field && has_word(body.to_token_stream(), "self") {
                    moved.push(Ident::new("self", receiver.self_token.span));
                }
                break;
            }
        };
        if is_primitive(&typed.ty) || matches!(peel(&typed.ty), Type::Reference(_)) {
            continue;
        }
        let names = match &*typed.pat {
            Pat::Wild(_) => Some(vec![wildcard_name(position)]),
            pattern => owners(pattern),
        };
        let is_field =
            |name: &Ident| scope.fields.as_ref().is_some_and(|it| it.mention(&name.to_string()));
        match names {
            Some(names) if typed.attrs.is_empty() && !names.iter().any(is_field) => {
                moved.extend(names.into_iter().rev());
            }
            _ => break,
        }
    }
    // Those before the first that the body uses can stay where they are.
    let body = body.to_token_stream();
    while !has_word(body.clone(), "self")
        && moved.pop_if(|first| !has_word(body.clone(), &first.to_string())).is_some()
    {}
    moved
}
