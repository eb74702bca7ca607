//! `fields(…)`: runs the body as a closure or an `async` block, and adds the fields to its failure.
//!
//! Nothing less catches every way out, since any macro can hide a `return`.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Block, Error, Expr, FnArg, ItemFn, Pat, Result, Signature, Stmt, Token, Type, token};

use super::moved_body::{self, Mover};
use super::output::Output;
use crate::arguments::{local, span_at};
use crate::type_syntax::{has_word, is_primitive, peel};
use errframe_syntax::exits::for_each_exit;

const FORM: &str = "write this option as `fields(id, name = expression, …)`";

pub struct Fields {
    pub span: Span,
    /// Each name, and the expression for its value.
    fields: Vec<(String, TokenStream)>,
}

impl Fields {
    /// Reads what follows the word `fields`, which stands at `span`.
    pub fn parse(span: Span, input: ParseStream<'_>) -> Result<Self> {
        if !input.peek(token::Paren) {
            return Err(Error::new(span, FORM));
        }
        let list;
        syn::parenthesized!(list in input);
        let fields = list.parse_terminated(parse_field, Token![,])?;
        Ok(Self { span, fields: fields.into_iter().collect() })
    }

    pub fn add_to(&self, krate: &TokenStream, function: &mut ItemFn) -> Result<()> {
        if let Some(keyword) = function.sig.constness {
            return Err(Error::new(keyword.span, "a `const fn` cannot add fields; remove `const`"));
        }
        let output = Output::of(&function.sig);
        let wrapper = |output, is_async| Wrapper { fields: self, krate, output, is_async };
        let body = function.block.to_token_stream();
        if has_word(body.clone(), "async") {
            // Tracing has left parts of the body as `Expr::Verbatim`, where a walk would see no exit.
            let mut parsed: Block = syn::parse2(body)?;
            let mut returns_future = false;
            for_each_exit(&mut parsed, &mut |exit| {
                let Some((future, output)) = output.returned_future(krate, exit) else { return };
                returns_future = true;
                wrapper(output, true).wrap_users_code(&mut future.block, &quote!(), None);
            });
            if returns_future {
                *function.block = parsed;
                return Ok(());
            }
        }
        let moves = self.move_later_arguments(&mut function.sig);
        wrapper(output, function.sig.asyncness.is_some()).wrap_users_code(
            &mut function.block,
            &moves,
            None,
        );
        Ok(())
    }

    /// Returns `let`s that move the arguments after the last one that a field names into the body. They
    /// are then dropped in their usual order, whether or not the body moves some of them on.
    fn move_later_arguments(&self, signature: &mut Signature) -> TokenStream {
        let mut moves = Vec::new();
        for argument in signature.inputs.iter_mut().rev() {
            let FnArg::Typed(typed) = argument else { break };
            let Pat::Ident(binding) = &mut *typed.pat else { break };
            let name = binding.ident.clone();
            let is_field =
                self.fields.iter().any(|(_, it)| has_word(it.clone(), &name.to_string()));
            // A field's argument stays outside. That changes no order if it has no destructor.
            if is_field
                && (is_primitive(&typed.ty) || matches!(peel(&typed.ty), Type::Reference(_)))
            {
                continue;
            }
            if is_field
                || !typed.attrs.is_empty()
                || binding.by_ref.is_some()
                || binding.subpat.is_some()
            {
                break;
            }
            let mutability = binding.mutability.take();
            moves.push(quote!(let #mutability #name = #name;));
        }
        moves.into_iter().rev().collect()
    }
}

fn parse_field(input: ParseStream<'_>) -> Result<(String, TokenStream)> {
    let name = Ident::parse_any(input).map_err(|error| Error::new(error.span(), FORM))?;
    let value = if input.parse::<Option<Token![=]>>()?.is_some() {
        input.parse::<Expr>()?.into_token_stream()
    } else if input.is_empty() || input.peek(Token![,]) {
        name.to_token_stream()
    } else {
        return Err(Error::new(name.span(), FORM));
    };
    Ok((name.unraw().to_string(), value))
}

struct Wrapper<'a> {
    fields: &'a Fields,
    krate: &'a TokenStream,
    output: Output,
    is_async: bool,
}

impl Wrapper<'_> {
    /// Goes inside the code that takes the arguments by `move`, since a field may borrow one.
    fn wrap_users_code(
        &self,
        block: &mut Block,
        moves: &TokenStream,
        new_self: Option<&TokenTree>,
    ) {
        // async-trait moves the arguments into new locals first, and `self` becomes `__self`.
        let renamed_self = block
            .stmts
            .iter()
            .flat_map(ToTokens::to_token_stream)
            .find(|token| matches!(token, TokenTree::Ident(word) if word == "__self"));
        let mut is_wrapped = false;
        moved_body::visit(block, true, &mut |body, mover| {
            let new_self = match mover {
                Mover::AsyncTrait => renamed_self.as_ref(),
                Mover::Instrument => new_self,
                // A cache would store the fields, and `main` has stopped being `async`.
                Mover::Cache | Mover::TokioMain => return,
            };
            self.wrap_users_code(body, moves, new_self);
            is_wrapped = true;
        });
        if !is_wrapped {
            self.wrap(block, moves, new_self);
        }
    }

    fn wrap(&self, body: &mut Block, moves: &TokenStream, new_self: Option<&TokenTree>) {
        let krate = self.krate;
        let private = quote!(#krate::__private_0_1_2);
        let error = local("error", Span::mixed_site());
        let (mut bindings, mut additions) = (quote!(), quote!(#error));
        let locals = self.fields.fields.iter().enumerate().map(|(index, (name, value))| {
            let local = local(&format!("field_{index}"), span_at(value));
            let value = rename_self(value.clone(), new_self);
            bindings.extend(quote!(let #local = #value;));
            (name, local)
        });
        // The last one added is the first one read.
        for (name, local) in locals.collect::<Vec<_>>().into_iter().rev() {
            let value = quote_spanned!(local.span()=> &#local);
            additions = quote!(#private::field(#additions, #name, #value));
        }

        // Neither `if false { return … }` runs. The first gives the closure or the block its type before
        // the body needs it. The second puts the body in an `else`: before edition 2024, that is what
        // drops the temporaries of its tail before the moved arguments, which they may borrow.
        let returns = self.output.returns(krate);
        let never = quote!(if false { return #returns.value(); });
        let inner = quote!({ #moves #never #never else #body });
        let run = if self.is_async {
            quote!(async #inner.await)
        } else {
            quote!(#private::run_body(|| #inner))
        };
        let result = local("result", Span::mixed_site().located_at(self.fields.span));
        let wrapped = quote! {
            #bindings
            let #result = #run;
            #private::add_fields(#result, |#error| #additions)
        };
        body.stmts = vec![Stmt::Expr(Expr::Verbatim(wrapped), None)];
    }
}

fn rename_self(tokens: TokenStream, new_self: Option<&TokenTree>) -> TokenStream {
    let Some(new_self) = new_self else { return tokens };
    let rename = |token| match token {
        TokenTree::Ident(word) if word == "self" => new_self.clone(),
        TokenTree::Group(group) => {
            Group::new(group.delimiter(), rename_self(group.stream(), Some(new_self))).into()
        }
        other => other,
    };
    tokens.into_iter().map(rename).collect()
}
