//! `format_err!` and `bail!`.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Result;

use crate::arguments::{
    is_plain, local, refuse_late_kind, span_at, split_first, split_kind, string_literal,
};
use crate::site_tokens::site;

/// What a new failure is made from.
pub enum Cause {
    /// An expression for an `Error` that holds a message.
    Message(TokenStream),
    /// A value of the user's, and the site to give it.
    Value(TokenStream, TokenStream),
}

/// A new failure, as the arguments of a macro describe it.
pub struct Failure {
    pub cause: Cause,
    pub kind: Option<TokenStream>,
}

pub fn expand_format_err(krate: &TokenStream, input: TokenStream) -> Result<TokenStream> {
    let Failure { cause, kind } = Failure::parse(krate, input)?;
    let private = quote!(#krate::__private_0_1_2);
    let error = match cause {
        Cause::Message(error) => error,
        Cause::Value(value, site) => {
            let name = local("value", span_at(&value));
            without_temporaries(&quote!(match (#value,) {
                (#name,) => #private::from_value(#private::Maker::of(&#name).chosen(), #name, #site),
            }))
        }
    };
    let error = with_kind(krate, error, kind);
    Ok(quote!(#private::must_use(#error)))
}

pub fn expand_bail(krate: &TokenStream, input: TokenStream) -> Result<TokenStream> {
    Ok(Failure::parse(krate, input)?.into_return(krate))
}

impl Failure {
    fn parse(krate: &TokenStream, input: TokenStream) -> Result<Self> {
        let site = site(krate, None, None);
        Ok(match split_kind(input)? {
            (Some(kind), message) if message.is_empty() => {
                let error = quote!(#krate::__private_0_1_2::from_kind(#kind, #site));
                Self { cause: Cause::Message(error), kind: None }
            }
            (kind, message) => Self { cause: Cause::parse(krate, message, site)?, kind },
        })
    }

    /// Returns a `return` of the failure, converted to the function's error type.
    pub fn into_return(self, krate: &TokenStream) -> TokenStream {
        let private = quote!(#krate::__private_0_1_2);
        let returns = local("returns", Span::mixed_site());
        let result = match self.cause {
            Cause::Message(error) => {
                let error = with_kind(krate, error, self.kind);
                quote!(#returns.bail(#error))
            }
            Cause::Value(value, site) => {
                let span = span_at(&value);
                let (name, kind_name) = (local("value", span), local("kind", span));
                let kind = match self.kind {
                    Some(kind) => quote!(#private::Some::<#krate::ErrorKind>(#kind)),
                    None => quote!(#private::None),
                };
                let maker = quote!(#private::Maker::of(&#name).chosen());
                let bail = quote_spanned!(span=> bail(#maker, #name, #site, #kind_name));
                quote!(match (#kind, #value) { (#kind_name, #name) => #returns.given(&#name).#bail })
            }
        };
        // The first `return` never runs. It tells the compiler which type `Returns` stands for.
        quote!(return {
            let #returns = #private::Returns::TYPE;
            if false {
                return #returns.value();
            }
            #result
        })
    }
}

impl Cause {
    /// Reads a format string with its arguments, or a value.
    pub fn parse(krate: &TokenStream, message: TokenStream, site: TokenStream) -> Result<Self> {
        let (first, arguments) = split_first(message.clone(), "expected a message or an error")?;
        refuse_late_kind(&arguments)?;
        let has_arguments = !arguments.is_empty();
        Ok(match string_literal(first.clone()) {
            None if !has_arguments => Self::Value(first, site),
            Some(literal) if !has_arguments && is_plain(&literal) => {
                Self::Message(quote!(#krate::__private_0_1_2::from_literal(#literal, #site)))
            }
            _ => Self::Message(without_temporaries(&quote!(#krate::__private_0_1_2::from_format(
                #krate::__private_0_1_2::format_args!(#message), #has_arguments, #site
            )))),
        })
    }
}

fn with_kind(krate: &TokenStream, error: TokenStream, kind: Option<TokenStream>) -> TokenStream {
    let Some(kind) = kind else { return error };
    let name = local("kind", Span::mixed_site());
    // The kind is written first and so is evaluated first: it may borrow what the message moves.
    quote!({
        let #name: #krate::ErrorKind = #kind;
        #krate::Error::with_kind(#error, #name)
    })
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
