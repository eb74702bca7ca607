//! Walks one body, and puts a call around the operand of each `?`.
//!
//! Each call starts with a token that has the span of the operand's first, and ends with one that has
//! the span of its last. The compiler then takes the call for the user's code: its errors and its advice
//! underline the operand, and a debugger stays on that line.

use std::mem;

use errframe_syntax::exits::{BreakTargets, ExitWalk, for_each_exit};
use errframe_syntax::position::Position;
use errframe_syntax::tokens::{first_span, unary_call};
use proc_macro2::{Delimiter, Group, Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{
    Arm, BinOp, Block, Expr, ExprCall, ExprClosure, ExprTry, Item, Macro, ReturnType, Stmt, Type,
    parse_quote_spanned, token,
};

use super::output::Output;
use super::scope::{Scope, call_name, returns_name};
use crate::site_tokens::{FUNCTION_TABLE, SiteTable};
use crate::source_text::locate;

/// Traces another body: an `async` block that this one returns, or a closure that declares its type.
type TraceBody = fn(&Scope<'_>, &mut Block);

pub struct Rewriter<'a> {
    pub scope: &'a Scope<'a>,
    pub trace_body: TraceBody,
    pub may_fail: bool,
    /// The body will run as a closure or an `async` block, so that what its macros return can be caught.
    pub catches_returns: bool,
    /// The body has a local that holds the library's `Call`.
    pub has_call: bool,
    /// Each exit is a future that can be put inside another.
    pub forwards_futures: bool,
    pub sites: SiteTable,
    pub uses_returns: bool,
    pub uses_dbg: bool,
    /// The walk is inside a closure or an `async` block, which a `?` or a `return` leaves instead.
    pub is_nested: bool,
    /// The walk is in the arguments of one of our macros, which shows their text. It can see through the
    /// calls around an expression, but not through a prologue or another macro's new arguments.
    pub is_quoted: bool,
    pub targets: BreakTargets,
    /// What must run before the statement that the walk is in, for each macro that may stand for a place.
    pub hoisted: Vec<TokenStream>,
    /// Counts the changes.
    pub rewrites: usize,
}

/// The spans of the first and the last token of an expression.
#[derive(Clone, Copy)]
pub struct Extent(pub Span, pub Span);

impl Extent {
    pub fn of(tokens: &TokenStream) -> Self {
        let mut spans = tokens.clone().into_iter().map(|token| token.span());
        let first = spans.next().unwrap_or_else(Span::call_site);
        Self(first, spans.last().unwrap_or(first))
    }

    /// Returns a call of `method` on `receiver`, with this extent.
    pub fn method_call(
        self,
        receiver: &impl ToTokens,
        method: &str,
        arguments: TokenStream,
    ) -> TokenStream {
        let method = Ident::new(method, self.0);
        let arguments = parenthesized(arguments, self.1);
        quote_spanned!(self.0=> (#receiver).#method #arguments)
    }
}

pub fn parenthesized(tokens: TokenStream, span: Span) -> Group {
    let mut group = Group::new(Delimiter::Parenthesis, tokens);
    group.set_span(span);
    group
}

impl<'a> Rewriter<'a> {
    pub fn new(scope: &'a Scope<'a>, trace_body: TraceBody) -> Self {
        Self {
            scope,
            trace_body,
            may_fail: scope.output.may_fail(),
            catches_returns: false,
            has_call: false,
            forwards_futures: false,
            sites: SiteTable::named(FUNCTION_TABLE),
            uses_returns: false,
            uses_dbg: false,
            is_nested: false,
            is_quoted: false,
            targets: BreakTargets::default(),
            hoisted: Vec::new(),
            rewrites: 0,
        }
    }

    /// Adds a site, and returns the two arguments that name it.
    pub fn site(&mut self, position: &Position) -> TokenStream {
        self.rewrites += 1;
        let index = Literal::usize_unsuffixed(self.sites.add(position.at, &position.code));
        let table = self.sites.name();
        quote!(&#table, #index)
    }

    /// As `site`, with the library's `Extra` as a third argument.
    pub fn site_and_extra(&mut self, position: &Position) -> TokenStream {
        let (site, extra) = (self.site(position), self.call().unwrap_or_else(|| quote!(())));
        let private = position.is_macro.then(|| self.scope.options.private());
        match private {
            Some(private) => quote!(#site, #private::AtMacro(#extra)),
            None => quote!(#site, #extra),
        }
    }

    /// Returns a reference to the library's `Call`, if the body has one and a failure here leaves it.
    pub fn call(&self) -> Option<TokenStream> {
        let (name, star) = (call_name(), self.catches_returns.then(|| quote!(*)));
        (self.has_call && !self.is_nested).then(|| quote!(&#star #name))
    }

    /// Returns the local for the return type.
    pub fn returns(&mut self) -> Ident {
        self.uses_returns = true;
        returns_name()
    }

    fn rewrite_question(&mut self, question: &mut ExprTry) {
        let is_known = self.may_fail && !self.is_nested;
        let is_for_clippy = self.scope.options.is_for_clippy;
        if is_for_clippy && !(is_known && self.scope.may_convert_more()) {
            return self.visit_expr_mut(&mut question.expr);
        }
        let position = Position::of(&question.expr, locate);
        self.visit_expr_mut(&mut question.expr);
        let returns = if is_known {
            self.returns().into_token_stream()
        } else {
            let private = self.scope.options.private();
            quote!(#private::Returns::<()>::TYPE)
        };
        let site = self.site_and_extra(&position);
        let pass = |operand: TokenStream, Extent(first, last)| {
            // Coverage would count every line of a struct that spans the operand.
            let question = parenthesized(quote!(#operand, #returns, ERRFRAME_WAY), first);
            let arguments = parenthesized(site, last);
            quote_spanned!(first=> ErrframeQuestion #question.pass #arguments)
        };
        let operand = question.expr.to_token_stream();
        let extent = Extent::of(&operand);
        let in_macro = Extent(Span::mixed_site(), Span::mixed_site());
        *question.expr = Expr::Verbatim(if !is_for_clippy {
            pass(as_argument(&question.expr, operand), extent)
        } else if gives_io_amount(&question.expr) {
            // `unused_io_amount` looks through `or_else`.
            let private = self.scope.options.private();
            let convert = pass(quote!(#private::Err(errframe_failure)), in_macro);
            quote!(#operand.or_else(|errframe_failure| #convert))
        } else {
            // The conversion must not pass for the user's, or `needless_question_mark` would miss it.
            let call = pass(as_argument(&question.expr, operand), in_macro);
            parenthesized(call, extent.0).into_token_stream()
        });
    }

    fn rewrite_closure(&mut self, closure: &mut ExprClosure) {
        if let (ReturnType::Type(_, declared), Expr::Block(body)) =
            (&closure.output, &mut *closure.body)
        {
            let output =
                Output { declared: (**declared).clone(), is_async: closure.asyncness.is_some() };
            if output.may_fail() && !self.is_quoted {
                self.rewrites += 1;
                return (self.trace_body)(&self.scope.inner(output, None), &mut body.block);
            }
        }
        let body = mem::replace(&mut *closure.body, Expr::PLACEHOLDER);
        let mut block =
            Block { brace_token: Default::default(), stmts: vec![Stmt::Expr(body, None)] };
        self.rewrite_nested(&mut block);
        if let Some(Stmt::Expr(body, _)) = block.stmts.pop() {
            *closure.body = body;
        }
    }

    /// Rewrites the body of a closure or an `async` block whose type is left to inference.
    fn rewrite_nested(&mut self, body: &mut Block) {
        let outer = (mem::replace(&mut self.is_nested, true), mem::take(&mut self.targets));
        for_each_exit(body, &mut |exit| {
            if self.scope.options.is_for_clippy || !makes_failure(exit) {
                return;
            }
            let Extent(first, last) = Extent::of(&exit.to_token_stream());
            let site = self.site_and_extra(&Position::of(exit, locate));
            // It stays a syntax tree, since the `?`s in it are still to be rewritten.
            let mut call: ExprCall = parse_quote_spanned!(first=> errframe_pass_unconverted(#site));
            call.paren_token = token::Paren(last);
            call.args.insert(0, mem::replace(exit, Expr::PLACEHOLDER));
            *exit = Expr::Call(call);
        });
        self.visit_block_mut(body);
        (self.is_nested, self.targets) = outer;
    }
}

impl VisitMut for Rewriter<'_> {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        match expression {
            Expr::Try(question) => self.rewrite_question(question),
            Expr::Closure(closure) => self.rewrite_closure(closure),
            Expr::Async(future) => self.rewrite_nested(&mut future.block),
            Expr::TryBlock(attempt) => self.rewrite_nested(&mut attempt.block),
            Expr::Const(_) => {}
            // The length is a constant.
            Expr::Repeat(repeat) => self.visit_expr_mut(&mut repeat.expr),
            Expr::Macro(call) => {
                let enter = self.rewrite_macro(&mut call.mac);
                self.hoisted.extend(enter);
            }
            Expr::Call(call) => {
                self.visit_expr_mut(&mut call.func);
                call.args.iter_mut().for_each(|argument| self.visit_value(argument));
            }
            Expr::MethodCall(call) => {
                self.visit_expr_mut(&mut call.receiver);
                call.args.iter_mut().for_each(|argument| self.visit_value(argument));
            }
            Expr::Binary(both) if matches!(both.op, BinOp::And(_) | BinOp::Or(_)) => {
                self.visit_whole_expression(&mut both.left);
                self.visit_whole_expression(&mut both.right);
            }
            Expr::Binary(both)
                if matches!(
                    both.op,
                    BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) | BinOp::Div(_)
                ) =>
            {
                self.visit_value(&mut both.left);
                self.visit_value(&mut both.right);
            }
            Expr::Return(_) | Expr::Break(_) if !self.is_nested => self.visit_jump(expression),
            _ => {
                self.targets.enter(expression, false);
                visit_mut::visit_expr_mut(self, expression);
                self.targets.leave();
            }
        }
    }

    fn visit_arm_mut(&mut self, arm: &mut Arm) {
        self.visit_pat_mut(&mut arm.pat);
        self.visit_whole_expression(&mut arm.body);
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        for mut statement in mem::take(&mut block.stmts) {
            let start = self.start_statement(&statement);
            self.visit_stmt_mut(&mut statement);
            block.stmts.extend(self.mark_before(start));
            block.stmts.push(statement);
        }
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        match statement {
            Stmt::Expr(expression, _) => self.visit_whole_expression(expression),
            Stmt::Macro(_) => self.rewrite_macro_statement(statement),
            _ => visit_mut::visit_stmt_mut(self, statement),
        }
    }

    // The macros that come here are patterns.
    fn visit_macro_mut(&mut self, _: &mut Macro) {}

    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_type_mut(&mut self, _: &mut Type) {}
}

/// Moves an expression into a call, where its own parentheses or braces would be called unused. Those
/// of a macro are not.
fn as_argument(operand: &Expr, tokens: TokenStream) -> TokenStream {
    let inner = match operand {
        Expr::Paren(paren) => paren.expr.to_token_stream(),
        Expr::Block(_) => tokens,
        _ => return tokens,
    };
    parenthesized(inner, Span::mixed_site().located_at(first_span(operand))).into_token_stream()
}

/// Tells whether `exit` makes an error or changes one. Any other failure that a closure gives has a frame
/// from the function that it called.
fn makes_failure(exit: &Expr) -> bool {
    const METHODS: [&str; 5] = ["context", "map_err", "ok_or", "ok_or_else", "with_context"];
    const DETAILS: [&str; 4] = ["attach", "with_field", "with_help", "with_kind"];
    match exit {
        Expr::MethodCall(call) if call.attrs.is_empty() => {
            let is_one_of = |names: &[&str]| names.iter().any(|name| call.method == name);
            is_one_of(&METHODS) || is_one_of(&DETAILS) && makes_failure(&call.receiver)
        }
        Expr::Call(call) if call.attrs.is_empty() => {
            unary_call(exit).is_some_and(|(name, _)| name == "Err")
        }
        _ => false,
    }
}

fn gives_io_amount(operand: &Expr) -> bool {
    match operand {
        Expr::Await(wait) => gives_io_amount(&wait.base),
        Expr::MethodCall(call) => ["read", "read_vectored", "write", "write_vectored"]
            .iter()
            .any(|name| call.method == name),
        _ => false,
    }
}
