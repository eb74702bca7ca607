//! Puts a call around each of a body's exits.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::VisitMut;
use syn::{Attribute, Block, Expr, ExprMacro, Lifetime, Stmt};

use super::rewrite::Rewriter;
use crate::arguments::is_punct;
use crate::attributes::is_cfg;
use errframe_syntax::exits::BreakTargets as Targets;
use errframe_syntax::exits::ExitWalk;
use errframe_syntax::position::Position;
use errframe_syntax::tokens::unary_call;

/// Macros that never give a value, and so need no site.
const DIVERGING: [&str; 5] = ["bail", "panic", "todo", "unimplemented", "unreachable"];

impl ExitWalk for Rewriter<'_> {
    fn targets(&mut self) -> &mut Targets {
        &mut self.targets
    }

    fn visit_exit_block(&mut self, block: &mut Block) {
        let statements = std::mem::take(&mut block.stmts);
        // Under `#[cfg]`, an earlier statement is the tail of a build that has none of the later ones.
        let mut conditions: Vec<_> = statements.iter().rev().map_while(cfg_condition).collect();
        conditions.reverse();
        let first_conditional = statements.len() - conditions.len();
        for (index, mut statement) in statements.into_iter().enumerate() {
            let later = (index + 1).checked_sub(first_conditional).map(|at| &conditions[at..]);
            match (as_tail(&statement), later) {
                (Some(mut tail), Some([])) => {
                    self.visit_exit(&mut tail, true);
                    statement = Stmt::Expr(tail, None);
                }
                (Some(mut tail), Some(later)) => {
                    self.visit_exit(&mut tail, true);
                    self.visit_stmt_mut(&mut statement);
                    let is_block = matches!(tail, Expr::Block(_));
                    let (attributes, mut tail) = split_attributes(tail.into_token_stream());
                    if !is_block {
                        // The braces let it stand before other statements, until `cfg` removes them.
                        tail = quote_spanned!(self.braces=> { #tail });
                    }
                    let either = quote! {
                        #[cfg(not(any(#(#later),*)))] #(#attributes)* #tail
                        #[cfg(any(#(#later),*))] #statement
                    };
                    statement = Stmt::Expr(Expr::Verbatim(either), None);
                }
                _ => self.visit_stmt_mut(&mut statement),
            }
            block.stmts.push(statement);
        }
    }

    fn visit_exit_value(&mut self, value: &mut Expr, may_diverge: bool) {
        if let Some((future, output)) = self.output.returned_future(&self.options.krate, value) {
            return (self.trace_body)(self.options, &output, &mut future.block);
        }
        if !(self.output.may_fail() && can_be_failure(value)) {
            return self.visit_expr_mut(value);
        }
        let (attributes, bare) = split_attributes(value.to_token_stream());
        if !attributes.is_empty() {
            *value = syn::parse2(bare)
                .unwrap_or_else(|error| Expr::Verbatim(error.into_compile_error()));
        }
        let position = Position::of(value, crate::source_text::locate);
        let may_diverge = may_diverge && !matches!(value, Expr::Path(_) | Expr::Field(_));
        self.visit_expr_mut(value);
        let (returns, site) = (self.returns(position.at), self.site(&position));
        // A call for the site could unwind, and the `drop` of the result on that path would keep the
        // compiler from building the result in the caller's memory.
        let leave = |result| quote!(#returns.leave(#result, const { #site }));
        let mut exit = leave(value.to_token_stream());
        // If the value never comes, as from `exit(1)`, the call would be reported as unreachable.
        // A block with the user's span keeps temporaries alive for as long as their edition does.
        if may_diverge && self.may_leave_loop(value) {
            let allow = quote!(#[allow(unreachable_code, clippy::diverging_sub_expression)]);
            exit = quote_spanned!(self.braces=> { #allow #exit });
        } else if may_diverge {
            // A second branch, which never runs, serves even where that lint is forbidden. The
            // block's span starts at its label, which is numbered since one exit can hold another.
            let label = Lifetime::new(&format!("'__errframe_exit_{}", self.rewrites), self.braces);
            let other_branch = quote!(if false { break #label #returns.value(); });
            exit = leave(quote_spanned!(self.braces=> #label: { #other_branch #value }));
        }
        *value = Expr::Verbatim(quote!(#(#attributes)* #exit));
    }
}

impl Rewriter<'_> {
    /// Returns whether `value` may hold a plain `break` or `continue`, which cannot cross a labelled
    /// block. Any macro could hide one.
    fn may_leave_loop(&self, value: &Expr) -> bool {
        self.targets.has_loop() && may_jump(value.to_token_stream())
    }
}

/// Returns the expression that `statement` would give its block as the last one.
fn as_tail(statement: &Stmt) -> Option<Expr> {
    match statement {
        Stmt::Expr(tail, None) => Some(tail.clone()),
        Stmt::Macro(tail) if tail.semi_token.is_none() => {
            Some(Expr::Macro(ExprMacro { attrs: tail.attrs.clone(), mac: tail.mac.clone() }))
        }
        _ => None,
    }
}

/// Returns `false` for what is plainly a success, has no value, or has some other type.
fn can_be_failure(value: &Expr) -> bool {
    match value {
        Expr::Call(_) => unary_call(value).is_none_or(|(name, _)| name != "Ok"),
        Expr::Macro(call) => {
            let name = call.mac.path.segments.last().map(|last| &last.ident);
            !name.is_some_and(|name| DIVERGING.iter().any(|diverging| name == diverging))
        }
        Expr::Await(_) | Expr::Field(_) | Expr::Index(_) | Expr::MethodCall(_) => true,
        Expr::Binary(_) | Expr::Path(_) | Expr::Try(_) | Expr::Unary(_) => true,
        _ => false,
    }
}

fn may_jump(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match &token {
        TokenTree::Group(group) => may_jump(group.stream()),
        TokenTree::Ident(word) => word == "break" || word == "continue",
        _ => is_punct(&token, '!'),
    })
}

/// Returns the condition under which `statement` is compiled, if it has one.
fn cfg_condition(statement: &Stmt) -> Option<TokenStream> {
    let (attributes, _) = split_attributes(statement.to_token_stream());
    let lists =
        attributes.iter().filter(|it| is_cfg(it)).filter_map(|it| it.meta.require_list().ok());
    let conditions: Vec<_> = lists.map(|list| &list.tokens).collect();
    (!conditions.is_empty()).then(|| quote!(all(#(all(#conditions)),*)))
}

/// Splits the leading attributes from a statement or an expression.
fn split_attributes(tokens: TokenStream) -> (Vec<Attribute>, TokenStream) {
    let split = |input: ParseStream<'_>| Ok((Attribute::parse_outer(input)?, input.parse()?));
    split.parse2(tokens.clone()).unwrap_or((Vec::new(), tokens))
}
