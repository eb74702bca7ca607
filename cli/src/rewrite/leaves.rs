//! Finds the expressions that give a block, an `if`, a `match` or a loop its value.

use errframe_syntax::exits::{BreakTargets, ExitWalk, Tail, as_tail, tails};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Item, Stmt};

/// Calls `visit` with each such expression of `value`, which may be `value` itself.
pub fn of(value: &mut Expr, visit: &mut dyn FnMut(&mut Expr)) {
    Leaves { visit, targets: BreakTargets::default() }.visit_exit(value, true);
}

pub fn of_block(block: &mut Block, visit: &mut dyn FnMut(&mut Expr)) {
    Leaves { visit, targets: BreakTargets::default() }.visit_exit_block(block);
}

/// Tells whether `value` has leaves other than itself.
pub fn branches(value: &Expr) -> bool {
    match value {
        Expr::If(it) => it.else_branch.is_some(),
        _ => matches!(value, Expr::Block(_) | Expr::Loop(_) | Expr::Match(_) | Expr::Unsafe(_)),
    }
}

struct Leaves<'a> {
    visit: &'a mut dyn FnMut(&mut Expr),
    targets: BreakTargets,
}

impl ExitWalk for Leaves<'_> {
    fn targets(&mut self) -> &mut BreakTargets {
        &mut self.targets
    }

    fn visit_exit_block(&mut self, block: &mut Block) {
        for (tail, statement) in tails(block).into_iter().zip(&mut block.stmts) {
            let is_tail = !matches!(tail, Tail::Never);
            if is_tail
                && matches!(statement, Stmt::Macro(_))
                && let Some(call) = as_tail(statement)
            {
                *statement = Stmt::Expr(call, None);
            }
            match statement {
                Stmt::Expr(value, None) if is_tail => self.visit_exit(value, true),
                _ => self.visit_stmt_mut(statement),
            }
        }
    }

    fn visit_exit_value(&mut self, value: &mut Expr, _: bool) {
        self.visit_expr_mut(value);
        (self.visit)(value);
    }
}

impl VisitMut for Leaves<'_> {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        match expression {
            Expr::Async(_) | Expr::Closure(_) | Expr::Const(_) => {}
            Expr::Break(_) => self.visit_jump(expression),
            _ => {
                self.targets.enter(expression, false);
                visit_mut::visit_expr_mut(self, expression);
                self.targets.leave();
            }
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
