//! The `static` that describes a call site.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};

/// Returns an expression of type `&'static Site`, located `at` a token of the user's, or else at
/// the call of the macro.
pub fn site(krate: &TokenStream, at: Option<Span>, code: Option<&str>) -> TokenStream {
    let position = match at {
        // These macros report the outermost expansion that their own tokens come from.
        Some(at) => quote_spanned!(at=> ::core::file!(), ::core::line!(), ::core::column!()),
        None => quote!(::core::file!(), ::core::line!(), ::core::column!()),
    };
    let code = code.unwrap_or_default();
    // The path of a type names the function that it is declared in.
    quote!({
        enum Here {}
        static SITE: #krate::__private::Site =
            #krate::__private::Site::new(#position, #code, #krate::__private::type_name::<Here>);
        &SITE
    })
}
