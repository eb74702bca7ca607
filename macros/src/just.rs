//! `just!` and `try_!`.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Error, Result};

use crate::arguments::{is_plain, local, span_at, split_first, string_literal, strip_kind_label};
use crate::site_tokens::site;
use crate::source_text::one_line;

pub fn expand_just(krate: &TokenStream, input: TokenStream) -> Result<TokenStream> {
    expand(krate, input, |value, error| (value, quote!(return #krate::__private::give_up(#error))))
}

pub fn expand_try(krate: &TokenStream, input: TokenStream) -> Result<TokenStream> {
    expand(krate, input, |value, error| {
        (quote!(#krate::__private::Ok(#value)), quote!(#krate::__private::Err(#error)))
    })
}

/// Expands to a `match`. Given the value and the error, `arms` says what becomes of each.
fn expand(
    krate: &TokenStream,
    input: TokenStream,
    arms: impl FnOnce(TokenStream, TokenStream) -> (TokenStream, TokenStream),
) -> Result<TokenStream> {
    let (expression, message) = split_first(input, "expected an expression that can fail")?;
    let value = local("value", Span::mixed_site());
    let failure = local("failure", span_at(&expression));
    let site = site(krate, None, Some(&one_line(&expression)));
    let error = if message.is_empty() {
        quote!(#krate::__private::fail(#failure, #site))
    } else {
        let (format, arguments) = split_first(message.clone(), "expected a message")?;
        match string_literal(format.clone()) {
            Some(literal) if arguments.is_empty() && is_plain(&literal) => {
                quote!(#krate::__private::fail_with_literal(#failure, #site, #literal))
            }
            None if strip_kind_label(&format).is_some() => {
                let advice = "only a message goes here; to set a kind, use `Error::with_kind`";
                return Err(Error::new_spanned(format, advice));
            }
            _ => quote!(#krate::__private::fail_with_format(
                #failure, #site, #krate::__private::format_args!(#message)
            )),
        }
    };
    let (on_success, on_failure) = arms(quote!(#value), error);
    Ok(quote! {
        match #krate::__private::split(#expression) {
            #krate::__private::Ok(#value) => #on_success,
            #krate::__private::Err(#failure) => #on_failure,
        }
    })
}
