//! Parses the attribute's options.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Path, Result, Token};

use super::fields::Fields;
use crate::clippy;

const ADVICE: &str =
    "the options of `#[traced]` are `fields(…)` and `crate = path`, each given once";

pub struct Options {
    pub fields: Option<Fields>,
    pub krate: TokenStream,
    /// Each body stays as it was written, as far as that compiles.
    pub is_for_clippy: bool,
}

impl Options {
    /// Returns the path of the module that expansions call.
    pub fn private(&self) -> TokenStream {
        let krate = &self.krate;
        quote!(#krate::__private_0_1_2)
    }
}

impl Parse for Options {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let (mut fields, mut krate) = (None, None);
        while !input.is_empty() {
            let name = Ident::parse_any(input).map_err(|error| Error::new(error.span(), ADVICE))?;
            match name.to_string().as_str() {
                // `#[traced(all)]` is another spelling of `#[traced]`.
                "all" => {}
                "fields" if fields.is_none() => fields = Some(Fields::parse(name.span(), input)?),
                "crate" if krate.is_none() => {
                    input.parse::<Token![=]>()?;
                    krate = Some(input.call(Path::parse_mod_style)?.into_token_stream());
                }
                _ => return Err(Error::new(name.span(), ADVICE)),
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(Self {
            fields,
            krate: krate.unwrap_or_else(|| quote!(::errframe)),
            is_for_clippy: clippy::is_compiler(),
        })
    }
}
