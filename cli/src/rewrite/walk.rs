//! The walk through a body, in the order in which names come into scope.

use errframe_runtime::linked::site::{self, ASYNC, CLOSURE, GIVES_UP, RECEIVES};
use errframe_syntax::tokens::has_word;
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Block, Expr, ExprClosure, ExprForLoop, ExprMethodCall, Generics, Local, Pat, ReturnType, Stmt,
};

use super::bindings::{Binding, alternatives, bare, elements, for_each_name, variant};
use super::body::{Body, Destination, Header, Role};
use super::callees::{awaits, called_name, runs_code, variable};
use super::edits::{CALL, Edit, RUNTIME, Rank, Slot};
use super::known::Jumps;
use super::macro_calls::Place;
use super::parse::{self, word};
use super::returns::{self, Around, Returns};
use super::sources::{Source, is_place, is_unwrap, raw};
use super::{leaves, names};

impl VisitMut for Body<'_> {
    fn visit_expr_mut(&mut self, value: &mut Expr) {
        if let Some(destination) = self.destinations.remove(&(&raw const *value)) {
            self.deliver(value, destination);
        }
        let scope = self.bindings.len();
        match value {
            Expr::Assign(it) => {
                self.assign(it);
                self.visit_expr_mut(&mut it.right);
                self.operand(&mut it.left);
                self.forget_earlier_value(&it.left);
            }
            Expr::Async(it) => {
                let is_returned =
                    self.returned_futures.contains(&parse::start(it.async_token.span));
                let header = self.header.future.clone().filter(|_| is_returned).map(|it| *it);
                let mut header = header.unwrap_or_else(|| unnamed_header(CLOSURE | ASYNC, true));
                if header.returns == Returns::Unknown && returns::has_signs(&it.block) {
                    header.returns = Returns::Result;
                }
                let edits = self.inner(header, &it.block).finish_block(&mut it.block);
                self.inner_edits.extend(edits);
            }
            Expr::Binary(it) => {
                [&mut it.left, &mut it.right].into_iter().for_each(|it| self.operand(it))
            }
            Expr::Closure(it) => self.closure(it),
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

fn unnamed_header(key: u32, is_followed: bool) -> Header {
    Header {
        key,
        returns: if is_followed { Returns::Unknown } else { Returns::Plain },
        ..Header::default()
    }
}

/// Tells whether a pattern gives a name to a result or to its error.
fn binds_failure(pattern: &Pat) -> bool {
    match variant(pattern) {
        Some((name, _)) if name == "Ok" => false,
        Some((name, inner)) if name != "Err" => binds_failure(inner),
        _ => {
            let mut binds = false;
            for_each_name(pattern, &mut |_| binds = true);
            binds
        }
    }
}

impl<'a> Body<'a> {
    pub fn statements(&mut self, statements: &mut [Stmt]) {
        let count = statements.len();
        for (index, statement) in statements.iter_mut().enumerate() {
            match statement {
                Stmt::Expr(value, _) => self.visit_expr_mut(value),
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
                    let is_tail =
                        it.attrs.is_empty() && !is_statement && self.jumps_surely(&it.mac);
                    self.walk_macro(&mut it.mac, if is_tail { Place::Value } else { place });
                }
            }
        }
    }

    fn jumps_surely(&self, call: &syn::Macro) -> bool {
        matches!(
            self.shared.known.jumps(&parse::last_word(&call.path)),
            Jumps::Fails | Jumps::PassesOn
        )
    }

    /// Walks an expression that may be used as a place.
    fn operand(&mut self, value: &mut Expr) {
        match value {
            Expr::Macro(it) => self.walk_macro(&mut it.mac, Place::Operand),
            Expr::Paren(it) => self.operand(&mut it.expr),
            _ => self.visit_expr_mut(value),
        }
    }

    fn changed_operand(&mut self, value: &mut Expr) {
        if variable(value).is_some() {
            self.distrust(value.to_token_stream());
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

    /// Walks a value that `patterns` are matched against, and returns what is known of it.
    fn subject(&mut self, value: &mut Expr, patterns: &[&Pat]) -> Binding {
        let has = |word| patterns.iter().any(|it| has_word(bare(it).to_token_stream(), word));
        if patterns.iter().any(|it| has_word(bare(it).to_token_stream(), "ref")) && has("mut") {
            self.distrust(value.to_token_stream());
        }
        let mut subject = Binding::unknown();
        if let Expr::Tuple(tuple) = value {
            let count = tuple.elems.len();
            let cases: Vec<_> = patterns
                .iter()
                .flat_map(|it| alternatives(it))
                .filter_map(|it| elements(it, count))
                .collect();
            for (index, part) in tuple.elems.iter_mut().enumerate() {
                let patterns: Vec<_> = cases.iter().map(|case| case[index]).collect();
                subject.parts.push(self.subject(part, &patterns));
            }
            return subject;
        }
        (subject.error, subject.is_error) = self.source_of_error(value);
        let mut place = &*value;
        while let Expr::Reference(syn::ExprReference { expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, .. }) = place
        {
            place = expr;
        }
        if let Some(binding) = self.binding_of(place) {
            subject = Binding { slots_at: None, ..binding.clone() };
        } else if !is_place(value) {
            // What a call gives is not the error that it was passed.
            subject.is_error &= !has("Ok") && !has("Err") && !matches!(value, Expr::Call(_));
            let binds = patterns.iter().any(|it| binds_failure(it));
            let is_received = self.shared.known.facts.in_workspace
                && has("Err")
                && (binds || self.shared.may_give_up);
            let is_whole = |it: &&Pat| matches!(bare(it), Pat::Ident(_)) || variant(it).is_some();
            if is_received || binds && (has("Err") || patterns.iter().any(is_whole)) {
                subject.result = Source::slot(self.keep_subject(value, is_received, has("Err")));
            } else if has("Ok") || has("Err") || matches!(patterns, [Pat::Wild(_)]) {
                self.handled(value);
            }
        }
        self.operand(value);
        subject
    }

    /// `is_claimed` keeps it even if its path goes no further, so that no caller takes it for a guess.
    fn keep_subject(&mut self, value: &mut Expr, is_received: bool, is_claimed: bool) -> Slot {
        let slot = Slot::Result(parse::range(value).end);
        let mut source = self.source_of(value, false);
        if is_received {
            source.flags |=
                RECEIVES | self.row(value) | if self.shared.may_give_up { GIVES_UP } else { 0 };
        }
        self.keep(value, source, slot, Some(slot).filter(|_| !is_claimed));
        slot
    }

    fn handled(&mut self, value: &Expr) {
        if matches!(value, Expr::Call(_) | Expr::MethodCall(_))
            && runs_code(value)
            && !awaits(value)
        {
            let before = format!("{RUNTIME}::handled({RUNTIME}::now(),");
            self.edits.push(Edit::wrap(parse::range(value), Rank::Handled, before, ")".into()));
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
        if names::overwrites(&name) {
            self.changed_operand(&mut call.receiver);
        } else {
            self.operand(&mut call.receiver);
        }
        for argument in &mut call.args {
            if let Expr::Closure(closure) = argument
                && names::takes_plain_closure(&name)
            {
                self.roles.entry(parse::start(closure.inputs_begin.span)).or_insert(Role::Plain);
            }
            self.visit_expr_mut(argument);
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

    fn for_loop(&mut self, it: &mut ExprForLoop) {
        let scope = self.bindings.len();
        let (pattern, items) = (parse::range(&it.pat), parse::range(&it.expr));
        let slot = Slot::Result(pattern.start);
        let site = site::calling(self.item_key(&it.expr), 0);
        let edits = [
            Edit::wrap(pattern, Rank::Block, String::new(), format!(",{slot}")),
            Edit::wrap(items, Rank::Polled, format!("{RUNTIME}::each("), format!(",{site})")),
        ];
        self.edits.extend(edits.map(|edit| Edit { serves: Some(slot), ..edit }));
        self.visit_expr_mut(&mut it.expr);
        let item = Binding::result(Source::slot(slot));
        match bare(&it.pat) {
            Pat::Tuple(pair)
                if pair.elems.len() == 2
                    && called_name(&it.expr).is_some_and(|it| it == "enumerate") =>
            {
                self.bind(&pair.elems[0], &Binding::unknown());
                self.bind(&pair.elems[1], &item);
            }
            other => self.bind(other, &item),
        }
        self.visit_block_mut(&mut it.body);
        self.bindings.truncate(scope);
    }

    /// Begins a closure or an `async` block. It cannot read our slots, since that would be a capture.
    fn inner(&mut self, header: Header, code: &impl ToTokens) -> Body<'a> {
        self.distrust(code.to_token_stream());
        let mut inner = Body::new(self.shared, header);
        let captured = |it: &Binding| Binding {
            name: it.name.clone(),
            is_error: it.is_error,
            ..Binding::unknown()
        };
        inner.bindings = self.bindings.iter().map(captured).collect();
        inner
    }

    fn closure(&mut self, closure: &mut ExprClosure) {
        let role = self.roles.get(&parse::start(closure.inputs_begin.span)).copied();
        let has_signs = returns::has_signs(&closure.body);
        let key = CLOSURE | u32::from(closure.asyncness.is_some());
        let is_followed = role != Some(Role::Plain) && runs_code(&closure.body);
        let mut header = unnamed_header(key, is_followed);
        if let (ReturnType::Type(_, declared), Expr::Block(body)) =
            (&closure.output, &*closure.body)
        {
            let around = Around {
                known: self.shared.known,
                siblings: &[],
                generics: &Generics::default(),
                has_signs,
                gives_items: false,
            };
            header.returns = returns::of(declared, around);
            header.declared = returns::spelling(declared, &body.block, self.shared.is_in_macro);
        } else if has_signs || matches!(role, Some(Role::TakesError | Role::TakesResult)) {
            header.returns = Returns::Result;
        }
        let handed = Source::named("__errframe_handed".into());
        let first = match role {
            Some(Role::TakesError) => Binding::error(handed),
            Some(Role::TakesResult) => Binding::result(handed),
            _ => Binding::unknown(),
        };
        if matches!(role, Some(Role::TakesError | Role::TakesResult)) {
            header.first = format!("let __errframe_handed={RUNTIME}::handed();");
        }
        let mut inner = self.inner(header, &closure.body);
        for (index, input) in closure.inputs.iter().enumerate() {
            inner.bind(input, &if index == 0 { first.clone() } else { Binding::unknown() });
        }
        let edits = match (&closure.output, &mut *closure.body) {
            _ if closure.constness.is_some() => Vec::new(),
            (ReturnType::Type(..), Expr::Block(body)) => inner.finish_block(&mut body.block),
            (_, body) => inner.finish_expression(body),
        };
        self.inner_edits.extend(edits);
    }
}
