//! Keeping the precedence of a `macro_rules!` fragment.
//!
//! With `$n` bound to `1 + 2`, `$n * 2` is 6, because the fragment sits in an invisible group. The
//! compiler ignores such a group once it has been through a procedural macro, and would compute 5.

use proc_macro2::{Delimiter, Group, Spacing, Span, TokenStream, TokenTree};
use syn::Expr;

/// Puts real parentheses around each fragment that its neighbours could tear apart.
pub fn keep(tokens: impl Into<TokenStream>) -> TokenStream {
    let tokens = tokens.into();
    parenthesize(tokens.clone()).unwrap_or(tokens)
}

/// Returns `None` if nothing changes, since a rebuilt group has less exact spans.
fn parenthesize(tokens: TokenStream) -> Option<TokenStream> {
    let mut tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let mut changed = false;
    for index in 0..tokens.len() {
        let TokenTree::Group(group) = &tokens[index] else { continue };
        let inner = parenthesize(group.stream());
        let (delimiter, span) = if group.delimiter() == Delimiter::None
            && can_be_torn(group.stream(), tokens[..index].last(), tokens.get(index + 1))
        {
            (Delimiter::Parenthesis, Span::mixed_site().located_at(group.span()))
        } else if inner.is_some() {
            (group.delimiter(), group.span())
        } else {
            continue;
        };
        let mut rebuilt = Group::new(delimiter, inner.unwrap_or_else(|| group.stream()));
        rebuilt.set_span(span);
        tokens[index] = rebuilt.into();
        changed = true;
    }
    changed.then(|| tokens.into_iter().collect())
}

fn can_be_torn(
    fragment: TokenStream,
    before: Option<&TokenTree>,
    after: Option<&TokenTree>,
) -> bool {
    let is_postfix = after.is_some_and(|token| match token {
        TokenTree::Punct(punct) => {
            punct.as_char() == '?' || (punct.as_char() == '.' && punct.spacing() == Spacing::Alone)
        }
        TokenTree::Group(group) => {
            matches!(group.delimiter(), Delimiter::Parenthesis | Delimiter::Bracket)
        }
        _ => false,
    });
    if !(is_postfix || before.is_some_and(binds) || after.is_some_and(binds)) {
        return false;
    }
    // A type or a pattern may read as one of these too, and takes parentheses just as well.
    match syn::parse2(fragment) {
        Ok(Expr::Unary(_) | Expr::Reference(_) | Expr::RawAddr(_)) => is_postfix,
        Ok(Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_) | Expr::Closure(_)) => true,
        _ => false,
    }
}

/// Returns whether `token` is part of an operator.
fn binds(token: &TokenTree) -> bool {
    match token {
        TokenTree::Punct(punct) => !matches!(punct.as_char(), ',' | ';' | ':'),
        TokenTree::Ident(word) => word == "as" || word == "mut",
        _ => false,
    }
}
