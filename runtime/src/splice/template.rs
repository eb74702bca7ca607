//! Fills in a template from the user's tokens. Any token of the template is inserted, except for these:
//!
//! | in the template | gives |
//! |---|---|
//! | `$3` | the user's next three tokens |
//! | `$[template]` | the user's next token, a group, edited by that template |
//! | `$(template)` | parentheses that stand where the user's next token does, so that an expression which begins with them keeps its panic location |
//! | `${tokens}` | those tokens, read in the user's edition |
//!
//! The tokens of a group that its template leaves over come after it.

use std::iter::Peekable;

use proc_macro::{Delimiter, Group, Span, TokenStream, TokenTree, token_stream};

type Tokens = Peekable<token_stream::IntoIter>;

pub fn edit_group(template: TokenStream, token: TokenTree) -> TokenTree {
    let TokenTree::Group(original) = token else { panic!("an edit does not fit the source") };
    group(original.delimiter(), edit(template, original.stream()), original.span())
}

pub fn edit(template: TokenStream, original: TokenStream) -> Vec<TokenTree> {
    let mut rest = original.into_iter().peekable();
    let mut tokens = fill(template, &mut rest);
    tokens.extend(rest);
    tokens
}

fn fill(template: TokenStream, user: &mut Tokens) -> Vec<TokenTree> {
    let mut filled = Vec::new();
    let mut template = template.into_iter();
    while let Some(mut token) = template.next() {
        match &token {
            TokenTree::Punct(mark) if mark.as_char() == '$' => {
                fill_hole(template.next().expect("a `$` has an operand"), user, &mut filled);
            }
            TokenTree::Group(inner) => {
                filled.push(group(
                    inner.delimiter(),
                    fill(inner.stream(), user),
                    Span::call_site(),
                ));
            }
            _ => {
                token.set_span(Span::call_site());
                filled.push(token);
            }
        }
    }
    filled
}

fn fill_hole(hole: TokenTree, user: &mut Tokens, filled: &mut Vec<TokenTree>) {
    let TokenTree::Group(inner) = hole else {
        return filled.extend(user.take(hole.to_string().parse().expect("a count of tokens")));
    };
    match inner.delimiter() {
        Delimiter::Bracket => {
            filled.push(edit_group(inner.stream(), user.next().expect("a group to edit")));
        }
        Delimiter::Parenthesis => {
            let span = user.peek().expect("an expression to wrap").span();
            filled.push(group(Delimiter::Parenthesis, fill(inner.stream(), user), span));
        }
        _ => filled.extend(inner.stream()),
    }
}

fn group(delimiter: Delimiter, tokens: Vec<TokenTree>, span: Span) -> TokenTree {
    let mut group = Group::new(delimiter, tokens.into_iter().collect());
    group.set_span(span);
    group.into()
}
