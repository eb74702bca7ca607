//! Parses the attribute's options.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Path, Result, Token};

use super::fields::Fields;

const ADVICE: &str =
    "the options of `#[traced]` are `all`, `fields(…)` and `crate = path`, each given once";

pub struct Options {
    pub all: bool,
    pub fields: Option<Fields>,
    pub krate: TokenStream,
}

impl Parse for Options {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let (mut all, mut fields, mut krate) = (false, None, None);
        while !input.is_empty() {
            let name = Ident::parse_any(input).map_err(|error| Error::new(error.span(), ADVICE))?;
            match name.to_string().as_str() {
                "all" if !all => all = true,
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
        Ok(Self { all: true, fields, krate: krate.unwrap_or_else(|| quote!(::errframe)) })
    }
}
