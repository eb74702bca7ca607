//! `#[traced]`.
//!
//! This file finds the functions in an item. `body` finds the user's code in each, `rewrite` and
//! `exits` put a call around each place where a failure can leave it, and `fields` adds `fields(…)`.
//! `exit_walk` finds the exits for both.

mod body;
mod exits;
mod fields;
mod macro_arguments;
mod moved_body;
mod options;
mod output;
mod rewrite;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Error, ImplItemFn, Item, ItemFn, Result, Signature, TraitItemFn};

use self::options::Options;
use crate::attributes::is_one_of;
use crate::type_syntax::has_word;

pub fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    trace_item(options, item.clone()).unwrap_or_else(|error| {
        let error = error.into_compile_error();
        quote!(#error #item)
    })
}

fn trace_item(option_tokens: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let options: Options = syn::parse2(option_tokens.clone())?;
    let mut item: Item = syn::parse2(item)?;
    let refuse = |advice| Err(Error::new(Span::call_site(), advice));
    match (&mut item, &options.fields) {
        (Item::Fn(function), Some(_)) if function.attrs.iter().any(is_cache_attribute) => {
            // A cache would store the first caller's fields, so it has to be expanded first.
            let krate = &options.krate;
            function.attrs.push(syn::parse_quote!(#[#krate::traced(#option_tokens)]));
        }
        (Item::Fn(function), fields) => {
            Functions(&options).trace(&function.sig, &mut function.block);
            if let Some(fields) = fields {
                fields.add_to(&options.krate, function)?;
            }
        }
        (_, Some(fields)) => {
            let advice = "`fields(…)` goes on one function, whose arguments it can name";
            return Err(Error::new(fields.span, advice));
        }
        (Item::Impl(block), None) => Functions(&options).visit_item_impl_mut(block),
        (Item::Trait(_) | Item::Mod(_), None) if options.all => {
            Functions(&options).visit_item_mut(&mut item);
        }
        _ if options.all => {
            return refuse(
                "`#[traced(all)]` goes on a function with a body, an `impl`, a trait or a module",
            );
        }
        (Item::Trait(_) | Item::Mod(_), None) => {
            return refuse("on a trait or a module, write `#[traced(all)]`");
        }
        _ => return refuse("`#[traced]` goes on a function with a body, or on an `impl` block"),
    }
    Ok(item.into_token_stream())
}

fn is_cache_attribute(attribute: &Attribute) -> bool {
    is_one_of(attribute, &["thread_local_cached", "shared_cached"])
}

/// Traces each function in an item.
struct Functions<'a>(&'a Options);

impl Functions<'_> {
    fn trace(&mut self, signature: &Signature, block: &mut Block) {
        if self.0.all {
            // For the functions that are declared inside this one.
            self.visit_block_mut(block);
        }
        if signature.constness.is_none() {
            body::trace_function(self.0, signature, block);
        }
    }

    /// Leaves a function to a `#[traced(all)]` of its own, which does at least as much.
    fn trace_inner(&mut self, attributes: &[Attribute], signature: &Signature, block: &mut Block) {
        let is_all =
            |it: &Attribute| is_one_of(it, &["traced"]) && has_word(it.to_token_stream(), "all");
        if !attributes.iter().any(is_all) {
            self.trace(signature, block);
        }
    }
}

impl VisitMut for Functions<'_> {
    fn visit_item_fn_mut(&mut self, function: &mut ItemFn) {
        self.trace_inner(&function.attrs, &function.sig, &mut function.block);
    }

    fn visit_impl_item_fn_mut(&mut self, method: &mut ImplItemFn) {
        self.trace_inner(&method.attrs, &method.sig, &mut method.block);
    }

    fn visit_trait_item_fn_mut(&mut self, method: &mut TraitItemFn) {
        if let Some(block) = &mut method.default {
            self.trace_inner(&method.attrs, &method.sig, block);
        }
    }

    fn visit_item_mut(&mut self, item: &mut Item) {
        if self.0.all {
            visit_mut::visit_item_mut(self, item);
        }
    }
}
