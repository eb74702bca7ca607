//! `just!` and `try_!`.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Result;

use crate::arguments::{
    is_plain, local, refuse_late_kind, span_at, split_first, split_kind, string_literal,
};
use crate::site_tokens::site;
use crate::source_text::one_line;

pub fn expand_just(krate: &TokenStream, input: TokenStream) -> Result<TokenStream> {
    expand(krate, input, |value, error| (value, quote!(return #krate::__private::give_up(#error))))
}

pub fn expand_try(krate: &TokenStream, input: TokenStream) -> Result<TokenStream> {
    expand(krate, input, |value, error| {
        let private = quote!(#krate::__private);
        (quote!(#private::Ok(#value)), quote!(#private::Err::<_, #krate::Error>(#error)))
    })
}

/// Expands to a `match`. Given the value and the error, `arms` says what becomes of each.
fn expand(
    krate: &TokenStream,
    input: TokenStream,
    arms: impl FnOnce(TokenStream, TokenStream) -> (TokenStream, TokenStream),
) -> Result<TokenStream> {
    let (expression, rest) = split_first(input, "expected an expression that can fail")?;
    let (kind, message) = split_kind(rest)?;
    let private = quote!(#krate::__private);
    let value = local("value", Span::mixed_site());
    let failure = local("failure", span_at(&expression));
    let site = site(krate, None, Some(&one_line(&expression)));
    let mut error = quote!(#private::fail_in_line(#failure, #site));
    if !message.is_empty() {
        let (format, arguments) = split_first(message.clone(), "expected a message")?;
        refuse_late_kind(&arguments)?;
        error = match string_literal(format) {
            Some(literal) if arguments.is_empty() && is_plain(&literal) => {
                quote!(#private::fail_with_literal(#failure, #site, #literal))
            }
            _ => quote! {
                #private::fail_with_format(#failure, #site, #private::format_args!(#message))
            },
        };
    }
    if let Some(kind) = kind {
        error = quote!(#private::with_kind(#kind, #error));
    }
    let (on_success, on_failure) = arms(quote!(#value), error);
    Ok(quote! {
        match #private::split(#expression) {
            #private::Ok(#value) => #on_success,
            #private::Err(#failure) => #on_failure,
        }
    })
}
