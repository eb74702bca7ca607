//! The walk through a body, in the order in which names come into scope.

use std::mem::take;

use errframe_syntax::tokens::unary_call;
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprMethodCall, Local, Pat, Stmt};

use super::adaptors::Adapted;
use super::bindings::Binding;
use super::body::{Body, Destination, Role};
use super::callees::{called_name, variable};
use super::edits::{CALL, Edit, RUNTIME, Rank};
use super::iterators::mixes_items;
use super::macro_calls::Place;
use super::parse::{self, word};
use super::patterns::bare;
use super::results::{is_unwrap, raw};
use super::source::{Source, is_place};
use super::{leaves, names};

/// The local that holds an iterator while the runtime notes its type.
const MADE: &str = "__errframe_made";

impl VisitMut for Body<'_> {
    fn visit_expr_mut(&mut self, value: &mut Expr) {
        if let Some(slot) = self.error_branches.remove(&(&raw const *value)) {
            self.keep_error_of_branch(value, slot);
        }
        if let Some(destination) = self.destinations.remove(&(&raw const *value)) {
            self.deliver(value, destination);
        }
        if matches!(value, Expr::Call(_))
            && called_name(value).is_some_and(|it| it == "catch_unwind")
        {
            let before = format!("{RUNTIME}::caught(");
            self.edits.push(Edit::wrap(parse::range(value), Rank::Caught, before, ")".into()));
        }
        if let Some((_, panic)) = unary_call(value).filter(|(name, _)| name == "resume_unwind")
            && self.shared.catches_panics
        {
            let before = format!("{RUNTIME}::resumed(");
            self.edits.push(Edit::wrap(parse::range(panic), Rank::Mark, before, ")".into()));
        }
        if mixes_items(value) {
            // Unlike a `let`, a `match` keeps the temporaries of its value.
            let after = format!("){{{MADE}=>{{{RUNTIME}::made(&{MADE}).note();{MADE}}}}})");
            self.edits.push(Edit::wrap(parse::range(value), Rank::Made, "(match(".into(), after));
        }
        let scope = self.bindings.len();
        match value {
            Expr::Assign(it) => {
                self.assign(it);
                self.visit_expr_mut(&mut it.right);
                self.operand(&mut it.left);
                self.forget_earlier_value(&it.left);
            }
            Expr::Async(it) => self.async_block(it),
            Expr::Binary(it) => {
                [&mut it.left, &mut it.right].into_iter().for_each(|it| self.operand(it))
            }
            Expr::Call(it) => {
                self.note_maker_of_items(it);
                visit_mut::visit_expr_call_mut(self, it);
            }
            Expr::Closure(it) => self.closure(it, Adapted::default()),
            Expr::Const(_) | Expr::TryBlock(_) => {}
            Expr::Field(it) => self.operand(&mut it.base),
            Expr::ForLoop(it) => self.for_loop(it),
            Expr::If(it) => {
                self.visit_expr_mut(&mut it.cond);
                self.visit_block_mut(&mut it.then_branch);
                self.bindings.truncate(scope);
                it.else_branch.iter_mut().for_each(|(_, it)| self.visit_expr_mut(it));
            }
            Expr::Index(it) => {
                [&mut it.expr, &mut it.index].into_iter().for_each(|it| self.operand(it))
            }
            // Its names stay in scope for the rest of the condition, and for the block.
            Expr::Let(it) => {
                let subject = self.subject(&mut it.expr, &[&it.pat]);
                self.bind(&it.pat, &subject);
            }
            Expr::Macro(it) => self.walk_macro(&mut it.mac, Place::Value),
            Expr::Match(it) => {
                let patterns: Vec<_> = it.arms.iter().map(|arm| &arm.pat).collect();
                let subject = self.subject(&mut it.expr, &patterns);
                for arm in &mut it.arms {
                    self.bind(&arm.pat, &subject);
                    if let Pat::Guard(guarded) = &mut arm.pat {
                        self.visit_expr_mut(&mut guarded.guard);
                    }
                    self.visit_expr_mut(&mut arm.body);
                    self.bindings.truncate(scope);
                }
            }
            Expr::MethodCall(it) => self.method_call(it),
            Expr::RawAddr(it) => self.changed_operand(&mut it.expr),
            Expr::Reference(it) if it.mutability.is_some() => self.changed_operand(&mut it.expr),
            Expr::Reference(it) => self.operand(&mut it.expr),
            Expr::Repeat(it) => self.operand(&mut it.expr),
            Expr::Return(it) => {
                if let Some(value) = &mut it.expr {
                    leaves::of(value, &mut |leaf| {
                        self.send(leaf, Destination::Out(self.header.returns))
                    });
                    self.visit_expr_mut(value);
                }
            }
            Expr::Try(it) => {
                self.ask(&mut it.expr);
                self.visit_expr_mut(&mut it.expr);
            }
            Expr::Unary(it) => self.operand(&mut it.expr),
            Expr::While(it) => {
                visit_mut::visit_expr_while_mut(self, it);
                self.bindings.truncate(scope);
            }
            _ => visit_mut::visit_expr_mut(self, value),
        }
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        let scope = self.bindings.len();
        self.statements(&mut block.stmts);
        self.bindings.truncate(scope);
    }

    // These are evaluated while compiling, where the runtime cannot be called.
    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
}

impl Body<'_> {
    pub fn statements(&mut self, statements: &mut [Stmt]) {
        let count = statements.len();
        for (index, statement) in statements.iter_mut().enumerate() {
            match statement {
                Stmt::Expr(value, semicolon) => {
                    if let (Expr::MethodCall(call), Some(_)) = (&*value, semicolon)
                        && call.method == "push_str"
                    {
                        self.append(call);
                    }
                    self.visit_expr_mut(value);
                }
                Stmt::Item(_) => {}
                Stmt::Local(local) => self.local(local),
                Stmt::Macro(it) => {
                    // Without a semicolon it may be the block's value, at the end or under `cfg`.
                    let is_statement =
                        it.semi_token.is_some() || index + 1 < count && it.attrs.is_empty();
                    let place = if is_statement {
                        Place::Statement(parse::extent(it))
                    } else {
                        Place::Operand
                    };
                    let is_tail = it.attrs.is_empty() && !is_statement;
                    self.walk_macro(&mut it.mac, if is_tail { Place::Value } else { place });
                }
            }
        }
    }

    /// Walks an expression that may be used as a place.
    pub fn operand(&mut self, value: &mut Expr) {
        match value {
            Expr::Macro(it) => self.walk_macro(&mut it.mac, Place::Operand),
            Expr::Paren(it) => self.operand(&mut it.expr),
            _ => self.visit_expr_mut(value),
        }
    }

    fn changed_operand(&mut self, value: &mut Expr) {
        if variable(value).is_some() {
            self.distrust(value.to_token_stream());
            // A name from a pattern has no slot to distrust, and may be given another error.
            if let Some(binding) = self.binding_of_mut(value) {
                binding.error = Source::lost();
            }
        }
        self.operand(value);
    }

    fn local(&mut self, local: &mut Local) {
        let (pattern, bytes) = (local.pat.clone(), parse::extent(local));
        let name = match bare(&pattern) {
            Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none() => Some(name),
            _ => None,
        };
        let declared = name.map(|name| self.declare(name, local));
        let mut value = Binding::unknown();
        if let Some(init) = &mut local.init {
            if let Expr::Macro(it) = &mut *init.expr
                && init.diverge.is_none()
            {
                let call = &mut it.mac.clone();
                if let Some(destination) = self.destinations.remove(&(&raw const *init.expr)) {
                    self.deliver(&mut init.expr, destination);
                }
                self.walk_macro(call, Place::Statement(bytes));
            } else if declared.is_some() {
                self.visit_expr_mut(&mut init.expr);
            } else {
                value = self.subject(&mut init.expr, &[&pattern]);
            }
            init.diverge.iter_mut().for_each(|(_, it)| self.visit_expr_mut(it));
        }
        match declared {
            Some(binding) => self.bindings.push(binding),
            None => self.bind(&pattern, &value),
        }
    }

    fn method_call(&mut self, call: &mut ExprMethodCall) {
        let name = word(&call.method);
        let is_local = self.shared.known.facts.in_workspace;
        if is_unwrap(call) {
            self.unwrap(call);
        } else if names::drops_error(&name) {
            self.handled(&call.receiver);
        } else if name == "unwrap_or_else"
            && is_local
            && self.shared.may_give_up
            && !is_place(&call.receiver)
        {
            self.keep_subject(&mut call.receiver, true, true);
        } else if name == "unwrap_or_else" {
            self.handled(&call.receiver);
        }
        let mut adapted = self.adapted_closure(call);
        if names::overwrites(&name) || name == "take" && call.args.is_empty() {
            self.changed_operand(&mut call.receiver);
        } else {
            self.operand(&mut call.receiver);
        }
        if names::stores(&name) {
            self.store(call);
        }
        let count = call.args.len();
        for (index, argument) in call.args.iter_mut().enumerate() {
            if let Expr::Closure(closure) = argument
                && names::takes_plain_closure(&name)
            {
                self.roles.entry(parse::start(closure.inputs_begin.span)).or_insert(Role::Plain);
            }
            match argument {
                Expr::Closure(it) if index + 1 == count => self.closure(it, take(&mut adapted)),
                _ => self.visit_expr_mut(argument),
            }
        }
    }

    fn unwrap(&mut self, call: &mut ExprMethodCall) {
        if !is_place(&call.receiver) {
            if !called_name(&call.receiver).is_some_and(|name| names::gives_option(&name)) {
                let source = self.source_of(&mut call.receiver, false);
                self.consume("unwrap", &call.receiver, source, 0);
            }
        } else if let Some(name) = variable(&call.receiver).filter(|name| name != "self") {
            let source = self.source_of(&mut call.receiver, false);
            let row = self.row(&call.receiver);
            let before = format!("{{{CALL}.unwrap_place(&{},{},{row});", raw(&name), source.text);
            let edit = Edit::wrap(parse::range(call), Rank::Block, before, "}".into());
            self.edits.push(Edit { slots: source.slots, ..edit });
        }
    }
}
