//! Small questions about tokens and paths.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Expr, Path};

/// Returns the span of the first token.
pub fn first_span(tokens: impl ToTokens) -> Span {
    tokens.into_token_stream().into_iter().next().map_or_else(Span::call_site, |first| first.span())
}

/// Tells whether `token` is the punctuation mark `character`.
pub fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

/// Tells whether `test` holds for a token at any depth.
pub fn has_token(tokens: TokenStream, test: &impl Fn(&TokenTree) -> bool) -> bool {
    tokens.into_iter().any(|token| match &token {
        TokenTree::Group(group) => has_token(group.stream(), test),
        _ => test(&token),
    })
}

/// Tells whether `word` is among the names and keywords in `tokens`.
pub fn has_word(tokens: TokenStream, word: &str) -> bool {
    has_token(tokens, &|token| matches!(token, TokenTree::Ident(found) if found == word))
}

/// Returns the last name in a path.
pub fn last_segment(path: &Path) -> String {
    path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
}

/// Returns the last name in the path of the function that `expression` calls with one argument, and that
/// argument.
pub fn unary_call(expression: &Expr) -> Option<(String, &Expr)> {
    let Expr::Call(call) = expression else { return None };
    let Expr::Path(callee) = &*call.func else { return None };
    let argument = call.args.first().filter(|_| call.args.len() == 1)?;
    Some((last_segment(&callee.path), argument))
}

/// Splits the leading attributes from a statement or an expression.
pub fn split_attributes(tokens: TokenStream) -> (Vec<Attribute>, TokenStream) {
    let split = |input: ParseStream<'_>| Ok((Attribute::parse_outer(input)?, input.parse()?));
    split.parse2(tokens.clone()).unwrap_or((Vec::new(), tokens))
}
