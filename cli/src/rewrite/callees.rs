//! Which function a call or a future runs, as far as its spelling tells.

use errframe_runtime::linked::site::{self, ANYBODY, ASYNC, CLOSURE, NOBODY};
use errframe_syntax::tokens::is_punct;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::Expr;
use syn::visit::{self, Visit};

use super::body::{Body, Role};
use super::edits::RUNTIME;
use super::macro_rules::{is_metavariable, stringified};
use super::names::{self, is_capitalized, is_trivial};
use super::parse::{self, flat, is_word, last_word, word};

/// The first of the numbers that stand for a key which only the expansion of a macro can tell.
pub const LATE: u32 = 8;

/// Returns a constant expression for the key of the function that a metavariable names.
pub fn late_key(name: &str, arguments: usize) -> String {
    format!("{RUNTIME}::site::key({},{arguments})", stringified(name))
}

/// The standard library's function of the one name only calls the user's of the other.
pub fn usual_name(name: &str) -> &str {
    match name {
        "from_str" => "parse",
        "try_from" => "try_into",
        other => other,
    }
}

pub fn key(name: &str, arguments: usize) -> u32 {
    site::key(if arguments == 1 { usual_name(name) } else { name }, arguments)
}

/// Returns the last name in the path of a function that is called, or the name of a method.
pub fn called_name(call: &Expr) -> Option<String> {
    match call {
        Expr::Call(call) => match &*call.func {
            Expr::Path(function) => Some(last_word(&function.path)),
            _ => None,
        },
        Expr::MethodCall(call) => Some(word(&call.method)),
        Expr::Macro(call) => Some(last_word(&call.mac.path)),
        _ => None,
    }
}

/// Tells whether `future` reads as `timeout(…, inner)`, which puts the output of `inner` in an `Ok`.
pub fn is_timeout(future: &Expr) -> bool {
    matches!(future, Expr::Call(_))
        && called_name(future).is_some_and(|name| name == "timeout" || name == "timeout_at")
}

/// Returns `false` for a value that is plainly no `Result`, and none inside an `Option` or a `Poll`.
pub fn can_be_result(value: &Expr) -> bool {
    let name = called_name(value).unwrap_or_default();
    match value {
        Expr::Call(_) | Expr::Macro(_) if names::never_returns(&name) || name == "bail" => false,
        Expr::Call(_) => !is_capitalized(&name) || name == "Err" || name == "Ok",
        Expr::Macro(_) => !["format", "format_args", "matches", "pin", "vec"].contains(&&*name),
        Expr::Unary(it) => matches!(it.op, syn::UnOp::Deref(_)),
        Expr::Await(_) | Expr::Field(_) | Expr::Index(_) | Expr::MethodCall(_) => true,
        Expr::Path(_) | Expr::Try(_) => true,
        _ => false,
    }
}

/// Tells whether a function may fail while `value` is evaluated, or another task may run.
pub fn runs_code(value: &Expr) -> bool {
    struct Search(bool);
    impl Visit<'_> for Search {
        fn visit_expr(&mut self, value: &Expr) {
            match value {
                Expr::Async(_) | Expr::Closure(_) | Expr::Const(_) => return,
                Expr::Await(_) | Expr::ForLoop(_) => self.0 = true,
                Expr::Call(_) | Expr::MethodCall(_) => {
                    self.0 |= !called_name(value).is_some_and(|name| is_trivial(&name));
                }
                _ => {}
            }
            if !self.0 {
                visit::visit_expr(self, value);
            }
        }

        fn visit_macro(&mut self, call: &syn::Macro) {
            self.0 |=
                !names::is_plain_macro(&last_word(&call.path)) || runs_code_in(call.tokens.clone());
        }
    }
    let mut search = Search(false);
    search.visit_expr(value);
    search.0
}

/// As [`runs_code`], for tokens of unknown syntax.
pub fn runs_code_in(tokens: TokenStream) -> bool {
    let tokens = flat(tokens);
    let is_call = |pair: &[TokenTree]| match pair {
        [before, TokenTree::Group(it)] if it.delimiter() == Delimiter::Parenthesis => {
            match before {
                TokenTree::Ident(name) => !is_trivial(&word(name)),
                other => is_punct(other, '>') || is_punct(other, '!'),
            }
        }
        _ => false,
    };
    tokens.windows(2).any(is_call) || tokens.iter().any(|it| is_word(it, &["await"]))
}

pub fn awaits(syntax: &impl ToTokens) -> bool {
    errframe_syntax::tokens::has_word(syntax.to_token_stream(), "await")
}

/// Returns the name that `value` is, if it can be a variable's.
pub fn variable(value: &Expr) -> Option<String> {
    let Expr::Path(path) = value else { return None };
    path.path
        .get_ident()
        .map(word)
        .filter(|name| !is_capitalized(name) && !is_metavariable(name) && path.qself.is_none())
}

impl Body<'_> {
    fn key(&mut self, name: &str, arguments: usize) -> u32 {
        if !is_metavariable(name) {
            return key(name, arguments);
        }
        self.late_keys.push(late_key(name, arguments));
        LATE + 2 * (self.late_keys.len() as u32 - 1)
    }

    /// Returns the expression for the constant of a site.
    pub fn site(&self, callee: u32, flags: u64) -> String {
        match callee.checked_sub(LATE).and_then(|offset| self.late_keys.get(offset as usize / 2)) {
            Some(key) => format!(
                "{{const SITE: u64={RUNTIME}::site::calling({key}|{},{flags});SITE}}",
                callee & ASYNC
            ),
            None => site::calling(callee, flags).to_string(),
        }
    }

    /// Returns the key of what runs when `function` is called with so many arguments.
    pub fn function_key(&mut self, function: &Expr, arguments: usize) -> u32 {
        match function {
            Expr::Closure(closure) => {
                self.roles.entry(parse::start(closure.inputs_begin.span)).or_insert(Role::Followed);
                CLOSURE
            }
            Expr::Paren(inner) => self.function_key(&inner.expr, arguments),
            Expr::Reference(inner) => self.function_key(&inner.expr, arguments),
            Expr::Path(path) if self.binding_of(function).is_none() => {
                let name = last_word(&path.path);
                let is_imported = path.path.segments.len() == 1;
                let known = self.shared.known;
                self.key(if is_imported { known.original(&name) } else { &name }, arguments)
            }
            _ => ANYBODY,
        }
    }

    pub fn call_key(&mut self, call: &Expr) -> u32 {
        match call {
            Expr::Call(call) => self.function_key(&call.func, call.args.len()),
            Expr::MethodCall(call) => self.key(&word(&call.method), call.args.len() + 1),
            _ => NOBODY,
        }
    }

    /// Returns the key of the function whose future this is.
    pub fn future_key(&mut self, future: &Expr) -> u32 {
        const DECORATORS: [&str; 7] = [
            "as_mut",
            "boxed",
            "boxed_local",
            "fuse",
            "in_current_span",
            "instrument",
            "into_future",
        ];
        let name = called_name(future).unwrap_or_default();
        let key = match future {
            Expr::Async(_) => CLOSURE,
            Expr::Paren(inner) => self.future_key(&inner.expr),
            Expr::Reference(inner) => self.future_key(&inner.expr),
            Expr::MethodCall(call) if DECORATORS.contains(&&*name) => {
                self.future_key(&call.receiver)
            }
            Expr::Call(call) if name == "pin" || is_timeout(future) => {
                call.args.last().map_or(NOBODY, |inner| self.future_key(inner))
            }
            Expr::Macro(call) if name == "pin" => {
                call.mac.parse_body().map_or(NOBODY, |inner| self.future_key(&inner))
            }
            Expr::Call(_) | Expr::MethodCall(_) => self.call_key(future),
            _ => self.binding_of(future).and_then(|it| it.future).unwrap_or(ANYBODY),
        };
        key | ASYNC
    }
}
