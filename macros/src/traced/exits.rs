//! Puts a call around each of a body's exits.

use errframe_syntax::exits::{BreakTargets, ExitWalk, Tail, as_tail, can_be_failure, tails};
use errframe_syntax::futures::pinned_value;
use errframe_syntax::position::Position;
use errframe_syntax::tokens::{has_token, is_punct, split_attributes, unary_call};
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, Lifetime, Stmt};

use super::output::Output;
use super::rewrite::{Extent, Rewriter};
use crate::source_text::locate;

impl ExitWalk for Rewriter<'_> {
    fn targets(&mut self) -> &mut BreakTargets {
        &mut self.targets
    }

    fn visit_exit_block(&mut self, block: &mut Block) {
        let tails = tails(block);
        for (mut statement, tail) in std::mem::take(&mut block.stmts).into_iter().zip(tails) {
            let start = self.start_statement(&statement);
            let value = if matches!(tail, Tail::Never) { None } else { as_tail(&statement) };
            match (value, tail) {
                (Some(mut value), Tail::Unless(later)) if !self.scope.options.is_for_clippy => {
                    self.visit_exit(&mut value, true);
                    self.visit_stmt_mut(&mut statement);
                    let is_block = matches!(value, Expr::Block(_));
                    let (attributes, mut value) = split_attributes(value.into_token_stream());
                    if !is_block {
                        // The braces let it stand before other statements, until `cfg` removes them.
                        value = quote_spanned!(Extent::of(&value).1=> { #value });
                    }
                    let either = quote! {
                        #[cfg(not(#later))] #(#attributes)* #value
                        #[cfg(#later)] #statement
                    };
                    statement = Stmt::Expr(Expr::Verbatim(either), None);
                }
                (Some(mut value), _) => {
                    self.visit_exit(&mut value, true);
                    statement = Stmt::Expr(value, None);
                }
                (None, _) => self.visit_stmt_mut(&mut statement),
            }
            block.stmts.extend(self.mark_before(start));
            block.stmts.push(statement);
        }
    }

    fn visit_exit_value(&mut self, value: &mut Expr, may_diverge: bool) {
        let scope = self.scope;
        if let Some((future, output)) =
            scope.output.returned_future(&scope.options.private(), value)
        {
            self.rewrites += 1;
            return (self.trace_body)(
                &scope.inner(output, scope.fields.clone()),
                &mut future.block,
            );
        }
        if scope.options.is_for_clippy {
            return self.visit_expr_mut(value);
        }
        let future_output = scope.output.of_future();
        let is_boxed = future_output.is_some() && scope.output.is_any_boxed_future();
        match future_output.filter(|output| !output.is_partly_inferred()) {
            Some(output)
                if self.forwards_futures
                    && (can_be_failure(value)
                        || matches!(value, Expr::Call(_) | Expr::Path(_) | Expr::Struct(_))) =>
            {
                self.forward(value, &output);
            }
            // Inside the user's box, the future needs no second one.
            Some(output) if is_boxed && pinned_value(value).is_some() => {
                self.forward(pinned_value(value).expect("the guard found it"), &output);
            }
            _ if (self.may_fail || is_boxed) && can_be_failure(value) => {
                self.leave(value, may_diverge)
            }
            _ => self.visit_whole_expression(value),
        }
    }
}

impl Rewriter<'_> {
    /// Rewrites what is inside `value`, and returns its attributes, its tokens and its position.
    fn take_exit(&mut self, value: &mut Expr) -> (TokenStream, TokenStream, Extent, Position) {
        let (attributes, bare) = split_attributes(value.to_token_stream());
        if !attributes.is_empty() {
            *value = syn::parse2(bare.clone()).unwrap_or_else(|_| Expr::Verbatim(bare.clone()));
        }
        let position = Position::of(value, locate);
        self.visit_whole_expression(value);
        (quote!(#(#attributes)*), value.to_token_stream(), Extent::of(&bare), position)
    }

    fn forward(&mut self, future: &mut Expr, output: &Output) {
        let (attributes, tokens, extent, position) = self.take_exit(future);
        let (returns, site) = (output.returns(&self.scope.options.private()), self.site(&position));
        let call = extent.method_call(&returns, "forward", quote!(#tokens, #site));
        *future = Expr::Verbatim(quote!(#attributes #call));
    }

    fn leave(&mut self, value: &mut Expr, may_diverge: bool) {
        let is_value = matches!(value, Expr::Path(_) | Expr::Field(_))
            || unary_call(value).is_some_and(|(name, _)| name == "Err");
        let may_diverge = may_diverge && !is_value;
        let (attributes, tokens, extent, position) = self.take_exit(value);
        let (returns, site) = (self.returns(), self.site_and_extra(&position));
        let leave = |result| extent.method_call(&returns, "leave", quote!(#result, #site));
        // A value of the wrong type is reported as the tail of its block, in the words for a return value,
        // and not as an argument. The user's span keeps temporaries alive as long as their edition does.
        let block = |first: TokenStream| quote_spanned!(extent.1=> { #first #tokens });
        // If the value never comes, as from `exit(1)`, the call would be reported as unreachable.
        let exit = if !may_diverge {
            leave(block(quote!(();)))
        } else if self.targets.has_loop() && may_jump(&tokens) {
            let (allow, exit) = (quote!(#[allow(unreachable_code)]), leave(block(quote!(();))));
            quote_spanned!(extent.1=> { #allow #exit })
        } else {
            // A second way out of the block serves even where that lint is forbidden. With `if false`
            // in place of the pattern, `unconditional_recursion` would count it. The label is
            // numbered since one exit can hold another.
            let label = Lifetime::new(&format!("'errframe_exit_{}", self.rewrites), extent.0);
            let block = block(quote!(let () = () else { break #label #returns.value() };));
            leave(quote_spanned!(extent.0=> #label: #block))
        };
        *value = Expr::Verbatim(quote!(#attributes #exit));
    }
}

/// Tells whether `tokens` may hold a plain `break` or `continue`, which cannot cross a labelled block.
/// Any macro could hide one.
fn may_jump(tokens: &TokenStream) -> bool {
    has_token(tokens.clone(), &|token| match token {
        TokenTree::Ident(word) => word == "break" || word == "continue",
        _ => is_punct(token, '!'),
    })
}
