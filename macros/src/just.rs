//! `just!` and `try_!`.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Result;

use crate::arguments::{
    is_plain, local, refuse_late_kind, span_at, split_first, split_kind, string_literal,
};
use crate::site_tokens::site;
use crate::source_text::site_text;

pub fn expand_just(krate: &TokenStream, input: TokenStream) -> Result<TokenStream> {
    expand(krate, input, OnFailure::Return)
}

pub fn expand_try(krate: &TokenStream, input: TokenStream) -> Result<TokenStream> {
    expand(krate, input, OnFailure::Evaluate)
}

enum OnFailure {
    /// Return from the function.
    Return,
    /// Evaluate to an `Err`.
    Evaluate,
}

/// Expands to a `match`.
fn expand(krate: &TokenStream, input: TokenStream, on_failure: OnFailure) -> Result<TokenStream> {
    let (expression, rest) = split_first(input, "expected an expression that can fail")?;
    let (kind, message) = split_kind(rest)?;
    let private = quote!(#krate::__private_0_1_2);
    let value = local("value", Span::mixed_site());
    let failure = local("failure", span_at(&expression));
    let site = site(krate, None, Some(&site_text(&expression)));
    let mut error = quote!(#private::fail(#failure, #site));
    let is_bare = message.is_empty() && kind.is_none();
    if !message.is_empty() {
        let (format, arguments) = split_first(message.clone(), "expected a message")?;
        refuse_late_kind(&arguments)?;
        error = match string_literal(format) {
            Some(literal) if arguments.is_empty() && is_plain(&literal) => {
                quote!(#private::fail_with_literal(#failure, #site, #literal))
            }
            _ => {
                let has_arguments = !arguments.is_empty();
                let message = quote!(#private::format_args!(#message));
                quote!(#private::fail_with_format(#failure, #site, #message, #has_arguments))
            }
        };
    }
    if let Some(kind) = kind {
        error = quote!(#private::with_kind(#kind, #error));
    }
    let (ok_arm, err_arm) = match on_failure {
        OnFailure::Return if is_bare => {
            (quote!(#value), quote!(return { #private::return_error_at(#failure, #site) }))
        }
        OnFailure::Return => (quote!(#value), quote!(return { #private::return_error(#error) })),
        OnFailure::Evaluate => {
            (quote!(#private::Ok(#value)), quote!(#private::Err::<_, #krate::Error>(#error)))
        }
    };
    Ok(quote! {
        match #private::split(#expression) {
            #private::Ok(#value) => #ok_arm,
            #private::Err(#failure) => #err_arm,
        }
    })
}
