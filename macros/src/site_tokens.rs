//! The `static` that describes call sites.

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{quote, quote_spanned};

/// The name of a traced function's `static`. Items have no hygiene, so it is one that no user would choose.
pub const FUNCTION_TABLE: &str = "__ERRFRAME_SITES";

/// The sites of one function body, or the one site of a macro call.
pub struct SiteTable {
    name: Ident,
    /// A token in the sites' file.
    in_file: Option<Span>,
    rows: Vec<TokenStream>,
    code: String,
}

impl SiteTable {
    pub fn named(name: &str) -> Self {
        let name = Ident::new(name, Span::call_site());
        Self { name, in_file: None, rows: Vec::new(), code: String::new() }
    }

    pub fn name(&self) -> &Ident {
        &self.name
    }

    /// Adds a site `at` a token, and returns its index. `code` is one line, or empty.
    pub fn add(&mut self, at: Span, code: &str) -> usize {
        if self.in_file.replace(at).is_some() {
            self.code.push('\n');
        }
        let start = Literal::usize_unsuffixed(self.code.len());
        self.code.push_str(code);
        // These macros report the outermost expansion that their own tokens come from.
        let position = quote_spanned!(at=> __errframe_line!(), __errframe_column!());
        self.rows.push(quote!([#position, #start]));
        self.rows.len() - 1
    }

    /// Returns the `static`, unless there is no site.
    pub fn declaration(&self, krate: &TokenStream) -> Option<TokenStream> {
        let file = quote_spanned!(self.in_file?=> __errframe_file!());
        let Self { name: table, rows, code, .. } = self;
        let len = rows.len();
        // The path of a type names the function that it is declared in. The macros are imported,
        // since `::core` with the span of a user's token would not resolve in edition 2015.
        Some(quote! {
            enum __ErrframeHere {}
            static #table: #krate::__private_0_1_2::SiteTable<#len> = {
                use ::core::{column as __errframe_column, file as __errframe_file, line as __errframe_line};
                #krate::__private_0_1_2::SiteTable::new(
                    #file, #code, #krate::__private_0_1_2::type_name::<__ErrframeHere>, [#(#rows),*]
                )
            };
        })
    }
}

/// Returns an expression for a `Site` with a table of its own, located `at` a token of the user's, or
/// else at the call of the macro.
pub fn site(krate: &TokenStream, at: Option<Span>, code: Option<&str>) -> TokenStream {
    let mut table = SiteTable::named("SITE");
    table.add(at.unwrap_or_else(Span::call_site), code.unwrap_or_default());
    let declaration = table.declaration(krate);
    quote!({ #declaration SITE.site(0) })
}
