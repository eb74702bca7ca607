//! Takes out what `cargo errframe run` has spliced into an expression before `#[traced]` reads it.
//!
//! Every spliced token stands at one place, but for the parentheses around a whole call.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};

use crate::source_text::Locate;

/// Returns `tokens` as the user wrote them, or `None` if nothing was spliced in.
pub fn without_spliced(tokens: &TokenStream, locate: Locate) -> Option<TokenStream> {
    let place = locate(spliced_name(tokens.clone())?);
    Some(strip(tokens.clone(), &|token| locate(token.span()) == place))
}

fn spliced_name(tokens: TokenStream) -> Option<Span> {
    tokens.into_iter().find_map(|token| match token {
        TokenTree::Group(group) => spliced_name(group.stream()),
        TokenTree::Ident(name) => {
            matches!(&*name.to_string(), "__errframe_call" | "__errframe_runtime")
                .then(|| name.span())
        }
        _ => None,
    })
}

fn strip(tokens: TokenStream, is_spliced: &dyn Fn(&TokenTree) -> bool) -> TokenStream {
    let kept = tokens.into_iter().map(|token| match &token {
        TokenTree::Group(group) => {
            let inner = strip(group.stream(), is_spliced);
            let is_around_call = group.delimiter() == Delimiter::Parenthesis
                && group.stream().into_iter().next().is_some_and(|first| is_spliced(&first));
            if is_spliced(&token) || is_around_call {
                return inner;
            }
            let mut kept = Group::new(group.delimiter(), inner);
            kept.set_span(group.span());
            TokenTree::from(kept).into()
        }
        _ if is_spliced(&token) => TokenStream::new(),
        _ => token.into(),
    });
    kept.collect()
}
