//! Finds a body's exits, the expressions that give it its value: the tail, and the value of a `return`
//! or of a `break` to the tail. In an `if` or a `match`, each arm is an exit of its own.

use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Item, Stmt};

use super::targets::Targets;

/// A walk that tells exits from the code around them, which goes to its `VisitMut` methods.
pub trait ExitWalk: VisitMut {
    /// The loops and labelled blocks that the walk is in.
    fn targets(&mut self) -> &mut Targets;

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

/// Calls `visit` with each exit of `body`. Under `#[cfg]`, any statement with no semicolon may be the
/// tail, so `visit` gets those too. One that is not the tail has the type `()`, so it is never a future.
pub fn for_each_exit(body: &mut Block, visit: &mut dyn FnMut(&mut Expr)) {
    EachExit { visit, targets: Targets::default() }.visit_exit_block(body);
}

struct EachExit<'a> {
    visit: &'a mut dyn FnMut(&mut Expr),
    targets: Targets,
}

impl ExitWalk for EachExit<'_> {
    fn targets(&mut self) -> &mut Targets {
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
