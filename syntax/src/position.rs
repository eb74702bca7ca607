//! Where the frame of an expression stands, and what text it shows.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Expr, ExprMethodCall};

use crate::source_text::{Locate, site_text};
use crate::spliced::without_spliced;
use crate::tokens::{first_span, unary_call};

/// The place and the text of a site.
pub struct Position {
    /// The token whose line and column the frame shows.
    pub at: Span,
    /// One line, with no string literal's contents.
    pub code: String,
    /// The failure comes from a macro call at this position, which may have recorded it.
    pub is_macro: bool,
}

impl Position {
    /// Describes the operand of a `?`, or a value that is returned.
    pub fn of(expression: &Expr, locate: Locate) -> Self {
        let written = without_spliced(&expression.to_token_stream(), locate);
        let written = written.and_then(|tokens| syn::parse2(tokens).ok());
        let expression = written.as_ref().unwrap_or(expression);
        // `context` adds a frame of its own, at its name. The report makes one line of two frames
        // that stand there, under the message, which the text therefore need not repeat.
        if let Some(call) = context_call(expression) {
            let code = site_text(&call.receiver.to_token_stream(), locate);
            return Self { at: call.method.span(), code, is_macro: false };
        }
        // The `?`s of one chain all start at its head. Each later one stands at its own call instead.
        if let Some(tokens) = last_call_after_question(expression) {
            return Self {
                code: site_text(&tokens, locate),
                at: first_span(tokens),
                is_macro: false,
            };
        }
        let from_macro = starting_with_macro(expression);
        let tokens = from_macro.unwrap_or(expression).to_token_stream();
        Self {
            code: site_text(&tokens, locate),
            at: first_span(tokens),
            is_macro: from_macro.is_some(),
        }
    }
}

/// Returns the call of `context` that `expression` ends with, apart from details, which add no frame.
fn context_call(expression: &Expr) -> Option<&ExprMethodCall> {
    let Expr::MethodCall(call) = expression else { return None };
    match &*call.method.to_string() {
        "context" | "with_context" => Some(call),
        "attach" | "with_field" | "with_help" | "with_kind" => context_call(&call.receiver),
        _ => None,
    }
}

/// If `expression` is a chain with a `?` in it, returns its last method call, without the receiver.
fn last_call_after_question(expression: &Expr) -> Option<TokenStream> {
    match expression {
        Expr::Await(wait) => {
            let (call, dot, keyword) =
                (last_call_after_question(&wait.base)?, wait.dot_token, wait.await_token);
            Some(quote!(#call #dot #keyword))
        }
        Expr::MethodCall(call) if has_question(&call.receiver) => {
            let ExprMethodCall { method, turbofish, paren_token, args, .. } = call;
            let mut tokens = quote!(#method #turbofish);
            paren_token.surround(&mut tokens, |inside| args.to_tokens(inside));
            Some(tokens)
        }
        _ => None,
    }
}

fn has_question(chain: &Expr) -> bool {
    match chain {
        Expr::Try(_) => true,
        Expr::Await(wait) => has_question(&wait.base),
        Expr::Field(field) => has_question(&field.base),
        Expr::Index(index) => has_question(&index.expr),
        Expr::MethodCall(call) => has_question(&call.receiver),
        _ => false,
    }
}

/// Returns the `name!(…)` or `name!(…).method()` that `expression` is, or that it wraps in an `Err`.
fn starting_with_macro(expression: &Expr) -> Option<&Expr> {
    match expression {
        Expr::Macro(_) => Some(expression),
        Expr::Group(group) => starting_with_macro(&group.expr),
        Expr::Paren(paren) => starting_with_macro(&paren.expr),
        Expr::MethodCall(call) => {
            let found = starting_with_macro(&call.receiver)?;
            Some(if std::ptr::eq(found, &*call.receiver) { expression } else { found })
        }
        _ => {
            let (name, argument) = unary_call(expression)?;
            starting_with_macro(argument).filter(|_| ["Err", "Ready", "Some"].contains(&&*name))
        }
    }
}
