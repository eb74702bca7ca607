//! Macros in a body: those whose arguments can be read, and those that may return.

use std::mem;

use errframe_runtime::linked::site::{CONVERTS, ENDS_TEST, FAILS, NOBODY};
use errframe_syntax::macro_arguments::visit_arguments;
use errframe_syntax::tokens::{has_token, has_word, is_punct};
use proc_macro2::{TokenStream, TokenTree};
use syn::parse::ParseStream;
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, ExprMacro, Macro, Stmt};

use super::bindings::Binding;
use super::body::Body;
use super::callees::{awaits, called_name};
use super::edits::{CALL, Edit, RUNTIME, Rank};
use super::known::Jumps;
use super::names;
use super::parse::{self, flat, is_word, last_word};
use super::source::Source;

/// Where a macro stands.
pub enum Place {
    /// In a statement, with these bytes, that may declare names or keep temporaries alive.
    Statement(std::ops::Range<usize>),
    Value,
    /// Where it may be a place, which cannot be wrapped.
    Operand,
}

fn first_argument(call: &Macro) -> Option<Expr> {
    let first = |input: ParseStream<'_>| Ok((input.parse()?, input.parse::<TokenStream>()?).0);
    call.parse_body_with(first).ok()
}

/// Tells whether other tasks may run during the macro, so that no record tells anything.
fn may_wait(call: &Macro) -> bool {
    let name = last_word(&call.path);
    awaits(&call.tokens) || name.contains("select") || name.ends_with("join")
}

/// Returns the operand of a macro that is an old spelling of `?`.
fn tried(call: &Macro) -> Option<Expr> {
    ["tri", "try"].contains(&&*last_word(&call.path)).then(|| call.parse_body().ok())?
}

/// Returns the call at the head of a chain whose first `?` comes straight after it.
fn first_asked(value: &Expr) -> Option<&Expr> {
    match value {
        Expr::Try(it) => first_asked(&it.expr).or(Some(&it.expr)),
        Expr::Binary(it) => first_asked(&it.left),
        Expr::Field(it) => first_asked(&it.base),
        Expr::MethodCall(it) => first_asked(&it.receiver),
        Expr::Paren(it) => first_asked(&it.expr),
        Expr::Unary(it) => first_asked(&it.expr),
        _ => None,
    }
}

impl Body<'_> {
    /// Returns the source of a macro's value.
    pub fn source_of_macro(&mut self, call: &Macro) -> Source {
        let name = last_word(&call.path);
        let is_ready = name == "ready";
        // `try_opt!` is the usual name of a `?` for an `Option`, from before there was one.
        let takes_layer_off = is_ready || name == "try_opt";
        if let Some(mut operand) =
            tried(call).or_else(|| call.parse_body().ok().filter(|_| takes_layer_off))
        {
            let outer = mem::replace(&mut self.is_in_copy, true);
            let source = match is_ready {
                true => self.source_of(&mut operand, true),
                false => self.source_of_success(&mut operand),
            };
            self.is_in_copy = outer;
            return source;
        }
        let unread = if may_wait(call) { Source::lost() } else { Source::call(NOBODY) };
        self.error_made_by(call).unwrap_or(unread)
    }

    /// Returns the source of the error of a macro that is not known, if its arguments name one.
    fn error_made_by(&self, call: &Macro) -> Option<Source> {
        let named = self.error_in(call.tokens.clone())?;
        let is_sure = names::only_makes_error(&last_word(&call.path)) && !may_wait(call);
        Some(if is_sure { named } else { Source::lost() })
    }

    pub fn walk_macro(&mut self, call: &mut Macro, place: Place) {
        let name = last_word(&call.path);
        if let Some(mut operand) = tried(call) {
            self.ask(&mut operand);
            return self.visit_expr_mut(&mut operand);
        }
        let jumps = self.shared.known.jumps(&name);
        let has_exit =
            has_token(call.tokens.clone(), &|it| is_punct(it, '?') || is_word(it, &["return"]));
        if self.shared.known.inlining.contains(&name)
            && !has_exit
            && matches!(place, Place::Statement(_))
            && let Ok(mut statements) = call.parse_body_with(Block::parse_within)
        {
            if self.header.returns.surely_fails() && jumps != Jumps::Never {
                self.guard(call, jumps, has_exit, place);
            }
            // The macro may take the first word for itself, so nothing may come before that.
            let skipped = usize::from(!matches!(statements.first(), None | Some(Stmt::Local(_))));
            return self.statements(&mut statements[skipped..]);
        }
        let mut is_read = false;
        // A `?` in its arguments would set off the guard of a macro that has one.
        if !(names::shows_arguments(&name) || jumps == Jumps::Fails && has_exit) {
            let scope = self.bindings.len();
            if !names::is_plain_macro(&name) && jumps != Jumps::Fails {
                self.shadow(call.tokens.clone());
            }
            visit_arguments(call, &mut |argument| {
                is_read = true;
                self.visit_expr_mut(argument);
            });
            self.bindings.truncate(scope);
        }
        if self.header.returns.surely_fails()
            && (jumps == Jumps::Fails || !is_read && (has_exit || jumps != Jumps::Never))
        {
            self.guard(call, jumps, has_exit, place);
        }
        if !is_read && !names::is_plain_macro(&name) && jumps != Jumps::Fails {
            self.distrust(call.tokens.clone());
            if name.contains("let") || has_word(call.tokens.clone(), "let") {
                self.shadow(call.tokens.clone());
            }
        }
    }

    /// Hides the variables that a macro names, since it may bind those names anew.
    fn shadow(&mut self, tokens: TokenStream) {
        let named = self.bindings.iter().filter(|it| has_word(tokens.clone(), &it.name));
        let hidden: Vec<_> =
            named.map(|it| Binding { name: it.name.clone(), ..Binding::unknown() }).collect();
        self.bindings.extend(hidden);
    }

    /// Makes the macro a site, by a value that is dropped only if the macro jumps.
    fn guard(&mut self, call: &Macro, jumps: Jumps, has_exit: bool, place: Place) {
        let (source, is_sure) = self.source_of_jump(call, jumps, has_exit);
        let whole = Expr::Macro(ExprMacro { attrs: Vec::new(), mac: call.clone() });
        // No caller sees what a test returns, so only a jump that must be a failure ends one.
        let ends = if is_sure { self.header.ends | FAILS } else { self.header.ends & !ENDS_TEST };
        let flags = source.flags | self.row(&whole) | ends | CONVERTS;
        let site = self.site(source.callee, flags);
        let guard = format!("{CALL}.in_macro({},{site})", source.text);
        if matches!(place, Place::Value) {
            self.edits.push(Edit::braces(parse::range(call)));
        }
        let edit = match place {
            Place::Statement(bytes) => {
                let past = format!("{RUNTIME}::past(__errframe_guard_{},());", bytes.start);
                self.edits.push(Edit::insert(bytes.end, Rank::AfterStatement, past));
                let statement = format!("let __errframe_guard_{}={guard};", bytes.start);
                Edit::insert(bytes.start, Rank::BeforeStatement, statement)
            }
            Place::Value => Edit::wrap(
                parse::range(call),
                Rank::Guard,
                format!("{RUNTIME}::past({guard},"),
                ")".into(),
            ),
            // The tuple keeps the type that the place is expected to have from the value.
            Place::Operand if jumps == Jumps::PassesOn => Edit::wrap(
                parse::range(call),
                Rank::Guard,
                format!("({RUNTIME}::past({guard},"),
                "),).0".into(),
            ),
            Place::Operand => return,
        };
        self.edits.push(Edit { slots: source.slots, ..edit });
    }

    /// Returns the source of the failure with which a macro jumps, and whether a jump must be one.
    fn source_of_jump(&mut self, call: &Macro, jumps: Jumps, has_exit: bool) -> (Source, bool) {
        let tokens = flat(call.tokens.clone());
        let count = |test: &dyn Fn(&TokenTree) -> bool| tokens.iter().filter(|it| test(it)).count();
        let may_wait = may_wait(call);
        let only_fails =
            !may_wait && count(&|it| is_word(it, &["break", "continue", "return"])) == 0;
        let is_sure = only_fails && jumps != Jumps::Perhaps && !self.header.returns.is_layered();
        let argument = first_argument(call);
        let passed = match (jumps, count(&|it| is_punct(it, '?'))) {
            (Jumps::PassesOn, 0) => argument.as_ref(),
            (Jumps::Never, 1) if only_fails => argument.as_ref().and_then(first_asked),
            _ => None,
        };
        if let Some(binding) = passed.and_then(|value| self.binding_of(value)) {
            return (binding.result.clone(), is_sure);
        }
        let during = |callee| Source { callee, ..Source::named(format!("{RUNTIME}::now()")) };
        // The arguments cannot be marked, so the name must tell the call from any other in them.
        let is_alone = |value: &&Expr| {
            called_name(value).is_some_and(|name| count(&|it| is_word(it, &[&name])) == 1)
        };
        let source = match passed.filter(is_alone) {
            _ if may_wait && (has_exit || jumps != Jumps::Fails) => Source::lost(),
            Some(value) if !called_name(value).is_some_and(|it| names::gives_stored(&it)) => {
                during(self.call_key(value))
            }
            _ if has_exit || jumps == Jumps::PassesOn => during(NOBODY).taken_out(),
            _ if jumps == Jumps::Fails => self.error_from(call.tokens.clone()),
            _ => self.error_made_by(call).unwrap_or_else(|| during(NOBODY)),
        };
        (source, is_sure)
    }
}
