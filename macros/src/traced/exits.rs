//! Puts a call around each expression that gives a body its value: the tail, and the value of a
//! `return` or of a `break` to the tail. In an `if` or a `match`, each arm gets its own.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::VisitMut;
use syn::{Attribute, Block, Expr, ExprMacro, Lifetime, Stmt};

use super::position::{Position, unary_call};
use super::rewrite::{BreakTarget, Rewriter};
use crate::arguments::is_punct;

/// Macros that never give a value, and so need no site.
const DIVERGING: [&str; 5] = ["bail", "panic", "todo", "unimplemented", "unreachable"];

impl Rewriter<'_> {
    /// Rewrites a block whose value is the body's.
    pub(super) fn rewrite_exit_block(&mut self, block: &mut Block) {
        let statements = std::mem::take(&mut block.stmts);
        // Under `#[cfg]`, an earlier statement is the tail of a build that has none of the later ones.
        let mut conditions: Vec<_> = statements.iter().rev().map_while(cfg_condition).collect();
        conditions.reverse();
        let first_conditional = statements.len() - conditions.len();
        for (index, mut statement) in statements.into_iter().enumerate() {
            let later = (index + 1).checked_sub(first_conditional).map(|at| &conditions[at..]);
            match (as_tail(&statement), later) {
                (Some(mut tail), Some([])) => {
                    self.rewrite_exit(&mut tail, true);
                    statement = Stmt::Expr(tail, None);
                }
                (Some(mut tail), Some(later)) => {
                    self.rewrite_exit(&mut tail, true);
                    self.visit_stmt_mut(&mut statement);
                    // The braces let the tail stand before other statements, until `cfg` removes them.
                    let (attributes, tail) = split_attributes(tail.into_token_stream());
                    let tail = quote_spanned!(self.braces=> { #tail });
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

    /// Rewrites a `return` or a `break`.
    pub(super) fn rewrite_jump(&mut self, jump: &mut Expr) {
        let (value, is_exit) = match jump {
            Expr::Return(jump) => (&mut jump.expr, true),
            Expr::Break(jump) => {
                let is_target = |target: &&BreakTarget| match &jump.label {
                    Some(label) => target.label.as_ref() == Some(&label.ident),
                    None => target.is_loop,
                };
                let target = self.targets.iter().rev().find(is_target);
                (&mut jump.expr, target.is_some_and(|target| target.is_exit))
            }
            _ => return,
        };
        match value {
            Some(value) if is_exit => self.rewrite_exit(value, false),
            Some(value) => self.visit_expr_mut(value),
            None => {}
        }
    }

    /// `may_diverge` says that the compiler accepts a call such as `exit(1)` here without a warning.
    fn rewrite_exit(&mut self, exit: &mut Expr, may_diverge: bool) {
        match exit {
            Expr::Block(block) => self.inside(block.label.clone(), false, true, |this| {
                this.rewrite_exit_block(&mut block.block);
            }),
            Expr::Unsafe(block) => self.rewrite_exit_block(&mut block.block),
            Expr::Group(group) => self.rewrite_exit(&mut group.expr, may_diverge),
            Expr::Paren(paren) => self.rewrite_exit(&mut paren.expr, may_diverge),
            Expr::If(branches) if branches.else_branch.is_some() => {
                self.visit_expr_mut(&mut branches.cond);
                self.rewrite_exit_block(&mut branches.then_branch);
                if let Some((_, otherwise)) = &mut branches.else_branch {
                    self.rewrite_exit(otherwise, true);
                }
            }
            Expr::Match(choice) => {
                self.visit_expr_mut(&mut choice.expr);
                for arm in &mut choice.arms {
                    // The pattern includes the guard.
                    self.visit_pat_mut(&mut arm.pat);
                    self.rewrite_exit(&mut arm.body, true);
                }
            }
            Expr::Loop(repeat) => self.inside(repeat.label.clone(), true, true, |this| {
                this.visit_block_mut(&mut repeat.body);
            }),
            _ => self.rewrite_value(exit, may_diverge),
        }
    }

    fn rewrite_value(&mut self, value: &mut Expr, may_diverge: bool) {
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
        let position = Position::of(value, true);
        let may_diverge = may_diverge && !matches!(value, Expr::Path(_) | Expr::Field(_));
        self.visit_expr_mut(value);
        let (returns, site) = (self.returns(position.at), self.site(&position));
        let mut result = value.to_token_stream();
        if may_diverge {
            result = self.hide_divergence(&result, &quote!(#returns.value()));
        }
        *value = Expr::Verbatim(quote!(#(#attributes)* #returns.leave(#result, #site)));
    }

    /// If `result` never gives a value, the call around it would be reported as unreachable. So this
    /// gives it a second branch, which never runs.
    fn hide_divergence(&self, result: &TokenStream, never_run: &TokenStream) -> TokenStream {
        // A labelled block keeps temporaries alive as long as before, which an `if` does not in editions
        // before 2024. But no plain `break` or `continue` may cross one, and a macro could hide either.
        let in_loop = self.targets.iter().any(|target| target.is_loop);
        if in_loop && may_jump(result.clone()) {
            return quote!(if true { #result } else { #never_run });
        }
        let label = Lifetime::new("'errframe_exit", Span::mixed_site());
        let other_branch = quote!(if false { break #label #never_run; });
        let block = quote_spanned!(self.braces=> { #other_branch #result });
        quote!(#label: #block)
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
    let is_cfg = |attribute: &&Attribute| attribute.path().is_ident("cfg");
    let lists = attributes.iter().filter(is_cfg).filter_map(|it| it.meta.require_list().ok());
    let conditions: Vec<_> = lists.map(|list| &list.tokens).collect();
    (!conditions.is_empty()).then(|| quote!(all(#(all(#conditions)),*)))
}

/// Splits the leading attributes from a statement or an expression.
fn split_attributes(tokens: TokenStream) -> (Vec<Attribute>, TokenStream) {
    let split = |input: ParseStream<'_>| Ok((Attribute::parse_outer(input)?, input.parse()?));
    split.parse2(tokens.clone()).unwrap_or((Vec::new(), tokens))
}
