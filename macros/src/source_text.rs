//! Source text, as the user wrote it before `#[traced]` added to it.

use proc_macro::{Delimiter, Group, TokenStream, TokenTree};

use crate::site_tokens::FUNCTION_TABLE;

/// Names a constant that keeps the tokens of a `return` or a `break` as they were written, at the start
/// of a block that has the rewritten one.
pub const WRITTEN_JUMP: &str = "__ERRFRAME_WRITTEN";

/// Returns `tokens` on one line.
pub fn one_line(tokens: &proc_macro2::TokenStream) -> String {
    errframe_syntax::source_text::one_line(&as_written(tokens.clone().into()).into(), locate)
}

/// Returns `tokens` on one line, with no string literal's contents.
pub fn site_text(tokens: &proc_macro2::TokenStream) -> String {
    errframe_syntax::source_text::site_text(&as_written(tokens.clone().into()).into(), locate)
}

pub fn locate(span: proc_macro2::Span) -> [(usize, usize); 2] {
    [span.unwrap(), span.unwrap().end()].map(|at| (at.line(), at.column()))
}

fn as_written(tokens: TokenStream) -> TokenStream {
    let restore =
        |token: TokenTree| match (traced_operand(&token).or_else(|| traced_jump(&token)), token) {
            (Some(written), _) => as_written(written),
            (None, TokenTree::Group(group)) => {
                let mut restored = Group::new(group.delimiter(), as_written(group.stream()));
                restored.set_span(group.span());
                TokenTree::Group(restored).into()
            }
            (None, token) => token.into(),
        };
    tokens.into_iter().map(restore).collect()
}

/// `#[traced(all)]` rewrites `operand?` in a macro's arguments to `(function(operand, site))?`. Given
/// those outer parentheses, returns the operand that the user wrote.
fn traced_operand(token: &TokenTree) -> Option<TokenStream> {
    let call = contents(token, Delimiter::Parenthesis)?;
    let [.., TokenTree::Ident(function), arguments] = &call[..] else { return None };
    if !matches!(&*function.to_string(), "pass_all" | "pass_unconverted") {
        return None;
    }
    let mut operand = contents(arguments, Delimiter::Parenthesis)?;
    let comma =
        operand.iter().rposition(|token| matches!(token, TokenTree::Punct(it) if *it == ','))?;
    let site: TokenStream = operand.drain(comma..).collect();
    if !site.to_string().contains(FUNCTION_TABLE) {
        return None;
    }
    // The call stands where the operand began. If that is earlier, the operand lost its parentheses.
    let start = |token: &TokenTree| (token.span().line(), token.span().column());
    let had_parentheses = start(token) < start(operand.first()?);
    let operand = operand.into_iter().collect();
    if !had_parentheses {
        return Some(operand);
    }
    let mut group = Group::new(Delimiter::Parenthesis, operand);
    group.set_span(token.span());
    Some(TokenTree::Group(group).into())
}

/// Given `{ const WRITTEN_JUMP: … = stringify!(jump); … }`, returns that jump.
fn traced_jump(token: &TokenTree) -> Option<TokenStream> {
    let block = contents(token, Delimiter::Brace)?;
    let [_, TokenTree::Ident(name), rest @ ..] = &block[..] else { return None };
    if name.to_string() != WRITTEN_JUMP {
        return None;
    }
    let jump = rest.iter().find_map(|token| contents(token, Delimiter::Parenthesis))?;
    Some(jump.into_iter().collect())
}

fn contents(token: &TokenTree, delimiter: Delimiter) -> Option<Vec<TokenTree>> {
    match token {
        TokenTree::Group(group) if group.delimiter() == delimiter => {
            Some(group.stream().into_iter().collect())
        }
        _ => None,
    }
}
