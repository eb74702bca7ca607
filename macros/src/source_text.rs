//! Source text, as the user wrote it before `#[traced]` put calls into the arguments of our macros.

use errframe_syntax::source_text;
use errframe_syntax::tokens::{has_word, is_punct};
use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};

use crate::site_tokens::FUNCTION_TABLE;

/// Returns `tokens` on one line.
pub fn one_line(tokens: &TokenStream) -> String {
    source_text::one_line(&as_written(tokens.clone()), locate)
}

/// Returns `tokens` on one line, with no string literal's contents.
pub fn site_text(tokens: &TokenStream) -> String {
    source_text::site_text(&as_written(tokens.clone()), locate)
}

pub fn locate(span: Span) -> [(usize, usize); 2] {
    [span.unwrap(), span.unwrap().end()].map(|at| (at.line(), at.column()))
}

fn as_written(tokens: TokenStream) -> TokenStream {
    if !has_word(tokens.clone(), FUNCTION_TABLE) {
        return tokens;
    }
    let tokens: Vec<_> = tokens.into_iter().collect();
    let (mut written, mut rest) = (TokenStream::new(), &tokens[..]);
    while let [first, others @ ..] = rest {
        rest = others;
        if let Some((inner, len)) = wrapped(first, others) {
            written.extend(as_written(inner.into_iter().collect()));
            rest = &others[len..];
        } else if let TokenTree::Group(group) = first {
            let mut restored = Group::new(group.delimiter(), as_written(group.stream()));
            restored.set_span(group.span());
            written.extend([TokenTree::Group(restored)]);
        } else {
            written.extend([first.clone()]);
        }
    }
    written
}

/// If `first` starts a call that `#[traced]` put in, returns the user's expression in it, and how many of
/// the `rest` belong to the call.
fn wrapped(first: &TokenTree, rest: &[TokenTree]) -> Option<(Vec<TokenTree>, usize)> {
    use TokenTree::{Group, Ident};
    match (first, rest) {
        (Ident(name), [Group(arguments), ..]) if name == "ErrframeQuestion" => {
            let operand = without_arguments(arguments, 0, 2);
            // A block was put in parentheses, which start where it does.
            let inner = match &operand[..] {
                [Group(outer)] if outer.delimiter() == Delimiter::Parenthesis => {
                    let inner: Vec<_> = outer.stream().into_iter().collect();
                    (locate(inner.first()?.span()) == locate(outer.span())).then_some(inner)
                }
                _ => None,
            };
            Some((inner.unwrap_or(operand), 4))
        }
        (Ident(name), [Group(arguments), ..]) if name == "errframe_pass_unconverted" => {
            Some((without_arguments(arguments, 0, 3), 1))
        }
        (Ident(name), [_, _, _, Group(arguments), ..]) if name == "ErrframeCall" => {
            Some((without_arguments(arguments, 1, 1), 4))
        }
        (Group(returns), [_, Ident(method), Group(arguments), ..])
            if method == "leave" && has_word(returns.stream(), "errframe_function_returns") =>
        {
            // The value is the tail of a block with one statement.
            let Group(block) = without_arguments(arguments, 0, 3).pop()? else { return None };
            let tail = block.stream().into_iter().skip_while(|token| !is_punct(token, ';')).skip(1);
            Some((tail.collect(), 3))
        }
        _ => None,
    }
}

/// Returns the tokens between the `leading` and the `trailing` arguments, which have no bare comma.
fn without_arguments(arguments: &Group, leading: usize, trailing: usize) -> Vec<TokenTree> {
    let tokens: Vec<_> = arguments.stream().into_iter().collect();
    let rest = tokens.splitn(leading + 1, |token| is_punct(token, ',')).last().unwrap_or_default();
    rest.rsplitn(trailing + 1, |token| is_punct(token, ',')).last().unwrap_or_default().to_vec()
}
