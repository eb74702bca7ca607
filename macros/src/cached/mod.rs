//! The cache attributes.

use proc_macro2::TokenStream;

pub enum Scope {
    ThreadLocal,
    Shared,
}

pub fn expand(_: Scope, _: TokenStream, item: TokenStream) -> TokenStream {
    quote::quote!(::core::compile_error!("caching is not supported yet"); #item)
}
