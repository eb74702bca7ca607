//! Finds a body's exits, the expressions that give it its value: the tail, and the value of a `return`
//! or of a `break` to the tail. In an `if` or a `match`, each arm is an exit of its own.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprMacro, Item, Stmt};

pub use crate::break_targets::BreakTargets;
use crate::tokens::{last_segment, split_attributes, unary_call};

/// A walk that tells exits from the code around them, which goes to its `VisitMut` methods.
pub trait ExitWalk: VisitMut {
    /// The loops and labelled blocks that the walk is in.
    fn targets(&mut self) -> &mut BreakTargets;

    /// Visits a block whose value is the body's.
    fn visit_exit_block(&mut self, block: &mut Block);

    /// Visits an exit that has no arms or tail of its own.
    fn visit_exit_value(&mut self, value: &mut Expr, may_diverge: bool);

    /// Visits an expression whose value is the body's. `may_diverge` says that the compiler accepts a
    /// call such as `exit(1)` here without a warning, as it does in a tail and not after `return`.
    fn visit_exit(&mut self, exit: &mut Expr, may_diverge: bool) {
        self.targets().enter(exit, true);
        match exit {
            Expr::Block(block) => self.visit_exit_block(&mut block.block),
            Expr::Unsafe(block) => self.visit_exit_block(&mut block.block),
            Expr::Group(group) => self.visit_exit(&mut group.expr, may_diverge),
            Expr::Paren(paren) => self.visit_exit(&mut paren.expr, may_diverge),
            Expr::If(branches) if branches.else_branch.is_some() => {
                self.visit_expr_mut(&mut branches.cond);
                self.visit_exit_block(&mut branches.then_branch);
                if let Some((_, otherwise)) = &mut branches.else_branch {
                    self.visit_exit(otherwise, true);
                }
            }
            Expr::Match(choice) => {
                self.visit_expr_mut(&mut choice.expr);
                for arm in &mut choice.arms {
                    // The pattern includes the guard.
                    self.visit_pat_mut(&mut arm.pat);
                    self.visit_exit(&mut arm.body, true);
                }
            }
            Expr::Loop(repeat) => self.visit_block_mut(&mut repeat.body),
            _ => self.visit_exit_value(exit, may_diverge),
        }
        self.targets().leave();
    }

    /// Visits a `return` or a `break`.
    fn visit_jump(&mut self, jump: &mut Expr) {
        let (is_exit, value) = match jump {
            Expr::Return(jump) => (true, &mut jump.expr),
            Expr::Break(jump) => (self.targets().is_exit(jump), &mut jump.expr),
            _ => return,
        };
        match value {
            Some(value) if is_exit => self.visit_exit(value, false),
            Some(value) => self.visit_expr_mut(value),
            None => {}
        }
    }
}

/// When a statement gives its block its value.
pub enum Tail {
    /// In no build.
    Never,
    /// Whenever it is compiled.
    Always,
    /// Unless this `cfg` condition holds, which compiles one of the statements after it.
    Unless(TokenStream),
}

/// Tells for each statement of `block` when it is the tail.
pub fn tails(block: &Block) -> Vec<Tail> {
    let mut later = Some(Vec::new());
    let backwards = block.stmts.iter().rev().map(|statement| {
        let Some(conditions) = &mut later else { return Tail::Never };
        let tail = match statement {
            Stmt::Expr(_, None) | Stmt::Macro(syn::StmtMacro { semi_token: None, .. }) => {
                if conditions.is_empty() {
                    Tail::Always
                } else {
                    Tail::Unless(quote!(any(#(#conditions),*)))
                }
            }
            _ => Tail::Never,
        };
        match cfg_condition(statement) {
            Some(condition) => conditions.push(condition),
            None => later = None,
        }
        tail
    });
    let mut tails: Vec<_> = backwards.collect();
    tails.reverse();
    tails
}

/// Returns the expression that `statement` would give its block as the last one.
pub fn as_tail(statement: &Stmt) -> Option<Expr> {
    match statement {
        Stmt::Expr(tail, None) => Some(tail.clone()),
        Stmt::Macro(tail) if tail.semi_token.is_none() => {
            Some(Expr::Macro(ExprMacro { attrs: tail.attrs.clone(), mac: tail.mac.clone() }))
        }
        _ => None,
    }
}

/// Returns the condition under which `statement` is compiled, if it has one.
fn cfg_condition(statement: &Stmt) -> Option<TokenStream> {
    let (attributes, _) = split_attributes(statement.to_token_stream());
    let cfgs = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    let conditions: Vec<_> =
        cfgs.filter_map(|cfg| cfg.meta.require_list().ok()).map(|list| &list.tokens).collect();
    (!conditions.is_empty()).then(|| quote!(all(#(all(#conditions)),*)))
}

/// Returns `false` for an exit that is plainly a success, has no value, or has some other type.
pub fn can_be_failure(value: &Expr) -> bool {
    const DIVERGING: [&str; 5] = ["bail", "panic", "todo", "unimplemented", "unreachable"];
    match value {
        Expr::Call(_) => match unary_call(value) {
            Some((name, inner)) if name == "Some" || name == "Ready" => can_be_failure(inner),
            Some((name, _)) => name != "Ok",
            None => true,
        },
        Expr::Macro(call) => !DIVERGING.contains(&&*last_segment(&call.mac.path)),
        Expr::Path(name) => !matches!(&*last_segment(&name.path), "None" | "Pending"),
        Expr::Group(group) => can_be_failure(&group.expr),
        Expr::Paren(paren) => can_be_failure(&paren.expr),
        Expr::Await(_) | Expr::Field(_) | Expr::Index(_) | Expr::MethodCall(_) => true,
        Expr::Binary(_) | Expr::Try(_) | Expr::Unary(_) => true,
        Expr::Block(_) | Expr::If(_) | Expr::Loop(_) | Expr::Match(_) | Expr::Unsafe(_) => true,
        _ => false,
    }
}

/// Calls `visit` with each exit of `body`. Under `#[cfg]`, any statement with no semicolon may be the
/// tail, so `visit` gets those too. One that is not the tail has the type `()`, so it is never a future.
pub fn for_each_exit(body: &mut Block, visit: &mut dyn FnMut(&mut Expr)) {
    EachExit { visit, targets: BreakTargets::default() }.visit_exit_block(body);
}

struct EachExit<'a> {
    visit: &'a mut dyn FnMut(&mut Expr),
    targets: BreakTargets,
}

impl ExitWalk for EachExit<'_> {
    fn targets(&mut self) -> &mut BreakTargets {
        &mut self.targets
    }

    fn visit_exit_block(&mut self, block: &mut Block) {
        for statement in &mut block.stmts {
            match statement {
                Stmt::Expr(tail, None) => self.visit_exit(tail, true),
                _ => self.visit_stmt_mut(statement),
            }
        }
    }

    fn visit_exit_value(&mut self, value: &mut Expr, _: bool) {
        self.visit_expr_mut(value);
        (self.visit)(value);
    }
}

impl VisitMut for EachExit<'_> {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        match expression {
            Expr::Async(_) | Expr::Closure(_) => {}
            Expr::Return(_) | Expr::Break(_) => self.visit_jump(expression),
            _ => {
                self.targets.enter(expression, false);
                visit_mut::visit_expr_mut(self, expression);
                self.targets.leave();
            }
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
