//! Finds the user's body after another attribute has moved it into code of its own.
//!
//! Tracing that code would add frames at the other attribute, and miss those of the body. An attribute
//! leaves no mark but its expansion, so each is known by a name in it. With one that is not known, the
//! body counts as a closure or an `async` block.

use errframe_syntax::tokens::has_word;
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprBlock, Item, Pat, Stmt};

/// The label that our cache attributes put on the body.
const CACHED_BODY: &str = "__errframe_body";

/// The attribute that moved a body.
#[derive(Clone, Copy)]
pub enum Mover {
    AsyncTrait,
    Cache,
    Instrument,
    TokioMain,
}

type Found<'a> = &'a mut dyn FnMut(&mut Block, Mover);

/// Calls `found` with the outermost moved body in `block`, and returns whether there is one. It has the
/// type of `block`.
pub fn visit(block: &mut Block, found: Found<'_>) -> bool {
    let finders = [in_async_trait, in_tokio_main, in_instrumented_future];
    let movers = [Mover::AsyncTrait, Mover::TokioMain, Mover::Instrument];
    for (find, mover) in finders.into_iter().zip(movers) {
        if let Some(body) = find(block) {
            found(body, mover);
            return true;
        }
    }
    let mut search = Search { found: Some(found) };
    search.visit_block_mut(block);
    search.found.is_none()
}

/// For the bodies that lie at no fixed depth.
struct Search<'a> {
    /// Taken when it is called.
    found: Option<Found<'a>>,
}

impl Search<'_> {
    fn report(&mut self, body: &mut Block, mover: Mover) {
        if let Some(found) = self.found.take() {
            found(body, mover);
        }
    }
}

impl VisitMut for Search<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        match after_instruments_fake_return(block) {
            Some(body) => self.report(body, Mover::Instrument),
            None => visit_mut::visit_block_mut(self, block),
        }
    }

    fn visit_expr_block_mut(&mut self, block: &mut ExprBlock) {
        match &block.label {
            Some(label) if label.name.ident == CACHED_BODY => {
                self.report(&mut block.block, Mover::Cache)
            }
            _ => visit_mut::visit_expr_block_mut(self, block),
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}

/// `#[async_trait]`: `let __ret: T = BODY; __ret`.
fn in_async_trait(block: &mut Block) -> Option<&mut Block> {
    let [.., binding, _] = &mut block.stmts[..] else { return None };
    match value_of(binding, "__ret")? {
        Expr::Block(body) => Some(&mut body.block),
        _ => None,
    }
}

/// `#[tokio::main]` and `#[tokio::test]`: `let body = async BODY;`, and then a runtime.
fn in_tokio_main(block: &mut Block) -> Option<&mut Block> {
    let [binding, .., runtime] = &mut block.stmts[..] else { return None };
    let Expr::Async(body) = value_of(binding, "body")? else { return None };
    let is_tokio = ["runtime", "Builder", "block_on"]
        .iter()
        .all(|word| has_word(runtime.to_token_stream(), word));
    is_tokio.then_some(&mut body.block)
}

/// `#[instrument]` on a future: `let __tracing_instrument_future = async move BODY;`. With `err` or
/// `ret`, that block only awaits the body, in its first statement, and logs the result.
fn in_instrumented_future(block: &mut Block) -> Option<&mut Block> {
    fn awaited(block: &mut Block) -> Option<&mut Block> {
        let awaiting = match (block.stmts.len(), block.stmts.first_mut()?) {
            (1, Stmt::Expr(Expr::Match(logging), None)) => {
                logging.arms.first()?.attrs.first()?;
                &mut *logging.expr
            }
            (2, binding) => value_of(binding, "__match_scrutinee")?,
            (3, binding) => value_of(binding, "x")?,
            _ => return None,
        };
        let Expr::Await(awaiting) = awaiting else { return None };
        let Expr::Async(body) = &mut *awaiting.base else { return None };
        Some(&mut body.block)
    }

    let [_, binding, _] = &mut block.stmts[..] else { return None };
    let Expr::Async(future) = value_of(binding, "__tracing_instrument_future")? else {
        return None;
    };
    if awaited(&mut future.block).is_some() {
        awaited(&mut future.block)
    } else {
        Some(&mut future.block)
    }
}

/// `#[instrument]`: `if false { let __tracing_attr_fake_return … } BODY`.
fn after_instruments_fake_return(block: &mut Block) -> Option<&mut Block> {
    let [Stmt::Expr(Expr::If(fake), _), Stmt::Expr(Expr::Block(body), None)] = &mut block.stmts[..]
    else {
        return None;
    };
    value_of(fake.then_branch.stmts.first_mut()?, "__tracing_attr_fake_return")?;
    Some(&mut body.block)
}

/// Returns what `statement` binds, if it is a `let` of `name`.
fn value_of<'a>(statement: &'a mut Stmt, name: &str) -> Option<&'a mut Expr> {
    let Stmt::Local(binding) = statement else { return None };
    let pattern = if let Pat::Type(typed) = &binding.pat { &*typed.pat } else { &binding.pat };
    let is_named = matches!(pattern, Pat::Ident(bound) if bound.ident == name);
    Some(&mut *binding.init.as_mut().filter(|_| is_named)?.expr)
}
