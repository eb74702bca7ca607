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
use syn::{Error, Item, ItemFn, Result};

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
    options.check(scope)?;
    let Ok(original) = syn::parse2::<ItemFn>(item.clone()) else {
        let is_other_item = syn::parse2::<Item>(item.clone()).is_ok();
        let advice = "this attribute goes on a function or method with a body";
        // The compiler has already reported a mistake of syntax.
        return if is_other_item { Err(Error::new(Span::call_site(), advice)) } else { Ok(item) };
    };
    let function = Function::check(original.clone(), &options)?;
    Ok(emit::cached(scope, &options, original, &function))
}
