//! Rewrites the arguments of the macros whose syntax is known, and marks the calls of those that hide a
//! `return`.

use errframe_syntax::macro_arguments::Family;
use errframe_syntax::position::Position;
use errframe_syntax::tokens::{has_token, is_punct, last_segment, split_attributes};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprMacro, Macro, Stmt};

use super::macro_calls::{MacroCall, Returning};
use super::rewrite::{Extent, Rewriter, parenthesized};
use super::scope::call_name;
use crate::attributes::is_cfg;
use crate::source_text::{locate, one_line};

/// A statement as it was written, and what was hoisted out of the one around it.
pub struct StatementStart {
    tokens: TokenStream,
    outer: Vec<TokenStream>,
}

impl Rewriter<'_> {
    /// Visits a statement's expression, an arm's or an exit, where a block around it changes nothing.
    pub fn visit_whole_expression(&mut self, expression: &mut Expr) {
        match expression {
            Expr::Macro(_) => self.rewrite_macro_expression(expression, true),
            _ => self.visit_expr_mut(expression),
        }
    }

    /// Visits an expression whose value is taken. Anywhere else a macro may stand for a place, or borrow
    /// a temporary, so nothing can be put around it.
    pub fn visit_value(&mut self, expression: &mut Expr) {
        match expression {
            Expr::Macro(_) => self.rewrite_macro_expression(expression, false),
            _ => self.visit_expr_mut(expression),
        }
    }

    fn rewrite_macro_expression(&mut self, expression: &mut Expr, is_whole: bool) {
        let Expr::Macro(ExprMacro { attrs, mac }) = expression else { return };
        let Some(enter) = self.rewrite_macro(mac) else { return };
        let Extent(first, last) = Extent::of(&mac.to_token_stream());
        *expression = Expr::Verbatim(if is_whole {
            // A call around a macro that never gives a value would be reported as unreachable.
            quote_spanned!(last=> #(#attrs)* { #enter; #mac })
        } else {
            let call = call_name();
            let arguments = parenthesized(quote!(#enter, #mac, &mut *#call), last);
            quote_spanned!(first=> #(#attrs)* ErrframeCall::macro_value #arguments)
        });
    }

    pub fn rewrite_macro_statement(&mut self, statement: &mut Stmt) {
        let Stmt::Macro(call) = statement else { return };
        if let Some(enter) = self.rewrite_macro(&mut call.mac) {
            let cfgs = call.attrs.iter().filter(|attribute| is_cfg(attribute));
            *statement = Stmt::Expr(Expr::Verbatim(quote!(#(#cfgs)* #enter; #call)), None);
        }
    }

    pub fn start_statement(&mut self, statement: &Stmt) -> Option<StatementStart> {
        let is_marked =
            self.catches_returns && !self.is_nested && !matches!(statement, Stmt::Item(_));
        is_marked.then(|| StatementStart {
            tokens: statement.to_token_stream(),
            outer: std::mem::take(&mut self.hoisted),
        })
    }

    /// Returns a statement that tells where a failure of the macros in the next one is to be put down.
    pub fn mark_before(&mut self, start: Option<StatementStart>) -> Option<Stmt> {
        let StatementStart { tokens, outer } = start?;
        let (attributes, tokens) = split_attributes(tokens);
        let cfgs = attributes.iter().filter(|attribute| is_cfg(attribute));
        let Extent(at, _) = Extent::of(&tokens);
        let call = |method, arguments| Extent(at, at).method_call(&call_name(), method, arguments);
        let mark = match &std::mem::replace(&mut self.hoisted, outer)[..] {
            [] if has_token(tokens, &|token| is_punct(token, '!')) => {
                call("forget_macro", quote!())
            }
            [] => return None,
            [enter] => enter.clone(),
            // Nothing tells which of them returned, so the frame is at the statement.
            _ => call(
                "enter_macro",
                self.site(&Position { at, code: String::new(), is_macro: true }),
            ),
        };
        Some(Stmt::Expr(Expr::Verbatim(quote!(#(#cfgs)* #mark;)), None))
    }

    /// Returns what must run before `call`, if it hides a `return`.
    pub fn rewrite_macro(&mut self, call: &mut Macro) -> Option<TokenStream> {
        let (mut arguments, family, returning) = match MacroCall::of(call, self.scope) {
            MacroCall::Open { arguments, family, returning } => (arguments, family, returning),
            MacroCall::Closed(Returning::Hidden) if self.catches_returns && !self.is_nested => {
                let whole = Expr::Macro(ExprMacro { attrs: Vec::new(), mac: call.clone() });
                let position = Position::of(&whole, locate);
                let site = self.site(&position);
                let extent = Extent(position.at, position.at);
                return Some(extent.method_call(&call_name(), "enter_macro", site));
            }
            MacroCall::Closed(_) => return None,
        };
        let written: Vec<_> = arguments.expressions().map(|it| it.to_token_stream()).collect();
        if self.is_quoted && matches!(&*last_segment(&call.path), "assert" | "dbg" | "debug_assert")
        {
            return None;
        }
        let before = self.rewrites;
        let was_quoted = self.is_quoted;
        self.is_quoted |= family == Family::Ours;
        for argument in arguments.expressions() {
            match family {
                Family::Select => self.visit_whole_expression(argument),
                _ => self.visit_expr_mut(argument),
            }
        }
        self.is_quoted = was_quoted;
        if self.rewrites > before {
            let rewritten: Vec<_> =
                arguments.expressions().map(|it| it.to_token_stream()).collect();
            call.tokens = match (&*last_segment(&call.path), &written[..]) {
                ("assert" | "debug_assert", [condition]) => with_message(&rewritten[0], condition),
                ("dbg", _) => {
                    self.uses_dbg = true;
                    call.path =
                        Ident::new("errframe_dbg", call.path.segments[0].ident.span()).into();
                    let written = &call.tokens;
                    quote!([#(#rewritten),*] #written)
                }
                _ => arguments.into_token_stream(),
            };
        }
        if returning == Returning::Recorded
            && !self.catches_returns
            && self.may_fail
            && let Some(state) = self.call()
        {
            self.rewrites += 1;
            let (returns, tokens) = (self.returns(), &call.tokens);
            call.tokens = quote!(@[#returns.complete] [#state] #tokens);
        }
        None
    }
}

/// Returns the arguments of an `assert!` that panics as it would for the `written` condition.
fn with_message(condition: &TokenStream, written: &TokenStream) -> TokenStream {
    let message = format!("assertion failed: {}", one_line(written));
    // A lone literal panics with a `&str`, as before, but editions differ on its braces. So do two
    // literal arguments, which the compiler folds into one; a single one it does not.
    let format = message.contains(['{', '}']).then(|| quote!("{}{}", "",));
    quote!(#condition, #format #message)
}

/// Returns a `dbg!` that takes the expressions to evaluate apart from those to print.
pub fn dbg_definition() -> TokenStream {
    quote! {
        macro_rules! errframe_dbg {
            ([$($value:expr),*] $($written:expr),* $(,)?) => {
                ($(match $value {
                    value => {
                        ::std::eprintln!(
                            "[{}:{}:{}] {} = {:#?}",
                            ::std::file!(), ::std::line!(), ::std::column!(), ::std::stringify!($written),
                            &&value as &dyn ::std::fmt::Debug,
                        );
                        value
                    }
                }),*)
            };
        }
    }
}
