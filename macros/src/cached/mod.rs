//! `#[thread_local_cached]` and `#[shared_cached]`.

mod captures;
mod emit;
mod function;
mod key;
mod options;
mod query;
mod types;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Error, ItemFn, Result};

use self::function::Function;
use self::options::Options;

/// Who sees a stored result.
#[derive(Clone, Copy)]
pub enum Scope {
    ThreadLocal,
    Shared,
}

pub fn expand(scope: Scope, options: TokenStream, item: TokenStream) -> TokenStream {
    cache_item(scope, options, item.clone()).unwrap_or_else(|error| {
        let error = error.into_compile_error();
        quote!(#error #item)
    })
}

fn cache_item(scope: Scope, options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let options: Options = syn::parse2(options)?;
    let item: ItemFn = syn::parse2(item).map_err(|_| {
        Error::new(Span::call_site(), "this attribute goes on a function or method with a body")
    })?;
    let function = Function::check(item, &options)?;
    Ok(emit::cached(scope, &options, function))
}
