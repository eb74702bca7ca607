//! `#[traced]`.
//!
//! | file | job |
//! |---|---|
//! | this one, `options`, `fields` | read the attribute, and find the functions in its item |
//! | `body`, `moved_body` | find the user's code in a function, and write its prologue |
//! | `scope`, `output`, `package`, `macro_calls` | what can be known of a body without types |
//! | `rewrite`, `exits`, `in_macros` | put a call around each place where a failure can leave |
//! | `catch` | runs the body as a closure, where a macro hides such a place |

mod body;
mod catch;
mod exits;
mod fields;
mod in_macros;
mod macro_calls;
mod moved_body;
mod options;
mod output;
mod package;
mod rewrite;
mod scope;

use errframe_syntax::tokens::has_word;
use errframe_syntax::types::return_type;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;
use syn::{Attribute, Block, Error, ImplItemFn, Item, ItemFn, Result, Signature, TraitItemFn};

use self::fields::Fields;
use self::options::Options;
use self::output::Output;
use self::scope::Scope;
use crate::attributes::is_one_of;

pub fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    // The compiler has reported a syntax error already, and in its own words.
    let Ok(parsed) = syn::parse2(item.clone()) else { return item };
    trace_item(options, parsed).unwrap_or_else(|error| {
        let error = error.into_compile_error();
        quote!(#error #item)
    })
}

fn trace_item(option_tokens: TokenStream, mut item: Item) -> Result<TokenStream> {
    let options: Options = syn::parse2(option_tokens.clone())?;
    let mut functions = Functions(&options);
    match (&mut item, &options.fields) {
        (Item::Fn(function), Some(_)) if function.attrs.iter().any(is_cache_attribute) => {
            // A cache would store the first caller's fields, so it has to be expanded first.
            let krate = &options.krate;
            function.attrs.push(syn::parse_quote!(#[#krate::traced(#option_tokens)]));
        }
        (Item::Fn(ItemFn { attrs, sig, block, .. }), fields) => {
            if let Some(fields) = fields {
                check_takes_fields(fields, sig, block)?;
            }
            functions.trace(attrs, sig, block, fields.clone());
        }
        (_, Some(fields)) => {
            let advice = "`fields(…)` goes on one function, whose arguments it can name";
            return Err(Error::new(fields.span, advice));
        }
        (Item::Impl(_) | Item::Trait(_) | Item::Mod(_), None) => {
            functions.visit_item_mut(&mut item)
        }
        _ => {
            let advice =
                "`#[traced]` goes on a function with a body, an `impl`, a trait or a module";
            return Err(Error::new(Span::call_site(), advice));
        }
    }
    Ok(item.into_token_stream())
}

fn check_takes_fields(fields: &Fields, signature: &Signature, block: &Block) -> Result<()> {
    if let Some(keyword) = signature.constness {
        return Err(Error::new(keyword.span, "a `const fn` cannot add fields; remove `const`"));
    }
    let output = output_of(signature);
    let has_async = || has_word(block.to_token_stream(), "async");
    let advice = match output.of_future() {
        Some(_) if !has_async() => {
            "`fields(…)` needs an `async` block; write `async move { future.await }`"
        }
        None if !errframe_syntax::types::may_fail(&output.declared) && !has_async() => {
            "`fields(…)` needs a function that can fail; return a `Maybe`, or remove it"
        }
        _ => return Ok(()),
    };
    Err(Error::new(fields.span, advice))
}

fn output_of(signature: &Signature) -> Output {
    Output { declared: return_type(signature), is_async: signature.asyncness.is_some() }
}

fn is_cache_attribute(attribute: &Attribute) -> bool {
    is_one_of(attribute, &["thread_local_cached", "shared_cached"])
}

/// Traces each function in an item.
struct Functions<'a>(&'a Options);

impl Functions<'_> {
    fn trace(
        &mut self,
        attributes: &[Attribute],
        signature: &mut Signature,
        block: &mut Block,
        fields: Option<Fields>,
    ) {
        // For the functions that are declared inside this one.
        self.visit_block_mut(block);
        if signature.constness.is_none() {
            let scope = Scope {
                options: self.0,
                signature,
                output: output_of(signature),
                fields,
                owns_arguments: true,
                tracks_caller: attributes
                    .iter()
                    .any(|it| has_word(it.to_token_stream(), "track_caller")),
            };
            body::trace_function(&scope, block);
            catch::name_wildcards(signature, block);
        }
    }

    /// Leaves a function to a `#[traced]` of its own, which may have fields.
    fn trace_inner(
        &mut self,
        attributes: &[Attribute],
        signature: &mut Signature,
        block: &mut Block,
    ) {
        if !attributes.iter().any(|attribute| is_one_of(attribute, &["traced"])) {
            self.trace(attributes, signature, block, None);
        }
    }
}

impl VisitMut for Functions<'_> {
    fn visit_item_fn_mut(&mut self, function: &mut ItemFn) {
        self.trace_inner(&function.attrs, &mut function.sig, &mut function.block);
    }

    fn visit_impl_item_fn_mut(&mut self, method: &mut ImplItemFn) {
        self.trace_inner(&method.attrs, &mut method.sig, &mut method.block);
    }

    fn visit_trait_item_fn_mut(&mut self, method: &mut TraitItemFn) {
        if let Some(block) = &mut method.default {
            self.trace_inner(&method.attrs, &mut method.sig, block);
        }
    }
}
