//! Writes the cached function, and its handle.
//!
//! The body stays inside the user's function, as a closure, so that it keeps `self`, the generic
//! parameters, and the function's name in its frames.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Block, Expr, Path, Stmt, Type};

use super::Scope;
use super::function::Function;
use super::key::{MAX_PARTS, Part};
use super::options::Options;
use super::types::inferred;
use crate::site_tokens::site;
use crate::type_syntax::{may_be_maybe, peel};

pub fn cached(scope: Scope, options: &Options, mut function: Function) -> TokenStream {
    let krate = options.krate.as_ref().map_or_else(|| quote!(::errframe), Path::to_token_stream);
    let library = quote!(#krate::__private::cache);
    let module = match scope {
        Scope::ThreadLocal => quote!(#library::local),
        Scope::Shared => quote!(#library::shared),
    };
    let body = function.body().clone();
    let output = inferred(&function.output);
    let emitter = Emitter { scope, options, function: &function, krate, library, module, output };

    let handle = options.handle.as_ref().map(|name| emitter.handle(name));
    let call = emitter.call(&body);
    function.body().stmts = vec![Stmt::Expr(Expr::Verbatim(call), None)];
    let item = function.item;
    quote!(#item #handle)
}

struct Emitter<'a> {
    scope: Scope,
    options: &'a Options,
    function: &'a Function,
    krate: TokenStream,
    library: TokenStream,
    /// The library's module for this scope.
    module: TokenStream,
    /// The stored type, as the body can write it.
    output: Type,
}

impl Emitter<'_> {
    /// The statements that take the place of the body.
    fn call(&self, body: &Block) -> TokenStream {
        let Self { module, output, .. } = self;
        let cache = match &self.options.handle {
            Some(name) => {
                let owner = self.owner(name);
                quote!(#owner())
            }
            None => self.cache(),
        };
        // A result that cannot be cached is blamed on whatever brings its type into `get`.
        let typed = Ident::new(
            "__errframe_cache",
            Span::mixed_site().located_at(start_of(&self.function.output)),
        );
        let (query, on_cycle) = (self.query(), self.on_cycle());
        let unpack = self.function.parts.iter().map(|part| &part.unpack);
        // `#[traced]` finds the body by this label.
        let body = quote!(#(#unpack)* '__errframe_body: #body);

        let run = if self.function.is_async {
            // An async block cannot declare its type, but takes it from its first `return`.
            quote_spanned! {Span::mixed_site()=>
                run_async(#on_cycle, move || async move {
                    if let ::core::option::Option::Some(__errframe_value) =
                        ::core::option::Option::None::<#output>
                    {
                        return __errframe_value;
                    }
                    #body
                })
                .await
            }
        } else {
            quote_spanned!(Span::mixed_site()=> run(#on_cycle, move || -> #output { #body }))
        };
        quote_spanned! {Span::mixed_site()=>
            let #typed = #cache;
            let __errframe_miss = match #module::get(#typed, #query) {
                ::core::result::Result::Ok(__errframe_value) => return __errframe_value,
                ::core::result::Result::Err(__errframe_miss) => __errframe_miss,
            };
            __errframe_miss.#run
        }
    }

    /// An expression for the library's `Cache`.
    fn cache(&self) -> TokenStream {
        let Self { library, module, output, .. } = self;
        let slot = match self.scope {
            Scope::ThreadLocal => quote! {
                #library::thread_local!(static SLOT: #module::Slot = const { #module::Slot::empty() });
            },
            Scope::Shared => quote!(static SLOT: #module::Slot = #module::Slot::empty();),
        };
        let counts_hits = self.options.handle.is_some();
        let expiry = self.expiry();
        let policy = |at| Ident::new("__errframe_policy", Span::mixed_site().located_at(at));
        // A statement for each, so that an error in one points at that option alone.
        let options = self.options.policy.iter().map(|(name, value)| {
            let policy = policy(name.span());
            let name = Ident::new(&name.to_string(), policy.span());
            quote_spanned!(policy.span()=> let #policy = #policy.#name(#value);)
        });
        let policy = policy(Span::call_site());
        quote! {
            #module::Cache::new({ #slot &SLOT }, || (), #counts_hits, || {
                let #policy = #library::Policy::<#output, #expiry>::standard();
                #(#options)*
                #policy
            })
        }
    }

    fn expiry(&self) -> TokenStream {
        let library = &self.library;
        if self.options.has_time_limit() {
            quote!(#library::Deadline)
        } else {
            quote!(#library::Forever)
        }
    }

    /// An expression for the library's `Query`.
    fn query(&self) -> TokenStream {
        let library = &self.library;
        if let Some((ty, key)) = &self.options.key {
            return quote_spanned! {Span::mixed_site()=>
                #library::part::<#ty, _>(&{ let __errframe_key: #ty = #key; __errframe_key })
            };
        }
        one_or_tuple(self.function.parts.iter().map(|Part { name, borrowed, .. }| {
            let and = (!borrowed).then(|| quote_spanned!(name.span()=> &));
            quote!(#library::part(#and #name))
        }))
    }

    /// An expression for the library's `OnCycle`.
    fn on_cycle(&self) -> TokenStream {
        let Self { library, output, .. } = self;
        if !may_be_maybe(output) {
            return quote!(|| ::core::option::Option::None);
        }
        let name = &self.function.item.sig.ident;
        let message = format!("`{}` needs its own result", name.unraw());
        let site = site(&self.krate, Some(name.span()), None);
        quote!(|| #library::Returns::<#output>::TYPE.cycle(#message, #site))
    }

    /// Names the function that owns a cache with a handle. An attribute cannot tell that it is in
    /// an `impl`; there the compiler will not find this name, and so gives it as advice.
    fn owner(&self, handle: &Ident) -> Ident {
        let function = &self.function.item.sig.ident;
        let span = Span::mixed_site().located_at(handle.span());
        format_ident!("__{}_must_be_a_free_function_to_have_a_handle", function, span = span)
    }

    /// The function that the `handle` option defines, and the one that owns the cache.
    fn handle(&self, name: &Ident) -> TokenStream {
        let Self { library, module, output, .. } = self;
        let (key, fields) = match &self.options.key {
            Some((ty, _)) => match peel(ty) {
                Type::Tuple(tuple) => (quote!(#ty), tuple.elems.len()),
                _ => (quote!(#ty), 1),
            },
            None => {
                let stored = self.function.parts.iter().map(|Part { ty, borrowed, .. }| {
                    if *borrowed { quote!(#library::Owned<#ty>) } else { quote!(#ty) }
                });
                (one_or_tuple(stored), self.function.parts.len())
            }
        };
        let shape = if (2..=MAX_PARTS).contains(&fields) { quote!(Parts) } else { quote!(Whole) };
        let (cache, expiry) = (self.cache(), self.expiry());
        let visibility = &self.function.item.vis;
        let docs = format!(
            "Returns the handle to the cache of `{}`, which has `clear`, `len`, `is_empty`, \
             `invalidate` and `stats`.",
            self.function.item.sig.ident.unraw(),
        );
        let owner = self.owner(name);
        let ty =
            quote!(#module::Cache<#key, #output, #expiry, impl ::core::marker::Sized + 'static>);
        quote! {
            #[inline]
            fn #owner() -> #ty {
                #cache
            }

            #[doc = #docs]
            #[must_use]
            #[allow(dead_code)]
            #visibility fn #name() -> #library::Handle<#ty, #library::#shape> {
                #library::Handle::__new(#owner())
            }
        }
    }
}

fn one_or_tuple(items: impl ExactSizeIterator<Item = TokenStream>) -> TokenStream {
    if items.len() == 1 { quote!(#(#items)*) } else { quote!((#(#items),*)) }
}

fn start_of(ty: &Type) -> Span {
    ty.to_token_stream().into_iter().next().map_or_else(Span::call_site, |first| first.span())
}
