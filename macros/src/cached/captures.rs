//! Moves the arguments into the body's closure or `async` block, so that they are dropped as they
//! would be without the attribute: after the body's own variables, and the last argument first.
//!
//! A closure drops what it captured in the order of first use, so it begins by using each argument,
//! from the last to the first. Binding each anew with `let` would also do, but a future would then
//! have room for every argument once more. That is done only from the first argument that needs it.
//!
//! The `fields(…)` of `#[traced]` are taken outside the cache, and may move or borrow an argument for
//! the whole call. The closure then takes of those arguments only what its body needs.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{FnArg, ItemFn, Pat, PatIdent, PatType, parse_quote};

use super::key::{Part, name_of};
use super::options::Options;
use crate::arguments::first_span;
use crate::attributes::{is_cfg, is_one_of};
use crate::type_syntax::has_word;

#[derive(Default)]
pub struct Captures {
    /// Statements that use the arguments, the last one first.
    pub capture: TokenStream,
    /// `let` statements that bind arguments as the signature did.
    pub rebind: TokenStream,
    /// Whether `fields(…)` names an argument, so that the closure cannot be `move`.
    pub borrows: bool,
    /// Whether a `let` in `rebind` takes an argument apart with a pattern.
    pub has_pattern: bool,
}

impl Captures {
    /// Also rewrites the signature, so that each argument that is captured or in the key has a name.
    pub fn plan(function: &mut ItemFn, parts: &[Part], options: &Options, is_boxed: bool) -> Self {
        let body = function.block.to_token_stream();
        let key = options.key.as_ref().map(|(_, key)| key.to_token_stream());
        let owns_arguments = !is_boxed || has_word(function.sig.to_token_stream(), "async_trait");
        let last_field = last_field(function);
        // It records every argument, which the compiler counts as a use.
        let is_instrumented = function.attrs.iter().any(|it| is_one_of(it, &["instrument"]));
        let mut captures = Captures { borrows: last_field.is_some(), ..Captures::default() };
        for (position, argument) in function.sig.inputs.iter_mut().enumerate() {
            // The `key` expression may have moved it, wholly or in part, so it is left to the body.
            let is_named_by_key =
                |name: &Ident| key.as_ref().is_some_and(|key| mentions(key, name));
            if bindings(argument).iter().any(is_named_by_key) {
                continue;
            }
            // A future that the user boxed may outlive the arguments that it does not use.
            let is_in_key = parts.iter().any(|part| part.position == position);
            if !owns_arguments && !is_in_key {
                continue;
            }
            if Some(position) <= last_field && name_of(argument).is_some() {
                continue;
            }
            let looks_unused =
                !is_instrumented && name_of(argument).is_some_and(|name| !mentions(&body, &name));
            let (attributes, name) = match argument {
                FnArg::Receiver(receiver) => (receiver.attrs.clone(), name_of(argument)),
                FnArg::Typed(typed) => {
                    captures.bind(typed, position, is_in_key, looks_unused);
                    (typed.attrs.clone(), name_of(argument))
                }
            };
            let conditions = attributes.iter().filter(|attribute| is_cfg(attribute));
            let earlier = &captures.capture;
            captures.capture = quote! {
                #(#conditions)*
                #[allow(clippy::used_underscore_binding)]
                let _ = &#name;
                #earlier
            };
        }
        captures
    }

    /// Gives an argument a plain name if it lacks one, and a `let` if it needs one.
    fn bind(
        &mut self,
        argument: &mut PatType,
        position: usize,
        is_in_key: bool,
        looks_unused: bool,
    ) {
        let is_rebinding = self.borrows || !self.rebind.is_empty();
        let (name, needs_let) = match &*argument.pat {
            Pat::Ident(PatIdent { by_ref: None, subpat: None, ident, .. }) => {
                match (ident.to_string().starts_with('_'), is_in_key) {
                    // Clippy would blame the user for the key's use of a name like `_x`.
                    (true, true) => (None, true),
                    // Our use of the argument would hide from the compiler that the body has none.
                    (false, false) if looks_unused => (Some(ident.clone()), true),
                    _ => (Some(ident.clone()), is_rebinding),
                }
            }
            Pat::Wild(_) => (None, is_rebinding),
            _ => {
                self.has_pattern = true;
                (None, true)
            }
        };
        if name.is_some() && !needs_let {
            return;
        }
        let name = name.unwrap_or_else(|| new_name(&argument.pat, position));
        let pattern = std::mem::replace(&mut *argument.pat, parse_quote!(#name));
        if !needs_let {
            return;
        }
        // Lint levels on the argument are about its bindings, so they move to the `let`.
        let attributes = argument.attrs.clone();
        argument.attrs.retain(is_cfg);
        let conditions = &argument.attrs;
        // What a pattern does not bind stays in the whole, which must be dropped in its turn too.
        let whole = Ident::new("__errframe_whole", Span::mixed_site());
        let in_key_use = match &pattern {
            Pat::Ident(binding) if is_in_key && binding.ident == name => {
                Some(quote!(let _ = &#name;))
            }
            _ => None,
        };
        self.rebind.extend(quote! {
            #(#conditions)*
            #[allow(unused_mut, clippy::used_underscore_binding)]
            let mut #whole = #name;
            #[allow(clippy::no_effect_underscore_binding, clippy::let_underscore_untyped)]
            #(#attributes)*
            let #pattern = #whole;
            #in_key_use
        });
    }

    /// Returns `statement`, a `return` that does not run the body, after whatever it takes to drop
    /// the parts of a pattern in their usual order.
    pub fn early_return(&self, statement: TokenStream) -> TokenStream {
        if !self.has_pattern {
            return statement;
        }
        let rebind = &self.rebind;
        quote!({
            #[allow(unused)]
            {
                #rebind
            }
            #statement
        })
    }
}

/// Returns the position of the last argument that a `#[traced]` on the function names.
fn last_field(function: &ItemFn) -> Option<usize> {
    let traced = function.attrs.iter().filter(|attribute| is_one_of(attribute, &["traced"]));
    let options = traced.filter_map(|attribute| attribute.meta.require_list().ok());
    let options: TokenStream = options.map(|list| list.tokens.clone()).collect();
    let is_field = |argument| bindings(argument).iter().any(|name| mentions(&options, name));
    function.sig.inputs.iter().rposition(is_field)
}

fn new_name(pattern: &Pat, position: usize) -> Ident {
    let at = first_span(pattern);
    format_ident!("__argument{position}", span = Span::mixed_site().located_at(at))
}

/// Returns the names that an argument binds.
fn bindings(argument: &FnArg) -> Vec<Ident> {
    struct Names(Vec<Ident>);

    impl VisitMut for Names {
        fn visit_pat_ident_mut(&mut self, binding: &mut PatIdent) {
            self.0.push(binding.ident.clone());
            visit_mut::visit_pat_ident_mut(self, binding);
        }
    }

    let FnArg::Typed(typed) = argument else {
        return Vec::from_iter(name_of(argument));
    };
    let mut names = Names(Vec::new());
    names.visit_pat_mut(&mut typed.pat.clone());
    names.0
}

fn mentions(tokens: &TokenStream, name: &Ident) -> bool {
    has_word(tokens.clone(), &name.to_string())
}
