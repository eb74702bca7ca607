//! Reading the arguments of the function-like macros.

use errframe_syntax::tokens::{has_word, is_punct};
use proc_macro2::{Delimiter, Group, Ident, Literal, Spacing, Span, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Error, Expr, Result};

use crate::precedence;
use crate::source_text::locate;

/// Runs `expander` on the path that the shim puts first, in parentheses, and the user's arguments.
pub fn expand(
    input: proc_macro::TokenStream,
    expander: fn(&TokenStream, TokenStream) -> Result<TokenStream>,
) -> proc_macro::TokenStream {
    let mut input = precedence::parenthesize(input).into_iter();
    let expansion = match input.next() {
        Some(TokenTree::Group(krate)) => match &input.collect::<Vec<_>>()[..] {
            // `#[traced(fields(…))]` gives a function that what is returned must go through, and its
            // second argument.
            [at, TokenTree::Group(function), TokenTree::Group(argument), arguments @ ..]
                if is_punct(at, '@') =>
            {
                let (function, argument) = (function.stream(), argument.stream());
                expander(&krate.stream(), arguments.iter().cloned().collect()).map(|tokens| {
                    map_returned(tokens, &|value| quote!(#function(#value, #argument)))
                })
            }
            arguments => expander(&krate.stream(), arguments.iter().cloned().collect()),
        },
        _ => Err(Error::new(Span::call_site(), "use this macro through `errframe`")),
    };
    expansion.unwrap_or_else(Error::into_compile_error).into()
}

/// Applies `map` to the block in each `return { … }` that the macro wrote itself.
fn map_returned(tokens: TokenStream, map: &dyn Fn(TokenTree) -> TokenStream) -> TokenStream {
    let mut is_returned = false;
    let mapped = tokens.into_iter().map(|token| {
        let is_return = matches!(&token, TokenTree::Ident(word)
            if word == "return" && locate(word.span()) == locate(Span::call_site()));
        match token {
            _ if std::mem::replace(&mut is_returned, is_return) => map(token),
            TokenTree::Group(group) if has_word(group.stream(), "return") => {
                let mut mapped = Group::new(group.delimiter(), map_returned(group.stream(), map));
                mapped.set_span(group.span());
                TokenTree::Group(mapped).into()
            }
            _ => token.into(),
        }
    });
    mapped.collect()
}

/// Splits off the first argument, and gives what follows its comma. `if_absent` is the complaint
/// where there is no argument.
pub fn split_first(input: TokenStream, if_absent: &str) -> Result<(TokenStream, TokenStream)> {
    let tokens: Vec<TokenTree> = input.into_iter().collect();
    let mut len = tokens.iter().position(|token| is_punct(token, ',')).unwrap_or(tokens.len());
    if len == 0 {
        let span = tokens.first().map_or_else(Span::call_site, TokenTree::span);
        return Err(Error::new(span, if_absent));
    }
    // Only generic arguments and a closure's parameters hold a bare comma. Other expressions are
    // left to the compiler, which is quicker and knows the newest syntax.
    let may_hold_comma = |token| is_punct(token, '<') || is_punct(token, '|');
    if len < tokens.len() && tokens[..len].iter().any(may_hold_comma) {
        len = tokens.len() - tokens_after_expression.parse2(tokens.iter().cloned().collect())?;
    }
    let mut tokens = tokens.into_iter();
    Ok((tokens.by_ref().take(len).collect(), tokens.skip(1).collect()))
}

fn tokens_after_expression(input: ParseStream<'_>) -> Result<usize> {
    input.parse::<Expr>()?;
    if !input.is_empty() && !input.peek(syn::Token![,]) {
        return Err(input.error("expected `,` after the expression"));
    }
    Ok(input.parse::<TokenStream>()?.into_iter().count())
}

/// Splits off a leading `kind: expr`.
pub fn split_kind(input: TokenStream) -> Result<(Option<TokenStream>, TokenStream)> {
    let Some(rest) = strip_kind_label(&input) else {
        return Ok((None, input));
    };
    let (kind, message) = split_first(rest, "expected an `ErrorKind` after `kind:`")?;
    Ok((Some(kind), message))
}

/// Refuses a `kind: …` among the arguments of a message.
pub fn refuse_late_kind(arguments: &TokenStream) -> Result<()> {
    let mut rest = arguments.clone().into_iter();
    loop {
        let tokens: TokenStream = rest.clone().collect();
        if strip_kind_label(&tokens).is_some() {
            return Err(Error::new(span_at(&tokens), "put `kind: …` before the message"));
        }
        if !rest.any(|token| is_punct(&token, ',')) {
            return Ok(());
        }
    }
}

/// Returns what follows `kind:`, if `tokens` begin with that and not with a path such as `kind::X`.
fn strip_kind_label(tokens: &TokenStream) -> Option<TokenStream> {
    let mut tokens = tokens.clone().into_iter().peekable();
    let (TokenTree::Ident(label), TokenTree::Punct(colon)) = (tokens.next()?, tokens.next()?)
    else {
        return None;
    };
    let is_path =
        colon.spacing() == Spacing::Joint && tokens.peek().is_some_and(|next| is_punct(next, ':'));
    (label == "kind" && colon.as_char() == ':' && !is_path).then(|| tokens.collect())
}

/// Returns the string literal that `tokens` are, looking through the invisible groups that a
/// `macro_rules!` puts around a fragment.
pub fn string_literal(tokens: TokenStream) -> Option<Literal> {
    let mut tokens = tokens.into_iter();
    match (tokens.next()?, tokens.next()) {
        (TokenTree::Group(group), None) if group.delimiter() == Delimiter::None => {
            string_literal(group.stream())
        }
        (TokenTree::Literal(literal), None) => {
            literal.to_string().starts_with(['"', 'r']).then_some(literal)
        }
        _ => None,
    }
}

/// Returns whether a format string is its own text. An escape could spell a brace.
pub fn is_plain(literal: &Literal) -> bool {
    !literal.to_string().contains(['{', '}', '\\'])
}

/// Returns a span that is hygienic and raises no lint, but whose errors point at `tokens`.
pub fn span_at(tokens: &TokenStream) -> Span {
    let first = tokens.clone().into_iter().next();
    first.map_or_else(Span::mixed_site, |token| Span::mixed_site().located_at(token.span()))
}

/// Names a local that the user's code cannot see. A user's constant of the same name would still
/// turn the binding into a pattern, hence the prefix.
pub fn local(name: &str, span: Span) -> Ident {
    Ident::new(&format!("errframe_{name}"), span)
}
