//! Finds the expressions that give a body its value, and changes nothing around them as `exits` does.

use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Item, Stmt};

use super::targets::Targets;

/// Calls `visit` with a body's tail or each arm of that, and with the value of each `return`, and of
/// each `break` to the tail.
pub fn visit_results(body: &mut Block, visit: &mut dyn FnMut(&mut Expr)) {
    Results { visit, targets: Targets::default() }.block(body);
}

struct Results<'a> {
    visit: &'a mut dyn FnMut(&mut Expr),
    targets: Targets,
}

impl Results<'_> {
    fn block(&mut self, block: &mut Block) {
        let (statements, tail) = match &mut block.stmts[..] {
            [statements @ .., Stmt::Expr(tail, None)] => (statements, Some(tail)),
            statements => (statements, None),
        };
        statements.iter_mut().for_each(|it| self.visit_stmt_mut(it));
        tail.into_iter().for_each(|it| self.result(it));
    }

    fn result(&mut self, result: &mut Expr) {
        self.targets.enter(result, true);
        match result {
            Expr::Block(block) => self.block(&mut block.block),
            Expr::Unsafe(block) => self.block(&mut block.block),
            Expr::Group(group) => self.result(&mut group.expr),
            Expr::Paren(paren) => self.result(&mut paren.expr),
            Expr::If(branches) => {
                self.visit_expr_mut(&mut branches.cond);
                self.block(&mut branches.then_branch);
                branches.else_branch.iter_mut().for_each(|(_, it)| self.result(it));
            }
            Expr::Match(choice) => {
                self.visit_expr_mut(&mut choice.expr);
                for arm in &mut choice.arms {
                    // The pattern includes the guard.
                    self.visit_pat_mut(&mut arm.pat);
                    self.result(&mut arm.body);
                }
            }
            Expr::Loop(repeat) => self.visit_block_mut(&mut repeat.body),
            _ => {
                self.visit_expr_mut(result);
                (self.visit)(result);
            }
        }
        self.targets.leave();
    }
}

impl VisitMut for Results<'_> {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        match expression {
            Expr::Async(_) | Expr::Closure(_) => {}
            Expr::Return(jump) => jump.expr.iter_mut().for_each(|it| self.result(it)),
            Expr::Break(jump) if self.targets.is_exit(jump) => {
                jump.expr.iter_mut().for_each(|it| self.result(it));
            }
            _ => {
                self.targets.enter(expression, false);
                visit_mut::visit_expr_mut(self, expression);
                self.targets.leave();
            }
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
