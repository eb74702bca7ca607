//! Writes the query for one argument, and the type that its key is stored as.

use errframe_syntax::types::peel;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Index, Type};

use super::types::{borrowing_cow, borrows, is_static, wrapped};

/// The longest tuple that is `Hash`.
pub const MAX_PARTS: usize = 12;

/// Where an argument's type has borrows, each of which is stored as what it borrows.
pub enum Form {
    /// A type with no borrow, which is stored as it is.
    Plain(Type),
    /// A reference to a type with no borrow, which is stored in its owned form.
    Reference(Type),
    /// The same, behind a `Cow`.
    Cow(Type),
    /// A reference or a `Cow` of a type that has more borrows.
    Behind(Box<Form>),
    Option(Box<Form>),
    /// A slice, an array or a `Vec`, which is stored as a `Vec`.
    Sequence(Box<Form>),
    Tuple(Vec<Form>),
}

impl Form {
    /// Returns `None` if the type has a borrow that cannot be reached.
    pub fn of(ty: &Type) -> Option<Form> {
        let ty = peel(ty);
        let referent = match ty {
            Type::Reference(reference) if reference.mutability.is_some() => return None,
            Type::Reference(reference) if !is_static(reference.lifetime.as_ref()) => {
                Some(&*reference.elem)
            }
            _ => borrowing_cow(ty),
        };
        if let Some(referent) = referent {
            return Some(match Form::of(referent)? {
                Form::Plain(inner) if matches!(ty, Type::Reference(_)) => Form::Reference(inner),
                Form::Plain(inner) => Form::Cow(inner),
                form => Form::Behind(Box::new(form)),
            });
        }
        let nested = Form::of_container(ty).filter(|form| !form.is_plain());
        nested.or_else(|| (!borrows(ty)).then(|| Form::Plain(ty.clone())))
    }

    fn of_container(ty: &Type) -> Option<Form> {
        let boxed = |inner: &Type| Form::of(inner).map(Box::new);
        match ty {
            Type::Tuple(tuple) if tuple.elems.len() <= MAX_PARTS => {
                tuple.elems.iter().map(Form::of).collect::<Option<_>>().map(Form::Tuple)
            }
            Type::Slice(slice) => boxed(&slice.elem).map(Form::Sequence),
            Type::Array(array) => boxed(&array.elem).map(Form::Sequence),
            _ => match wrapped(ty, "Option") {
                Some(inner) => boxed(inner).map(Form::Option),
                None => boxed(wrapped(ty, "Vec")?).map(Form::Sequence),
            },
        }
    }

    fn is_plain(&self) -> bool {
        match self {
            Form::Plain(_) => true,
            Form::Reference(_) | Form::Cow(_) | Form::Behind(_) => false,
            Form::Option(inner) | Form::Sequence(inner) => inner.is_plain(),
            Form::Tuple(fields) => fields.iter().all(Form::is_plain),
        }
    }

    /// An expression for the library's `Query` of the value at `place`. A type that cannot be part
    /// of a key is reported `at` the argument.
    pub fn query(&self, library: &TokenStream, place: TokenStream, at: Span) -> TokenStream {
        let item = Ident::new("__errframe_item", Span::mixed_site().located_at(at));
        let for_item = |form: &Form| {
            let query = form.query(library, quote!((*#item)), at);
            quote!(|#item| #query)
        };
        match self {
            Form::Plain(_) => {
                let argument = quote_spanned!(at=> &#place);
                quote!(#library::part(#argument))
            }
            Form::Reference(_) => quote!(#library::part(#place)),
            Form::Cow(_) => quote!(#library::part(&*#place)),
            Form::Behind(inner) => inner.query(library, quote!((*#place)), at),
            Form::Option(inner) => {
                let query = for_item(inner);
                quote!(::core::option::Option::as_ref(&#place).map(#query))
            }
            Form::Sequence(inner) => {
                let query = for_item(inner);
                quote!(#library::Each::new(&#place[..], #query))
            }
            Form::Tuple(fields) => {
                let queries = fields.iter().enumerate().map(|(index, field)| {
                    let index = Index::from(index);
                    field.query(library, quote!(#place.#index), at)
                });
                quote!((#(#queries,)*))
            }
        }
    }

    /// The `Key` of that query.
    pub fn stored_type(&self, library: &TokenStream) -> TokenStream {
        match self {
            Form::Plain(ty) => quote!(#ty),
            Form::Reference(ty) | Form::Cow(ty) => quote!(#library::OwnedForm<#ty>),
            Form::Behind(inner) => inner.stored_type(library),
            Form::Option(inner) => {
                let inner = inner.stored_type(library);
                quote!(::core::option::Option<#inner>)
            }
            Form::Sequence(inner) => {
                let inner = inner.stored_type(library);
                quote!(#library::Vec<#inner>)
            }
            Form::Tuple(fields) => {
                let fields = fields.iter().map(|field| field.stored_type(library));
                quote!((#(#fields,)*))
            }
        }
    }
}
