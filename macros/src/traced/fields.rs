//! The option `fields(…)`.

use errframe_syntax::tokens::has_word;
use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Error, Expr, Result, Token, token};

use crate::arguments::{local, span_at};

const FORM: &str = "write this option as `fields(id, name = expression, …)`";

#[derive(Clone)]
pub struct Fields {
    pub span: Span,
    /// Each name, and the expression for its value.
    fields: Vec<(String, TokenStream)>,
}

impl Fields {
    /// Reads what follows the word `fields`, which stands at `span`.
    pub fn parse(span: Span, input: ParseStream<'_>) -> Result<Self> {
        if !input.peek(token::Paren) {
            return Err(Error::new(span, FORM));
        }
        let list;
        syn::parenthesized!(list in input);
        let fields = list.parse_terminated(parse_field, Token![,])?;
        Ok(Self { span, fields: fields.into_iter().collect() })
    }

    pub fn none() -> Self {
        Self { span: Span::call_site(), fields: Vec::new() }
    }

    /// Tells whether the expression of some field has this word.
    pub fn mention(&self, word: &str) -> bool {
        self.fields.iter().any(|(_, value)| has_word(value.clone(), word))
    }

    /// Returns these fields for a body in which `self` goes by another name.
    pub fn with_self_as(&self, new_self: &TokenTree) -> Self {
        let fields = self.fields.iter().map(|(name, it)| (name.clone(), rename_self(it, new_self)));
        Self { span: self.span, fields: fields.collect() }
    }

    /// Returns a `let` for each field, and the arguments of the library's `Call::new`.
    pub fn evaluate(&self, private: &TokenStream) -> (TokenStream, TokenStream) {
        let values = self.fields.iter().map(|(_, value)| value);
        let name = |(index, value)| local(&format!("field_{index}"), span_at(value));
        let locals: Vec<_> = values.clone().enumerate().map(name).collect();
        let error = local("error", Span::mixed_site());
        let mut additions = quote!(#error);
        // The last one added is the first one read.
        for ((name, _), local) in self.fields.iter().zip(&locals).rev() {
            additions = quote!(#private::field(#additions, #name, #local));
        }
        let tuple = quote!((#(#locals,)*));
        (quote!(#(let #locals = #values;)*), quote!(#tuple, |#error, #tuple| #additions))
    }

    /// Returns statements that use what the fields use and `body` may not, so that no lint calls it unused.
    pub fn uses(&self, body: &TokenStream) -> TokenStream {
        let unseen = self.fields.iter().filter(|(_, it)| !has_word(body.clone(), &it.to_string()));
        let name = local("field", Span::mixed_site());
        unseen.map(|(_, value)| quote_spanned!(name.span()=> let #name = #value;)).collect()
    }
}

fn parse_field(input: ParseStream<'_>) -> Result<(String, TokenStream)> {
    let name = Ident::parse_any(input).map_err(|error| Error::new(error.span(), FORM))?;
    let value = if input.parse::<Option<Token![=]>>()?.is_some() {
        input.parse::<Expr>()?.into_token_stream()
    } else if input.is_empty() || input.peek(Token![,]) {
        name.to_token_stream()
    } else {
        return Err(Error::new(name.span(), FORM));
    };
    Ok((name.unraw().to_string(), value))
}

fn rename_self(tokens: &TokenStream, new_self: &TokenTree) -> TokenStream {
    let rename = |token| match token {
        TokenTree::Ident(word) if word == "self" => new_self.clone(),
        TokenTree::Group(group) => {
            Group::new(group.delimiter(), rename_self(&group.stream(), new_self)).into()
        }
        other => other,
    };
    tokens.clone().into_iter().map(rename).collect()
}
