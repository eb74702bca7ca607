//! Finds the user's code in a function, has it rewritten, and declares what the rewriting needs.

use errframe_syntax::exits::{ExitWalk, for_each_exit};
use errframe_syntax::futures::async_block;
use errframe_syntax::tokens::{has_token, has_word, is_punct};
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, ExprBlock, Item, Stmt};

use super::catch::catch_returns;
use super::fields::Fields;
use super::in_macros::dbg_definition;
use super::macro_calls::{Returning, survey};
use super::moved_body::{self, Mover};
use super::output::ErrorType;
use super::rewrite::Rewriter;
use super::scope::{Scope, call_name, returns_name};
use crate::site_tokens::FUNCTION_TABLE;

pub fn trace_function(scope: &Scope<'_>, block: &mut Block) {
    let mut lifetimes = scope.signature.generics.lifetimes();
    if lifetimes.any(|parameter| parameter.lifetime.ident == "async_trait")
        && let Some(Stmt::Expr(tail, None)) = block.stmts.last_mut()
        && let Some((future, output)) = scope.output.returned_future(&scope.options.private(), tail)
    {
        return trace_body(&Scope { output, ..scope.clone() }, &mut future.block);
    }
    trace_body(scope, block);
}

/// Traces a block whose value, and whose `return`s, have the type of the scope's output.
fn trace_body(scope: &Scope<'_>, block: &mut Block) {
    // A moved body inside a returned future has the future's output, and is found from there.
    let returns_future = match block.stmts.last_mut() {
        Some(Stmt::Expr(tail, None)) => !scope.output.is_async && async_block(tail).is_some(),
        _ => false,
    };
    if returns_future || !trace_moved_body(scope, block) {
        trace_users_code(scope, block);
    }
}

/// Traces the user's code if another attribute has moved it, and tells whether one has.
fn trace_moved_body(scope: &Scope<'_>, block: &mut Block) -> bool {
    // async-trait moves the arguments into new locals first, and `self` becomes `__self`.
    let tokens = scope.fields.is_some().then(|| block.stmts.iter().flat_map(Stmt::to_token_stream));
    let new_self = (tokens.into_iter().flatten())
        .find(|token| matches!(token, TokenTree::Ident(word) if word == "__self"));
    let mut adds_fields_outside = false;
    let is_moved = moved_body::visit(block, &mut |body, mover| {
        let mut inner = scope.clone();
        match (mover, &new_self) {
            (Mover::AsyncTrait, Some(new_self)) => {
                inner.fields = inner.fields.map(|fields| fields.with_self_as(new_self));
            }
            (Mover::AsyncTrait | Mover::Instrument, _) => {}
            (Mover::TokioMain, _) => inner.output.is_async = true,
            // The cache would store the first caller's fields.
            (Mover::Cache, _) => adds_fields_outside = inner.fields.take().is_some(),
        }
        trace_body(&inner, body);
    });
    if adds_fields_outside {
        add_fields_outside(scope, block);
    }
    is_moved
}

/// Adds the fields to whatever failure `block` gives, and no frame.
fn add_fields_outside(scope: &Scope<'_>, block: &mut Block) {
    if scope.options.is_for_clippy {
        let uses = scope.fields.as_ref().map(|fields| fields.uses(&block.to_token_stream()));
        return insert_prologue(scope, block, quote!(#uses));
    }
    let prologue = [imports(scope), returns_local(scope), call_local(scope, block, true)];
    catch_returns(scope, block);
    insert_prologue(scope, block, prologue.into_iter().collect());
}

fn trace_users_code(scope: &Scope<'_>, block: &mut Block) {
    // The attribute is on both the function and something around it.
    if is_traced(block) {
        if scope.fields.is_some() {
            add_fields_outside(scope, block);
        }
        return;
    }
    let is_for_clippy = scope.options.is_for_clippy;
    let mut rewriter = Rewriter::new(scope, trace_body);
    let (mut exits, mut returns_async_block) = (Vec::new(), false);
    if scope.fields.is_some() || scope.output.is_any_future() {
        for_each_exit(block, &mut |exit| {
            returns_async_block |= !scope.output.is_async && async_block(exit).is_some();
            exits.push(exit.to_token_stream());
        });
    }
    // Where the function returns `async` blocks, the fields are evaluated at the start of each.
    let fields = scope.fields.as_ref().filter(|_| !returns_async_block);
    if !is_for_clippy {
        let macros = survey(block, scope);
        let hides = macros.contains(&Returning::Hidden);
        let may_hide = hides || macros.contains(&Returning::Possibly);
        rewriter.catches_returns = (hides || may_hide && fields.is_some())
            && rewriter.may_fail
            && scope.output.error_type() != ErrorType::Foreign
            && !scope.tracks_caller
            && !returns_async_block;
        // All exits must go on having one type, so each must be seen, and none coerced or recursive.
        rewriter.forwards_futures = scope.output.is_any_future()
            && !(hides || returns_async_block)
            && (exits.len() == 1
                || !may_hide
                    && !exits.iter().any(|exit| has_word(exit.clone(), "Box"))
                    && !has_word(block.to_token_stream(), &scope.signature.ident.to_string()));
    }
    rewriter.has_call = !is_for_clippy && (rewriter.catches_returns || fields.is_some());
    let uses = fields.filter(|_| is_for_clippy).map(|fields| fields.uses(&block.to_token_stream()));
    rewriter.visit_exit_block(block);

    let sites = rewriter.sites.declaration(&scope.options.krate);
    let mut prologue = quote!(#sites);
    if sites.is_some() || rewriter.has_call {
        prologue.extend(imports(scope));
    }
    prologue.extend(rewriter.uses_dbg.then(dbg_definition));
    if rewriter.uses_returns || rewriter.catches_returns {
        prologue.extend(returns_local(scope));
    }
    if rewriter.has_call {
        prologue.extend(call_local(scope, block, rewriter.catches_returns));
    }
    prologue.extend(uses);
    if rewriter.catches_returns {
        catch_returns(scope, block);
    }
    insert_prologue(scope, block, prologue);
}

/// The calls need short names, since their first token takes the user's span. A path from `::errframe`
/// with that span would not resolve in edition 2015.
fn imports(scope: &Scope<'_>) -> TokenStream {
    let private = scope.options.private();
    quote!(use #private::traced_names::*;)
}

fn returns_local(scope: &Scope<'_>) -> TokenStream {
    let (name, returns) = (returns_name(), scope.output.returns(&scope.options.private()));
    // That `return` never runs. It gives the compiler the rest of the type.
    let infer = (scope.output.is_partly_inferred())
        .then(|| quote!(let () = () else { return #name.value() };));
    quote!(let #name = #returns; #infer)
}

fn call_local(scope: &Scope<'_>, block: &Block, is_captured: bool) -> TokenStream {
    let fields = scope.fields.clone().unwrap_or_else(Fields::none);
    let (values, arguments) = fields.evaluate(&scope.options.private());
    let call = quote_spanned!(block.brace_token.span.open()=> ErrframeCall::new(#arguments));
    let (name, mutability) = (call_name(), is_captured.then(|| quote!(mut)));
    quote!(#values let #mutability #name = #call;)
}

fn insert_prologue(scope: &Scope<'_>, block: &mut Block, prologue: TokenStream) {
    if prologue.is_empty() {
        return;
    }
    if block.stmts.iter().any(|it| matches!(it, Stmt::Item(item) if may_shadow(item, scope))) {
        let inner = ExprBlock { attrs: Vec::new(), label: None, block: block.clone() };
        block.stmts = vec![Stmt::Expr(Expr::Block(inner), None)];
    }
    // Clippy objects to an item after a statement.
    let items = block.stmts.iter().take_while(|it| matches!(it, Stmt::Item(_))).count();
    block.stmts.insert(items, Stmt::Item(Item::Verbatim(prologue)));
}

/// Tells whether an item of the body could hide a name that the return type or a field uses.
fn may_shadow(item: &Item, scope: &Scope<'_>) -> bool {
    let names = match item {
        Item::Impl(_) => return false,
        Item::Fn(function) => function.sig.ident.to_token_stream(),
        Item::Const(constant) => constant.ident.to_token_stream(),
        _ => item.to_token_stream(),
    };
    has_token(names, &|token| match token {
        TokenTree::Ident(word) => {
            let word = word.to_string();
            has_word(scope.output.declared.to_token_stream(), &word)
                || scope.fields.as_ref().is_some_and(|fields| fields.mention(&word))
        }
        _ => is_punct(token, '*'),
    })
}

/// Returns whether the function has a table of sites already.
fn is_traced(block: &mut Block) -> bool {
    struct Search(bool);

    impl VisitMut for Search {
        fn visit_item_mut(&mut self, item: &mut Item) {
            self.0 |= matches!(item, Item::Static(table) if table.ident == FUNCTION_TABLE);
        }
    }

    let mut search = Search(false);
    search.visit_block_mut(block);
    search.0
}
