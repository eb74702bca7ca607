//! Tells which `break`s give a body its value.

use proc_macro2::Ident;
use syn::{Expr, ExprBreak, Label};

/// The expressions around a walk, innermost last.
#[derive(Default)]
pub struct BreakTargets(Vec<Target>);

/// What a `break` needs to know of an expression.
struct Target {
    label: Option<Ident>,
    is_loop: bool,
    /// Its value is the body's.
    is_exit: bool,
}

impl BreakTargets {
    /// Goes into `expression`, whether or not a `break` can leave it. `is_exit` says that its value is
    /// the body's.
    pub fn enter(&mut self, expression: &Expr, is_exit: bool) {
        let (label, is_loop) = match expression {
            Expr::Loop(it) => (it.label.as_ref(), true),
            Expr::While(it) => (it.label.as_ref(), true),
            Expr::ForLoop(it) => (it.label.as_ref(), true),
            Expr::Block(it) => (it.label.as_ref(), false),
            _ => (None, false),
        };
        let label = label.map(|label: &Label| label.name.ident.clone());
        self.0.push(Target { label, is_loop, is_exit });
    }

    /// Comes out of the expression that was entered last.
    pub fn leave(&mut self) {
        self.0.pop();
    }

    /// Tells whether the value of `jump` is the body's.
    pub(crate) fn is_exit(&self, jump: &ExprBreak) -> bool {
        let is_target = |target: &&Target| match &jump.label {
            Some(label) => target.label.as_ref() == Some(&label.ident),
            None => target.is_loop,
        };
        self.0.iter().rev().find(is_target).is_some_and(|target| target.is_exit)
    }

    /// Tells whether the walk is inside a loop.
    pub fn has_loop(&self) -> bool {
        self.0.iter().any(|target| target.is_loop)
    }
}
