//! Keeping the precedence of a `macro_rules!` fragment.
//!
//! With `$n` bound to `1 + 2`, `$n * 2` is 6, because the fragment sits in an invisible group. The
//! compiler ignores such a group once it has been through a procedural macro, and would compute 5.

use proc_macro2::{Delimiter, Group, Spacing, Span, TokenStream, TokenTree};
use quote::quote_spanned;
use syn::{Block, Expr, Type};

/// Puts real parentheses around each fragment that its neighbours could tear apart, and takes the
/// invisible group off one that is a statement.
pub fn parenthesize(tokens: impl Into<TokenStream>) -> TokenStream {
    let tokens = tokens.into();
    regroup(tokens.clone()).unwrap_or(tokens)
}

/// Returns `None` if nothing changes, since a rebuilt group has less exact spans.
fn regroup(tokens: TokenStream) -> Option<TokenStream> {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let mut changed = false;
    let regrouped = tokens.iter().enumerate().map(|(index, token)| {
        let replacement = match token {
            TokenTree::Group(group) => {
                replace(group, tokens[..index].last(), tokens.get(index + 1))
            }
            _ => None,
        };
        changed |= replacement.is_some();
        replacement.unwrap_or_else(|| token.clone().into())
    });
    let regrouped = regrouped.collect();
    changed.then_some(regrouped)
}

/// Returns the tokens to put in the place of `group`, if it has to change.
fn replace(
    group: &Group,
    before: Option<&TokenTree>,
    after: Option<&TokenTree>,
) -> Option<TokenStream> {
    let inner = regroup(group.stream());
    let is_fragment = group.delimiter() == Delimiter::None;
    if is_fragment && ends_statement(group.stream(), after) {
        return Some(unwrapped(inner.unwrap_or_else(|| group.stream()), group.span()));
    }
    let (delimiter, span, inner) = if is_fragment && can_be_torn(group.stream(), before, after) {
        let span = Span::mixed_site().located_at(group.span());
        (Delimiter::Parenthesis, span, inner.unwrap_or_else(|| group.stream()))
    } else {
        (group.delimiter(), group.span(), inner?)
    };
    let mut rebuilt = Group::new(delimiter, inner);
    rebuilt.set_span(span);
    Some(TokenTree::from(rebuilt).into())
}

/// A block, an `if` or a loop needs no `;` or `,` after it, but in a group `syn` would ask for one.
fn ends_statement(fragment: TokenStream, after: Option<&TokenTree>) -> bool {
    let may_start_next = after.is_some_and(|token| match token {
        TokenTree::Punct(punct) => !matches!(punct.as_char(), ',' | ';' | '.' | '?'),
        _ => true,
    });
    may_start_next
        && matches!(
            syn::parse2(fragment),
            Ok(Expr::Block(_)
                | Expr::Const(_)
                | Expr::ForLoop(_)
                | Expr::If(_)
                | Expr::Loop(_)
                | Expr::Match(_)
                | Expr::Unsafe(_)
                | Expr::While(_))
        )
}

/// The compiler calls the braces of `{ x }` unused, unless it can see that a macro put them there.
fn unwrapped(statement: TokenStream, in_macro: Span) -> TokenStream {
    match syn::parse2::<Block>(statement.clone()) {
        Ok(block) if block.stmts.len() == 1 => {
            let only = &block.stmts[0];
            quote_spanned!(in_macro=> { #only })
        }
        _ => statement,
    }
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
    let is_operand = is_postfix || before.is_some_and(binds) || after.is_some_and(binds);
    // In `if $condition { … }`, the braces of a struct literal would be taken for the block.
    let hides_block =
        after.is_some_and(is_braces) && fragment.clone().into_iter().any(|it| is_braces(&it));
    if !(is_operand || hides_block) {
        return false;
    }
    // A type or a pattern may read as one of these too, and takes parentheses just as well.
    match syn::parse2(fragment.clone()) {
        Ok(Expr::Macro(_)) => false,
        Ok(_) if hides_block => true,
        Ok(Expr::Unary(_) | Expr::Reference(_) | Expr::RawAddr(_)) => is_postfix,
        Ok(Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_) | Expr::Closure(_)) => true,
        Ok(_) => false,
        // `&dyn Debug + Send` is refused.
        Err(_) => matches!(syn::parse2(fragment), Ok(Type::TraitObject(it)) if it.bounds.len() > 1),
    }
}

/// Returns whether `token` is a pair of braces, or a fragment that starts with one.
fn is_braces(token: &TokenTree) -> bool {
    let TokenTree::Group(group) = token else { return false };
    match group.delimiter() {
        Delimiter::None => group.stream().into_iter().next().as_ref().is_some_and(is_braces),
        delimiter => delimiter == Delimiter::Brace,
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
