//! `ensure!`.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{BinOp, Error, Expr, ExprBinary, ExprLit, ExprUnary, Lit, Result, UnOp};

use crate::arguments::{local, span_at, split_first, split_kind};
use crate::format_err::{Cause, Failure};
use crate::site_tokens::site;
use crate::source_text::site_text;

pub fn expand(krate: &TokenStream, input: TokenStream) -> Result<TokenStream> {
    let (condition, rest) = split_first(input, "expected a condition")?;
    let (kind, message) = split_kind(rest)?;
    let code = site_text(&condition);
    // What `syn` cannot read may still be right, as `async` is for a name in edition 2015.
    let parsed = syn::parse2(condition.clone()).unwrap_or(Expr::Verbatim(condition.clone()));
    // As an argument, a condition in parentheses would raise `unused_parens`.
    let condition = match &parsed {
        Expr::Paren(paren) if paren.attrs.is_empty() => paren.expr.to_token_stream(),
        _ => condition,
    };
    let comparison = comparison(parsed, false)?;
    let site = site(krate, None, Some(&code));
    let private = quote!(#krate::__private_0_1_2);
    let unless = |condition: TokenStream, cause: Cause, kind: Option<TokenStream>| {
        let bail = Failure { cause, kind }.into_return(krate);
        quote!(if !#private::holds(#condition) { #bail; })
    };

    if !message.is_empty() {
        let kind = kind.unwrap_or_else(|| quote!(#krate::ErrorKind::CheckFailed));
        return Ok(unless(condition, Cause::parse(krate, message, site)?, Some(kind)));
    }
    let message = |code: &str| {
        let text = format!("Condition failed: `{code}`");
        quote!(#private::source_text(#text, "Condition failed"))
    };
    let text = message(&code);
    let Some((ExprBinary { left, op, right, .. }, is_enclosed)) = comparison else {
        let error = quote!(#private::check_failed(const { #text }, #site));
        return Ok(unless(condition, Cause::Message(error), kind));
    };
    let text_before_operands = message(&with_literal_operands(code, &left, &right));
    let comparison = quote!(&const { (#text, #text_before_operands, #is_enclosed) });
    let (left, right) = (quote!(#left), quote!(#right));
    let (a, b) = (local("left", span_at(&left)), local("right", span_at(&right)));
    let star = syn::Token![*](Span::mixed_site().located_at(a.span()));
    let check = unless(
        quote!(#star #a #op #star #b),
        Cause::Message(quote! {
            #private::comparison_failed(#comparison, #private::Operands::new(#a, #b).shown(), #site)
        }),
        kind,
    );
    Ok(quote!(match (&(#left), &(#right)) { (#a, #b) => #check }))
}

/// Returns the comparison that `condition` is, if its operands are to be shown, and whether it stands
/// in parentheses or in a macro's fragment.
fn comparison(condition: Expr, is_enclosed: bool) -> Result<Option<(ExprBinary, bool)>> {
    use BinOp::{Eq, Ge, Gt, Le, Lt, Ne};
    match condition {
        Expr::Group(group) => comparison(*group.expr, true),
        Expr::Paren(paren) => comparison(*paren.expr, true),
        Expr::Binary(binary)
            if matches!(binary.op, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_)) =>
        {
            // Showing an operand borrows it, which a field of a packed struct forbids. As in anyhow,
            // parentheses around the condition, or a macro's fragment, are the way to say so.
            let may_be_packed = is_enclosed && (is_field(&binary.left) || is_field(&binary.right));
            Ok((!may_be_packed).then_some((binary, is_enclosed)))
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

/// Returns whether `operand` is a field, or an element of one.
fn is_field(operand: &Expr) -> bool {
    match operand {
        Expr::Field(_) => true,
        Expr::Group(group) => is_field(&group.expr),
        Expr::Paren(paren) => is_field(&paren.expr),
        Expr::Index(index) => is_field(&index.expr),
        _ => false,
    }
}

/// Puts each operand that is a string literal back into `code`, which has `"…"` for it.
fn with_literal_operands(mut code: String, left: &Expr, right: &Expr) -> String {
    const HIDDEN: &str = "\"…\"";
    if let Some((literal, at)) = string_literal(right).zip(code.rfind(HIDDEN)) {
        code.replace_range(at..at + HIDDEN.len(), &literal);
    }
    match string_literal(left) {
        Some(literal) => code.replacen(HIDDEN, &literal, 1),
        None => code,
    }
}

/// Returns the text of `operand` if it is a string literal on one line, perhaps behind `&` or `*`.
fn string_literal(operand: &Expr) -> Option<String> {
    match operand {
        Expr::Lit(ExprLit { lit: Lit::Str(literal), .. }) => {
            Some(literal.token().to_string()).filter(|text| !text.contains('\n'))
        }
        Expr::Group(group) => string_literal(&group.expr),
        Expr::Reference(reference) => string_literal(&reference.expr),
        Expr::Unary(ExprUnary { op: UnOp::Deref(_), expr, .. }) => string_literal(expr),
        _ => None,
    }
}
