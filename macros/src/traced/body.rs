//! Finds the user's code in a function, has it rewritten, and declares what the rewriting needs.

use quote::quote;
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, ExprBlock, Item, Signature, Stmt};

use super::moved_body;
use super::options::Options;
use super::output::Output;
use super::rewrite::{Rewriter, returns_name};
use crate::site_tokens::FUNCTION_TABLE;

pub fn trace_function(options: &Options, signature: &Signature, block: &mut Block) {
    // The attribute is on both the function and something around it.
    if is_traced(block) {
        return;
    }
    let output = Output::of(signature);
    let is_async_trait =
        signature.generics.lifetimes().any(|parameter| parameter.lifetime.ident == "async_trait");
    if is_async_trait
        && let Some(Stmt::Expr(tail, None)) = block.stmts.last_mut()
        && let Some((future, output)) = output.returned_future(&options.krate, tail)
    {
        return trace_body(options, &output, &mut future.block);
    }
    trace_body(options, &output, block);
}

/// Traces a block whose value, and whose `return`s, are an `output`.
pub fn trace_body(options: &Options, output: &Output, block: &mut Block) {
    // A moved body inside a returned future has the future's output, and is found from there.
    let returns_future = matches!(block.stmts.last_mut(), Some(Stmt::Expr(tail, None))
        if output.returned_future(&options.krate, &mut tail.clone()).is_some());
    let trace_moved = &mut |moved: &mut Block, _| trace_body(options, output, moved);
    if !returns_future && moved_body::visit(block, options.all, trace_moved) {
        return;
    }

    let mut rewriter = Rewriter::new(options, output, block.brace_token.span.join(), trace_body);
    rewriter.rewrite_body(block);
    let Some(sites) = rewriter.sites.declaration(&options.krate) else { return };
    let mut prologue = quote!();
    if rewriter.uses_returns {
        let (name, returns) = (returns_name(), output.returns(&options.krate));
        prologue = quote!(let #name = #returns;);
        if output.is_partly_inferred() {
            prologue.extend(quote!(if false { return #name.value(); }));
        }
        if declares_types(block) {
            // Those names could shadow the ones in the return type, so the prologue stays outside.
            let inner = ExprBlock { attrs: Vec::new(), label: None, block: block.clone() };
            block.stmts = vec![Stmt::Expr(Expr::Block(inner), None)];
        }
    }
    // Clippy objects to an item after a statement.
    let items = block.stmts.iter().take_while(|it| matches!(it, Stmt::Item(_))).count();
    block.stmts.insert(items, Stmt::Item(Item::Verbatim(quote!(#sites #prologue))));
}

fn declares_types(block: &Block) -> bool {
    block.stmts.iter().any(|statement| {
        matches!(statement, Stmt::Item(item) if !matches!(item, Item::Fn(_) | Item::Impl(_)))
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
