//! `format_err!` and `bail!`.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Error, Result};

use crate::arguments::{
    is_plain, is_punct, local, span_at, split_first, string_literal, strip_kind_label,
};
use crate::site_tokens::site;

pub fn expand_format_err(krate: &TokenStream, input: TokenStream) -> Result<TokenStream> {
    let error = error_expression(krate, input)?;
    Ok(quote!(#krate::__private::must_use(#error)))
}

fn error_expression(krate: &TokenStream, input: TokenStream) -> Result<TokenStream> {
    let (kind, message) = split_kind(input)?;
    let site = site(krate, None, None);
    match kind {
        Some(kind) if message.is_empty() => Ok(quote!(#krate::__private::from_kind(#kind, #site))),
        Some(kind) => Ok(with_kind(krate, &new_error(krate, message, &site)?, &kind)),
        None => new_error(krate, message, &site),
    }
}

pub fn expand_bail(krate: &TokenStream, input: TokenStream) -> Result<TokenStream> {
    let error = error_expression(krate, input)?;
    Ok(quote!(return #krate::__private::Err(#error)))
}

/// Splits off a leading `kind: expr`.
pub fn split_kind(input: TokenStream) -> Result<(Option<TokenStream>, TokenStream)> {
    let Some(rest) = strip_kind_label(&input) else {
        return Ok((None, input));
    };
    let (kind, message) = split_first(rest, "expected an `ErrorKind` after `kind:`")?;
    Ok((Some(kind), message))
}

pub fn with_kind(krate: &TokenStream, error: &TokenStream, kind: &TokenStream) -> TokenStream {
    let name = local("kind", Span::mixed_site());
    // The kind is written first and so is evaluated first: it may borrow what the message moves.
    quote!({
        let #name: #krate::ErrorKind = #kind;
        #krate::Error::with_kind(#error, #name)
    })
}

/// Returns an expression that makes an error from a format string or from a value.
pub fn new_error(
    krate: &TokenStream,
    message: TokenStream,
    site: &TokenStream,
) -> Result<TokenStream> {
    let (first, arguments) = split_first(message.clone(), "expected a message or an error")?;
    refuse_late_kind(&arguments)?;
    let has_arguments = !arguments.is_empty();
    let literal = string_literal(first.clone());
    if !has_arguments && literal.is_none() {
        let span = span_at(&first);
        let value = local("value", span);
        let make = quote_spanned!(span=> make(#value, #site));
        return Ok(without_temporaries(&quote!(match (#first,) {
            (#value,) => #krate::__private::Maker::of(&#value).#make,
        })));
    }
    if let Some(literal) = literal.filter(|literal| !has_arguments && is_plain(literal)) {
        return Ok(quote!(#krate::__private::from_literal(#literal, #site)));
    }
    Ok(without_temporaries(&quote!(#krate::__private::from_format(
        #krate::__private::format_args!(#message), #has_arguments, #site
    ))))
}

/// Ends the life of the temporaries in `error`. They may hold a lock, or not be `Send`, and would
/// otherwise last as long as the user's statement, across any `.await` in it.
fn without_temporaries(error: &TokenStream) -> TokenStream {
    let name = local("error", Span::mixed_site());
    quote!({
        let #name = #error;
        #name
    })
}

fn refuse_late_kind(arguments: &TokenStream) -> Result<()> {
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
