//! Writes the cached function, and its handle.
//!
//! The body stays inside the user's function, as a closure, so that it keeps `self`, the generic
//! parameters, and the function's name in its frames.

use errframe_syntax::tokens::first_span;
use errframe_syntax::types::{can_probe_for_maybe, inferred, peel};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Block, Expr, ItemFn, Path, Stmt, Type};

use super::Scope;
use super::captures::Captures;
use super::function::Function;
use super::key::{Part, name_of};
use super::options::Options;
use super::query::{Form, MAX_PARTS};
use crate::clippy;
use crate::site_tokens::site;

/// `original` is the function as the user wrote it.
pub fn cached(
    scope: Scope,
    options: &Options,
    mut original: ItemFn,
    function: &Function,
) -> TokenStream {
    let krate = options.krate.as_ref().map_or_else(|| quote!(::errframe), Path::to_token_stream);
    let library = quote!(#krate::__private_0_1_2::cache);
    let module = match scope {
        Scope::ThreadLocal => quote!(#library::local),
        Scope::Shared => quote!(#library::shared),
    };
    let output = inferred(&function.output);
    let emitter = Emitter { scope, options, function, krate, library, module, output };
    let handle = options.handle.as_ref().map(|name| emitter.handle(name));

    if clippy::is_compiler() {
        let uses = emitter.uses_of_options().map(|uses| Stmt::Expr(Expr::Verbatim(uses), None));
        function.body_of(&mut original).stmts.splice(..0, uses);
        return quote!(#[allow(clippy::missing_const_for_fn)] #original #handle);
    }
    let mut item = function.item.clone();
    let body = function.body_of(&mut item);
    body.stmts = vec![Stmt::Expr(Expr::Verbatim(emitter.call(body)), None)];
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
        let Function { is_async, is_boxed, captures, .. } = self.function;
        let Captures { capture, rebind, .. } = captures;
        let owner = self.options.handle.as_ref().map(|name| self.owner(name));
        let cache = self.with_options(owner.map_or_else(|| self.cache(), |owner| quote!(#owner())));
        // A result that cannot be cached is blamed on whatever brings its type into `get`.
        let typed = Ident::new(
            "__errframe_cache",
            Span::mixed_site().located_at(first_span(&self.function.output)),
        );
        let query = self.query();
        // Each step gives either the result, or what the next step starts from.
        let step = |expression: TokenStream| {
            quote_spanned! {Span::mixed_site()=>
                let __errframe_next = match #expression {
                    ::core::result::Result::Ok(__errframe_value) => return __errframe_value,
                    ::core::result::Result::Err(__errframe_next) => __errframe_next,
                };
            }
        };
        let lookup = step(quote!(#module::get(#typed, #query)));
        let next = |method| step(quote_spanned!(typed.span()=> __errframe_next.#method));
        let (begin, wait) = match (self.scope, is_async) {
            (Scope::ThreadLocal, false) => (None, None),
            (Scope::ThreadLocal, true) => (Some(next(quote!(begin()))), None),
            (Scope::Shared, false) => (None, Some(next(quote!(wait())))),
            (Scope::Shared, true) => (None, Some(next(quote!(await)))),
        };
        // async-trait has put all this in an `async move` block, which also captures the arguments.
        let outer_capture = is_boxed.then_some(capture);

        // Coverage counts a closure only if its own tokens are the user's.
        let braces = body.brace_token.span.join();
        let mode = (!captures.borrows).then(|| quote_spanned!(braces=> move));
        // `#[traced]` finds the body by this label, so no macro call may stand around it.
        let body = quote_spanned!(braces=> #capture #rebind '__errframe_body: #body);
        let run = if *is_async {
            // An async block cannot declare its type, but takes it from its first `return`.
            let declare_type = quote_spanned! {typed.span()=>
                if let ::core::option::Option::Some(__errframe_value) = ::core::option::Option::None::<#output> {
                    return __errframe_value;
                }
            };
            let future = quote_spanned!(braces=> async #mode { #declare_type #body });
            // A future needs room for one more copy of each argument that it holds while it waits,
            // so they move into the body first.
            //
            // The compiler proves `Send` for variables in the order of their declaration, to a limited
            // depth. Binding the `Pin` again puts it after the body, so it does not add to that depth.
            //
            // The run is declared first, so that a cancelled body is gone before another call takes over.
            quote_spanned! {Span::mixed_site()=>
                let mut __errframe_run;
                let __errframe_future = #future;
                let __errframe_future = ::core::pin::pin!(__errframe_future);
                let __errframe_future = __errframe_future;
                #wait
                __errframe_run = __errframe_next;
                __errframe_run.drive(__errframe_future).await
            }
        } else {
            let closure = quote_spanned!(braces=> #mode || -> #output { #body });
            quote_spanned!(typed.span()=> #wait __errframe_next.call(#closure))
        };
        quote! {
            #outer_capture
            let #typed = #cache;
            #lookup
            #begin
            #run
        }
    }

    /// An expression for the library's `Locator`.
    fn cache(&self) -> TokenStream {
        let Self { library, module, output, .. } = self;
        let slot = match self.scope {
            Scope::ThreadLocal => quote! {
                #library::thread_local!(static SLOT: #module::Slot = const { #library::Slot::empty() });
            },
            Scope::Shared => quote!(static SLOT: #module::Static = #library::Slot::empty();),
        };
        let counts_hits = self.options.handle.is_some();
        quote!(#library::Locator::<_, _, #output, _>::new({ #slot &SLOT }, || (), #counts_hits))
    }

    /// Adds the options, which stay in the cached function so that a `Cycle` names that.
    fn with_options(&self, cache: TokenStream) -> TokenStream {
        let defaults = self.defaults();
        let built = |at| Ident::new("__errframe_options", Span::mixed_site().located_at(at));
        // A statement for each, so that an error in one points at that option alone.
        let options = self.options.builder_calls.iter().map(|(name, value)| {
            let built = built(name.span());
            let name = Ident::new(&name.to_string(), built.span());
            quote_spanned!(built.span()=> let #built = #built.#name(#value);)
        });
        let built = built(Span::call_site());
        quote! {
            #cache.with_options(|| {
                let #built = #defaults;
                #(#options)*
                #built
            })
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
        one_or_tuple(self.function.parts.iter().map(|Part { position, form }| {
            let argument = &self.function.item.sig.inputs[*position];
            let name = name_of(argument).expect("each argument in the key has been given a name");
            form.query(library, name.to_token_stream(), name.span())
        }))
    }

    /// An expression for the default options of this return type.
    fn defaults(&self) -> TokenStream {
        let Self { library, output, .. } = self;
        if matches!(output, Type::Infer(_)) {
            return quote!(#library::Options::standard());
        }
        if !can_probe_for_maybe(output) {
            return quote!(#library::OutputType::<#output, 2>::PROBE.options(|_| ::core::unreachable!()));
        }
        let name = &self.function.item.sig.ident;
        let message = format!("`{}` needs its own result", name.unraw());
        let site = site(&self.krate, Some(name.span()), None);
        let probe = quote!(#library::OutputType::<#output>::PROBE);
        quote!(#probe.options(|_| #probe.cycle(#message, #site)))
    }

    /// A statement that never runs, and keeps what only the options use from looking unused.
    fn uses_of_options(&self) -> Option<TokenStream> {
        let Options { key, builder_calls, .. } = self.options;
        let (module, cache) = (&self.module, self.with_options(self.cache()));
        let key = key.as_ref().map(|_| self.query());
        let is_needed = key.is_some() || !builder_calls.is_empty();
        let query = key.unwrap_or_else(|| quote!(()));
        is_needed.then(|| {
            quote_spanned! {Span::mixed_site()=>
                #[allow(irrefutable_let_patterns, clippy::all, clippy::pedantic, clippy::nursery)]
                let () = () else {
                    match #module::get(#cache, #query) {
                        ::core::result::Result::Ok(__errframe_value) => return __errframe_value,
                        ::core::result::Result::Err(_) => loop {},
                    }
                };
            }
        })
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
                let parts = &self.function.parts;
                let key = one_or_tuple(parts.iter().map(|part| part.form.stored_type(library)));
                match &parts[..] {
                    [Part { form: Form::Tuple(fields), .. }] => (key, fields.len()),
                    _ => (key, parts.len()),
                }
            }
        };
        let is_tuple = (2..=MAX_PARTS).contains(&fields);
        let cache = self.cache();
        let visibility = &self.function.item.vis;
        let docs = format!(
            "Returns the handle to the cache of `{}`, which has `clear`, `len`, `is_empty`, \
             `invalidate` and `stats`.",
            self.function.item.sig.ident.unraw(),
        );
        let owner = self.owner(name);
        let visitor = Ident::new("__errframe_visitor", Span::mixed_site());
        quote! {
            #[inline]
            fn #owner() -> #library::Locator<
                #module::Static, #key, #output, impl ::core::marker::Sized + 'static
            > {
                #cache
            }

            #[doc = #docs]
            #[must_use]
            #[allow(dead_code)]
            #visibility fn #name() -> #library::CacheHandle<#key, #is_tuple> {
                #library::CacheHandle::__new(|#visitor| #module::visit(#owner(), #visitor))
            }
        }
    }
}

fn one_or_tuple(items: impl ExactSizeIterator<Item = TokenStream>) -> TokenStream {
    if items.len() == 1 { quote!(#(#items)*) } else { quote!((#(#items),*)) }
}
