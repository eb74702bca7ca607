//! Moves the arguments into the body's closure or `async` block, so that they are dropped as they
//! would be without the attribute: after the body's own variables, and the last argument first.
//!
//! A closure drops what it captured in the order of first use, so it begins by using each argument,
//! from the last to the first. Binding each anew with `let` would also do, but a future would then
//! have room for every argument once more. That is done only from the first argument that needs it.

use errframe_syntax::tokens::{first_span, has_word};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{FnArg, ItemFn, Pat, PatIdent, parse_quote};

use super::key::{Part, name_of};
use super::options::Options;
use crate::attributes::{is_cfg, is_one_of};

#[derive(Default)]
pub struct Captures {
    /// Statements that use the arguments, the last one first.
    pub capture: TokenStream,
    /// `let` statements that bind arguments as the signature did.
    pub rebind: TokenStream,
    /// Whether the `fields(…)` of a `#[traced]` name an argument. They may borrow it for the whole
    /// call, so the closure cannot be `move`.
    pub borrows: bool,
}

impl Captures {
    /// Also rewrites the signature, so that each argument that is captured or in the key has a name.
    pub fn plan(function: &mut ItemFn, parts: &[Part], options: &Options, is_boxed: bool) -> Self {
        let attributes = |name| function.attrs.iter().filter(move |it| is_one_of(it, &[name]));
        let fields: TokenStream = attributes("traced")
            .filter_map(|it| Some(it.meta.require_list().ok()?.tokens.clone()))
            .collect();
        // It records every argument, which the compiler counts as a use.
        let is_instrumented = attributes("instrument").next().is_some();
        let key = options.key.as_ref().map(|(_, key)| key).to_token_stream();
        let body = function.block.to_token_stream();
        // A future that the user boxed may outlive the arguments that it does not use.
        let owns_arguments = !is_boxed || has_word(function.sig.to_token_stream(), "async_trait");
        let last_field =
            function.sig.inputs.iter().rposition(|argument| mentions(&fields, argument));

        let mut captures = Captures { borrows: last_field.is_some(), ..Captures::default() };
        for (position, argument) in function.sig.inputs.iter_mut().enumerate() {
            // The `key` or a field may have moved it, wholly or in part, so it is left to the body.
            if mentions(&key, argument)
                || Some(position) <= last_field && name_of(argument).is_some()
                || !owns_arguments && parts.iter().all(|part| part.position != position)
            {
                continue;
            }
            // Our use of the argument would hide from the compiler that the body has none.
            let looks_unused = !is_instrumented && !mentions(&body, argument);
            let conditions = match argument {
                FnArg::Receiver(receiver) => receiver.attrs.clone(),
                FnArg::Typed(typed) => {
                    let is_plain = matches!(&*typed.pat, Pat::Ident(PatIdent { by_ref: None, mutability: None, subpat: None, ident, .. })
                        if !looks_unused || ident.to_string().starts_with('_'));
                    if !is_plain || captures.borrows || !captures.rebind.is_empty() {
                        captures.bind(typed, position);
                    }
                    typed.attrs.clone()
                }
            };
            let conditions = conditions.iter().filter(|attribute| is_cfg(attribute));
            let (name, earlier) = (name_of(argument), &captures.capture);
            captures.capture = quote!(#(#conditions)* let _ = &#name; #earlier);
        }
        captures
    }

    /// Gives an argument a plain name, and moves its pattern to a `let`.
    fn bind(&mut self, argument: &mut syn::PatType, position: usize) {
        let hidden = Span::mixed_site().located_at(first_span(&argument.pat));
        let name = match &*argument.pat {
            Pat::Ident(PatIdent { by_ref: None, subpat: None, ident, .. }) => ident.clone(),
            _ => format_ident!("__argument{position}", span = hidden),
        };
        let pattern = std::mem::replace(&mut *argument.pat, parse_quote!(#name));
        // Lint levels on the argument are about its bindings, so they move to the `let`.
        let attributes = argument.attrs.clone();
        argument.attrs.retain(is_cfg);
        let conditions = &argument.attrs;
        // What a pattern does not bind stays in the whole, which must be dropped in its turn too.
        self.rebind.extend(quote_spanned! {Span::mixed_site()=>
            #(#conditions)* #[allow(unused_mut)] let mut __errframe_whole = #name;
            #(#attributes)* let #pattern = __errframe_whole;
        });
    }
}

/// Tells whether `tokens` have a word of the argument's pattern.
fn mentions(tokens: &TokenStream, argument: &FnArg) -> bool {
    fn any_word(pattern: TokenStream, tokens: &TokenStream) -> bool {
        pattern.into_iter().any(|token| match token {
            TokenTree::Ident(word) if word == "mut" || word == "ref" || word == "_" => false,
            TokenTree::Ident(word) => has_word(tokens.clone(), &word.to_string()),
            TokenTree::Group(group) => any_word(group.stream(), tokens),
            _ => false,
        })
    }
    match argument {
        FnArg::Receiver(_) => has_word(tokens.clone(), "self"),
        FnArg::Typed(typed) => any_word(typed.pat.to_token_stream(), tokens),
    }
}
