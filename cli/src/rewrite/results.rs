//! Where the path of a result is, by the kind of expression that gives it.

use errframe_runtime::linked::site::{ASYNC, CLOSURE, DOWNCAST, NEXT, NOBODY};
use errframe_runtime::linked::site::{
    HANDS_ERROR, HANDS_ITEM, HIDES_ITEM, INDIRECT, INSIDE, OR_CLOSURE, STORED,
};
use errframe_syntax::tokens::unary_call;
use syn::{Expr, ExprMethodCall};

use super::body::{Body, Destination, Role};
use super::callees::{self, called_name, is_timeout, runs_code, variable};
use super::edits::{BEFORE, CALL, Edit, RUNTIME, Rank, Slot};
use super::errors::Mapped;
use super::helpers::{unless_another_fails, unless_handed_back};
use super::leaves;
use super::mentions::Mentions;
use super::names::{self, Adaptor};
use super::parse::{self, word};
use super::source::{Source, is_place};

/// Returns the argument of `Some(…)` or `Ready(…)`.
pub fn layer_argument(value: &mut Expr) -> Option<&mut Expr> {
    let is_layer = called_name(value).is_some_and(|name| name == "Some" || name == "Ready");
    match value {
        Expr::Call(call) if is_layer && call.args.len() == 1 => call.args.first_mut(),
        _ => None,
    }
}

/// Returns the part of a receiver that is evaluated last and is no place.
fn last_value(receiver: &Expr) -> &Expr {
    match receiver {
        Expr::Field(it) => last_value(&it.base),
        Expr::Index(it) if runs_code(&it.index) => &it.index,
        Expr::Index(it) => last_value(&it.expr),
        Expr::Paren(it) => last_value(&it.expr),
        Expr::Reference(it) => last_value(&it.expr),
        Expr::Unary(it) => last_value(&it.expr),
        _ => receiver,
    }
}

impl Body<'_> {
    /// `is_layered` says that the result may be inside an `Option` or a `Poll`.
    pub fn source_of(&mut self, value: &mut Expr, is_layered: bool) -> Source {
        if let Some(inner) = layer_argument(value) {
            return if is_place(inner) {
                self.source_of(inner, is_layered)
            } else {
                Source::lost()
            };
        }
        let name = called_name(value).unwrap_or_default();
        match value {
            Expr::Paren(inner) => self.source_of(&mut inner.expr, is_layered),
            Expr::Reference(inner) if is_place(&inner.expr) => {
                self.source_of(&mut inner.expr, is_layered)
            }
            Expr::Try(inner) => self.source_of_success(&mut inner.expr),
            Expr::Await(wait) => self.awaited(&wait.base),
            Expr::Macro(call) => self.source_of_macro(&call.mac),
            Expr::Call(call) if name == "Err" && call.args.len() == 1 => {
                self.source_of_new_error(&call.args[0])
            }
            Expr::Call(_) if name == "Ok" => Source::none(),
            Expr::Call(_) | Expr::MethodCall(_) if name == "block_on" => self.blocked_on(value),
            Expr::MethodCall(call) if is_parsers_expect(call) => {
                let source = self.called(value);
                Source { flags: source.flags | STORED, ..source }
            }
            Expr::MethodCall(call) if is_unwrap(call) => self.source_of_success(&mut call.receiver),
            Expr::MethodCall(call) if name == "unwrap_or" && is_success(call.args.first()) => {
                self.source_of_success(&mut call.receiver)
            }
            Expr::MethodCall(call) if name == "clone" && variable(&call.receiver).is_some() => {
                self.source_of(&mut call.receiver, is_layered)
            }
            Expr::Call(_) | Expr::MethodCall(_) => match names::adaptor(&name) {
                Some(adaptor) => self.adapted(value, adaptor, is_layered),
                None => self.error_of_option(value).unwrap_or_else(|| self.called(value)),
            },
            Expr::Path(it) if names::is_capitalized(&parse::last_word(&it.path)) => Source::none(),
            _ if leaves::branches(value) && !self.is_in_copy => {
                let slot = Slot::Result(parse::range(value).start);
                leaves::of(value, &mut |leaf| self.send(leaf, Destination::Slot(slot)));
                Source::slot(slot)
            }
            _ => self.binding_of(value).map_or_else(Source::lost, |it| it.result.clone()),
        }
    }

    /// Returns the source of a result inside `outer`, as in `timeout(…).await.context("…")?`.
    pub fn source_of_success(&mut self, outer: &mut Expr) -> Source {
        let name = called_name(outer).unwrap_or_default();
        let keeps_success = ["map_err", "ok_or", "ok_or_else"].contains(&&*name)
            || names::adaptor(&name) == Some(Adaptor::Explains);
        if let Expr::MethodCall(call) = outer
            && keeps_success
            && !call.args.iter().any(runs_code)
        {
            return self.source_of_success(&mut call.receiver);
        }
        // These give what another function returned, as it is.
        let relays = matches!(outer, Expr::Await(wait) if is_timeout(&wait.base))
            || ["map", "next", "then"].contains(&&*name);
        let source = self.source_of(outer, true).taken_out();
        Source { flags: source.flags | if relays { 0 } else { INSIDE }, ..source }
    }

    /// Returns the source of a call, which begins when its operands have been evaluated.
    fn called(&mut self, call: &Expr) -> Source {
        let name = called_name(call).unwrap_or_default();
        let (head, arguments) = match call {
            Expr::Call(call) => (&*call.func, &call.args),
            Expr::MethodCall(call) => (&*call.receiver, &call.args),
            _ => return Source::lost(),
        };
        let mut source = Source::call(self.call_key(call));
        let marked = arguments.iter().rfind(|argument| runs_code(argument));
        if let Some(operand) = marked.or_else(|| runs_code(head).then(|| last_value(head))) {
            let (before, after) = (format!("{RUNTIME}::mark("), format!(",&mut {BEFORE})"));
            source.edits.push(Edit::wrap(parse::range(operand), Rank::Mark, before, after));
            source.notes_height = false;
        }
        if names::gives_stored(&name) {
            source.flags |= STORED;
        }
        let receiver = matches!(call, Expr::MethodCall(_)).then_some(head);
        for (index, argument) in receiver.into_iter().chain(arguments).enumerate() {
            let passed = match receiver {
                Some(error) if source.callee == DOWNCAST && !runs_code(error) => {
                    Mentions::of(self, error).named()
                }
                _ => self.source_of_argument(argument),
            };
            if let Some(passed) = passed {
                let site = self.site(source.callee, 0);
                source.text =
                    format!("{}.or_argument({index},{},{site})", source.text, passed.text);
                source.slots.extend(passed.slots);
            }
        }
        if names::gives_closures_value(&name) {
            for argument in arguments.iter().filter(|it| matches!(it, Expr::Closure(_))) {
                self.function_key(argument, 1);
                source.flags |= OR_CLOSURE;
            }
        }
        match (&*name, arguments.last()) {
            // A function may have the name of an iterator's method.
            _ if receiver.is_none() && arguments.is_empty() => {}
            ("try_fold" | "try_for_each", Some(function)) if self.item_key(head) != NOBODY => {
                source.flags |= INDIRECT;
                if !matches!(function, Expr::Closure(_)) {
                    source.callee = self.function_key(function, arguments.len());
                }
            }
            ("map_or", Some(function @ Expr::Path(_))) if is_success(arguments.first()) => {
                source.callee = self.function_key(function, 1);
            }
            ("next", None) => {
                source.callee = self.item_key(head);
                source.flags |= OR_CLOSURE;
            }
            ("collect" | "product" | "sum" | "try_collect", None) => {
                source.callee = self.item_key(head);
                source.flags |= Self::item_flag(source.callee);
                let reads = |it: &str| errframe_syntax::tokens::has_word(quote::quote!(#head), it);
                source.flags |=
                    if reads("lines") || reads("read_dir") { INDIRECT } else { INDIRECT | STORED };
                // A closure that fails has left a record. A function that leaves none is not traced.
                if ![CLOSURE, NOBODY, NEXT].contains(&source.callee) {
                    source.flags &= !STORED;
                }
            }
            _ => {}
        }
        source
    }

    /// Returns the source of an argument that is plainly an error or a result.
    fn source_of_argument(&self, argument: &Expr) -> Option<Source> {
        let source = match (unary_call(argument), self.binding_of(argument)) {
            (Some((name, error)), _) if name == "Err" => self.source_of_error(error).0,
            (_, Some(binding)) if binding.is_error => binding.error.clone(),
            (_, Some(binding)) if names::is_name_of_result(&binding.name) => binding.result.clone(),
            _ => return None,
        };
        Some(source).filter(|it| it.text != Source::lost().text)
    }

    fn awaited(&mut self, future: &Expr) -> Source {
        let (mut before, after) = (format!("{RUNTIME}::polled("), format!(",&mut {BEFORE})"));
        if is_timeout(future) {
            before = format!("{RUNTIME}::polled_timeout::<{},_>(", self.call_key(future) | ASYNC);
        }
        let is_call = matches!(future, Expr::Call(_) | Expr::MethodCall(_));
        Source {
            notes_height: false,
            flags: if is_call { 0 } else { STORED },
            edits: vec![Edit::wrap(parse::range(future), Rank::Polled, before, after)],
            ..Source::call(self.future_key(future))
        }
    }

    /// An executor's own functions cannot be followed, so the future reports its output itself.
    fn blocked_on(&mut self, call: &Expr) -> Source {
        let future = match call {
            Expr::Call(call) => call.args.last(),
            Expr::MethodCall(call) => call.args.last(),
            _ => None,
        };
        // Inside an executor, the next `block_on` may take only a `Pin`.
        let is_in_executor = self.shared.name.ends_with("block_on");
        let Some(future) = future.filter(|it| !is_in_executor && !matches!(it, Expr::Reference(_)))
        else {
            return self.called(call).taken_out();
        };
        let range = parse::range(future);
        let callee = self.future_key(future);
        let (slot, site) = (Slot::Result(range.end), self.site(callee, 0));
        let (before, after) = (format!("{CALL}.keep_output("), format!(",{site},&mut {slot})"));
        let edit = Edit { slots: vec![slot], ..Edit::wrap(range, Rank::Polled, before, after) };
        Source { edits: vec![edit], ..Source::slot(slot) }
    }

    /// Returns the source of a method call that may pass on the failure of its receiver.
    fn adapted(&mut self, value: &mut Expr, adaptor: Adaptor, is_layered: bool) -> Source {
        let mut own = self.called(value);
        let Expr::MethodCall(call) = value else { return own };
        let is_error = |argument| self.binding_of(argument).is_some_and(|it| it.is_error);
        if adaptor == Adaptor::Perhaps && call.args.iter().any(is_error) {
            return Source::lost();
        }
        let mapped = match call.args.first().filter(|_| call.method == "map_err") {
            Some(function) => self.mapped_error(function),
            None => Mapped::Converted,
        };
        if let Mapped::Replaced(other) = mapped {
            return other;
        }
        let is_layered = is_layered || call.method == "transpose";
        let mut source = self.source_of(&mut call.receiver, is_layered);
        let (is_kept, is_conversion) = (!is_place(&call.receiver), call.method == "into");
        // Such a place is seldom a `Result`.
        let is_doubtful = matches!(adaptor, Adaptor::Explains | Adaptor::Perhaps);
        if !is_kept && is_doubtful && source.is_lost() {
            return own;
        }
        let closure = match call.args.first() {
            Some(Expr::Closure(closure)) => Some(parse::start(closure.inputs_begin.span)),
            _ => None,
        };
        let (role, handing) = match adaptor {
            Adaptor::Recovers if closure.is_some() => (Some(Role::TakesError), HANDS_ERROR),
            Adaptor::Chains if closure.is_some() && is_layered => {
                (Some(Role::TakesResult), HANDS_ITEM)
            }
            Adaptor::Chains => ((call.method == "and_then").then_some(Role::Followed), HIDES_ITEM),
            _ => (None, 0),
        };
        self.roles.extend(closure.zip(role));
        if role.is_some() || adaptor == Adaptor::Recovers || handing == HIDES_ITEM && is_layered {
            match call.args.first() {
                // A closure that only hands on its argument leaves no record.
                Some(Expr::Closure(it)) if variable(&it.body).is_some() => {
                    own.flags |= STORED | OR_CLOSURE
                }
                Some(Expr::Closure(_)) | None => own.flags |= OR_CLOSURE,
                Some(function) => {
                    own.callee = self.function_key(function, 1);
                    own.flags |= if own.callee == callees::key("identity", 1) { STORED } else { 0 };
                }
            }
        }
        if is_kept {
            let slot = Slot::Result(parse::start(call.method.span()));
            source.flags |= handing;
            let edits = source.into_edits(self, "keep", &call.receiver, Some(slot));
            source = Source { edits, ..Source::slot(slot) };
        } else if handing & (HANDS_ERROR | HANDS_ITEM) != 0
            && let Some(name) = variable(&call.receiver)
        {
            // The variable is looked at where it is, just before the call.
            let slot = Slot::Result(parse::start(call.method.span()));
            let before = format!(
                "{{{CALL}.keep_place(&{},{},{handing},&mut {slot});",
                raw(&name),
                source.text
            );
            let edit = Edit::wrap(parse::range(call), Rank::Block, before, "}".into());
            source.slots.push(slot);
            source =
                Source { edits: vec![Edit { slots: source.slots, ..edit }], ..Source::slot(slot) };
        }
        if let Mapped::ByHelper(variables) = &mapped {
            return unless_handed_back(source.unless_any_lost(variables), value);
        }
        match adaptor {
            _ if matches!(mapped, Mapped::GivenAway) => return unless_another_fails(source, value),
            // Its receiver may be a failure of a type that is no `Result`.
            Adaptor::Passes if is_kept && is_conversion => {
                return Source { text: source.text + ".or_lost()", ..source };
            }
            Adaptor::Passes | Adaptor::Explains => return source,
            Adaptor::Recovers => {}
            Adaptor::Chains => own.text = format!("{}.or({})", source.text, own.text),
            Adaptor::Perhaps => own.text = format!("{}.unless({})", source.text, own.text),
        }
        own.slots.extend(source.slots);
        own.edits.extend(source.edits);
        own
    }
}

fn is_success(value: Option<&Expr>) -> bool {
    value.and_then(unary_call).is_some_and(|(name, _)| name == "Ok")
}

pub fn is_unwrap(call: &ExprMethodCall) -> bool {
    matches!((&*word(&call.method), call.args.len()), ("unwrap", 0) | ("expect", 1))
}

/// Tells whether `call` reads as `self.expect(Token::Comma)` does, and not as the standard `expect`.
fn is_parsers_expect(call: &ExprMethodCall) -> bool {
    let is_own = matches!(*call.receiver, Expr::Field(_))
        || variable(&call.receiver).is_some_and(|name| name == "self");
    let has_message = matches!(call.args.first(), Some(Expr::Lit(_) | Expr::Reference(_)));
    call.method == "expect" && (is_own || !has_message)
}

/// Returns a variable's name as it can be written in any edition.
pub fn raw(name: &str) -> String {
    if name == "self" { name.into() } else { format!("r#{name}") }
}
