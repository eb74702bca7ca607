//! Walks one body, and puts a call around the operand of each `?`.

use std::mem;

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprTry, Item, Macro, Type};

use super::macro_arguments;
use super::options::Options;
use super::output::Output;
use crate::arguments::{first_span, local};
use crate::site_tokens::{FUNCTION_TABLE, SiteTable};
use crate::source_text::WRITTEN_JUMP;
use errframe_syntax::exits::BreakTargets as Targets;
use errframe_syntax::exits::ExitWalk;
use errframe_syntax::position::Position;

/// Names the local that stands for the body's return type.
pub fn returns_name() -> Ident {
    local("function_returns", Span::mixed_site())
}

/// Traces another body: an `async` block that this one returns.
type TraceBody = fn(&Options, &Output, &mut Block);

pub struct Rewriter<'a> {
    pub options: &'a Options,
    pub output: &'a Output,
    pub trace_body: TraceBody,
    /// The braces of the body. A block with this span follows the rules of the user's edition.
    pub braces: Span,
    pub sites: SiteTable,
    pub uses_returns: bool,
    /// The walk is inside a closure or an `async` block, which a `?` or a `return` leaves instead.
    pub is_nested: bool,
    pub targets: Targets,
    /// The walk is inside a macro's arguments, whose text that macro may show.
    is_in_macro: bool,
    /// Counts the calls that have been put in.
    pub rewrites: usize,
}

impl<'a> Rewriter<'a> {
    pub fn new(
        options: &'a Options,
        output: &'a Output,
        braces: Span,
        trace_body: TraceBody,
    ) -> Self {
        Self {
            options,
            output,
            trace_body,
            braces,
            sites: SiteTable::named(FUNCTION_TABLE),
            uses_returns: false,
            is_nested: false,
            targets: Targets::default(),
            is_in_macro: false,
            rewrites: 0,
        }
    }

    pub fn rewrite_body(&mut self, block: &mut Block) {
        if self.options.all {
            self.visit_exit_block(block);
        } else if self.output.may_fail() {
            self.visit_block_mut(block);
        }
    }

    /// Adds a site, and returns an expression for it.
    pub fn site(&mut self, position: &Position) -> TokenStream {
        self.rewrites += 1;
        let (krate, site) = (&self.options.krate, self.sites.add(position.at, &position.code));
        if position.is_macro { quote!(#krate::__private_0_1_2::AtMacro(#site)) } else { site }
    }

    /// Returns the local for the return type, with a span whose errors point `at` the user's token.
    pub fn returns(&mut self, at: Span) -> Ident {
        self.uses_returns = true;
        let mut name = returns_name();
        name.set_span(name.span().located_at(at));
        name
    }

    fn rewrite_question(&mut self, question: &mut ExprTry) {
        let position = Position::of(&question.expr, crate::source_text::locate);
        let start = first_span(&question.expr);
        self.visit_expr_mut(&mut question.expr);
        let function = if self.is_nested || !self.output.may_fail() {
            let krate = &self.options.krate;
            quote!(#krate::__private_0_1_2::pass_unconverted)
        } else {
            let returns = self.returns(position.at);
            if self.options.all { quote!(#returns.pass_all) } else { quote!(#returns.pass) }
        };
        let (operand, site) = (as_argument(&question.expr), self.site(&position));
        // A `#[track_caller]` conversion is told where the `?` expression starts. With parentheses that
        // stand at the user's token, that is where it started before, and not at the attribute.
        let mut call = Group::new(Delimiter::Parenthesis, quote!(#function(#operand, #site)));
        call.set_span(start);
        *question.expr = Expr::Verbatim(call.into_token_stream());
    }

    /// In a macro's arguments, leaves the jump as it was written beside the new one, for `one_line`.
    fn rewrite_jump_keeping_text(&mut self, jump: &mut Expr) {
        if !self.is_in_macro {
            return self.visit_jump(jump);
        }
        let (written, before) = (jump.to_token_stream(), self.rewrites);
        self.visit_jump(jump);
        if self.rewrites > before {
            let name = Ident::new(WRITTEN_JUMP, Span::call_site());
            let text = quote!(const #name: &::core::primitive::str = ::core::stringify!(#written););
            *jump = Expr::Verbatim(quote!({ #text #jump }));
        }
    }

    fn rewrite_nested(&mut self, expression: &mut Expr) {
        let outer = (mem::replace(&mut self.is_nested, true), mem::take(&mut self.targets));
        visit_mut::visit_expr_mut(self, expression);
        (self.is_nested, self.targets) = outer;
    }
}

impl VisitMut for Rewriter<'_> {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        match expression {
            Expr::Try(question) => self.rewrite_question(question),
            Expr::Closure(_) | Expr::Async(_) | Expr::TryBlock(_) if self.options.all => {
                self.rewrite_nested(expression);
            }
            Expr::Closure(_) | Expr::Async(_) | Expr::TryBlock(_) | Expr::Const(_) => {}
            Expr::Return(_) | Expr::Break(_) if self.options.all && !self.is_nested => {
                self.rewrite_jump_keeping_text(expression);
            }
            _ => {
                self.targets.enter(expression, false);
                visit_mut::visit_expr_mut(self, expression);
                self.targets.leave();
            }
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        if self.options.all {
            let was_in_macro = mem::replace(&mut self.is_in_macro, true);
            macro_arguments::rewrite(call, |argument| {
                let before = self.rewrites;
                self.visit_expr_mut(argument);
                self.rewrites > before
            });
            self.is_in_macro = was_in_macro;
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_type_mut(&mut self, _: &mut Type) {}
}

/// Moves an expression into a call, where its own parentheses or braces would be called unused.
fn as_argument(operand: &Expr) -> TokenStream {
    match operand {
        Expr::Paren(paren) => paren.expr.to_token_stream(),
        Expr::Block(_) => quote!((#operand)),
        _ => operand.to_token_stream(),
    }
}
