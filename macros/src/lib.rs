//! The procedural macros of errframe, which documents them. Depend on
//! that crate: the expansions call into it.

mod arguments;
mod attributes;
#[cfg(feature = "cache")]
mod cached;
mod clippy;
mod ensure;
mod format_err;
mod just;
mod precedence;
mod site_tokens;
mod source_text;
mod traced;

use proc_macro::TokenStream;

#[doc(hidden)]
#[proc_macro]
pub fn just(input: TokenStream) -> TokenStream {
    arguments::expand(input, just::expand_just)
}

#[doc(hidden)]
#[proc_macro]
pub fn try_(input: TokenStream) -> TokenStream {
    arguments::expand(input, just::expand_try)
}

#[doc(hidden)]
#[proc_macro]
pub fn format_err(input: TokenStream) -> TokenStream {
    arguments::expand(input, format_err::expand_format_err)
}

#[doc(hidden)]
#[proc_macro]
pub fn bail(input: TokenStream) -> TokenStream {
    arguments::expand(input, format_err::expand_bail)
}

#[doc(hidden)]
#[proc_macro]
pub fn ensure(input: TokenStream) -> TokenStream {
    arguments::expand(input, ensure::expand)
}

// The attributes are documented where errframe re-exports them, so that their examples can run.

#[expect(missing_docs)]
#[proc_macro_attribute]
pub fn traced(options: TokenStream, item: TokenStream) -> TokenStream {
    traced::expand(precedence::parenthesize(options), precedence::parenthesize(item)).into()
}

#[cfg(feature = "cache")]
#[expect(missing_docs)]
#[proc_macro_attribute]
pub fn thread_local_cached(options: TokenStream, item: TokenStream) -> TokenStream {
    cached::expand(
        cached::Scope::ThreadLocal,
        precedence::parenthesize(options),
        precedence::parenthesize(item),
    )
    .into()
}

#[cfg(feature = "cache")]
#[expect(missing_docs)]
#[proc_macro_attribute]
pub fn shared_cached(options: TokenStream, item: TokenStream) -> TokenStream {
    cached::expand(
        cached::Scope::Shared,
        precedence::parenthesize(options),
        precedence::parenthesize(item),
    )
    .into()
}
