//! `ensure!`.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{BinOp, Error, Expr, ExprBinary, Result};

use crate::arguments::{local, span_at, split_first};
use crate::format_err::{new_error, split_kind, with_kind};
use crate::site_tokens::site;
use crate::source_text::one_line;

pub fn expand(krate: &TokenStream, input: TokenStream) -> Result<TokenStream> {
    let (condition, rest) = split_first(input, "expected a condition")?;
    let (kind, message) = split_kind(rest)?;
    let comparison = comparison(syn::parse2(condition.clone())?)?;
    let code = one_line(&condition);
    let site = site(krate, None, Some(&code));
    let private = quote!(#krate::__private);
    let unless = |condition: TokenStream, error: TokenStream| {
        let error = kind.as_ref().map_or(error.clone(), |kind| with_kind(krate, &error, kind));
        quote!(if !#private::holds(#condition) { return #private::Err(#error); })
    };

    if !message.is_empty() {
        let error = new_error(krate, message, &site)?;
        let error = with_kind(krate, &error, &quote!(#krate::ErrorKind::CheckFailed));
        return Ok(unless(condition, error));
    }
    let text = format!("Condition failed: `{code}`");
    let text = quote!(const { #private::source_text(#text, "Condition failed") });
    let Some(ExprBinary { left, op, right, .. }) = comparison else {
        return Ok(unless(condition, quote!(#private::check_failed(#text, #site))));
    };
    let (left, right) = (quote!(#left), quote!(#right));
    let (a, b) = (local("left", span_at(&left)), local("right", span_at(&right)));
    let star = syn::Token![*](Span::mixed_site().located_at(a.span()));
    let check = unless(
        quote!(#star #a #op #star #b),
        quote!(#private::comparison_failed(#text, #private::Operands::new(#a, #b).shown(), #site)),
    );
    Ok(quote!(match (&(#left), &(#right)) { (#a, #b) => #check }))
}

/// Returns the comparison that `condition` is, if it is one.
fn comparison(condition: Expr) -> Result<Option<ExprBinary>> {
    use BinOp::{Eq, Ge, Gt, Le, Lt, Ne};
    match condition {
        Expr::Group(group) => comparison(*group.expr),
        Expr::Paren(paren) => comparison(*paren.expr),
        Expr::Binary(binary)
            if matches!(binary.op, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_)) =>
        {
            Ok(Some(binary))
        }
        Expr::Let(binding) => {
            Err(Error::new(binding.let_token.span, "`ensure!` cannot bind; use `matches!(…)`"))
        }
        Expr::Assign(assignment) => {
            Err(Error::new(assignment.eq_token.span, "this assigns; to compare, write `==`"))
        }
        _ => Ok(None),
    }
}
