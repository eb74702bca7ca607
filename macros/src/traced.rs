//! `#[traced]`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::{self, VisitMut};
use syn::{
    Block, Error, Expr, ImplItem, Item, Pat, Path, Result, ReturnType, Signature, Stmt, Token,
    parse_quote,
};

use crate::arguments::local;
use crate::site_tokens::site;
use crate::source_text::one_line;
use crate::type_syntax::may_be_maybe;

/// The label that the cache attributes put on the body that they have moved.
const CACHED_BODY: &str = "__errframe_body";

pub fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    trace_item(options, item.clone()).unwrap_or_else(|error| {
        let error = error.into_compile_error();
        quote!(#error #item)
    })
}

fn trace_item(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let krate = crate_path.parse2(options)?;
    let mut item: Item = syn::parse2(item)?;
    match &mut item {
        Item::Fn(function) => trace_function(&krate, &function.sig, &mut function.block),
        Item::Impl(block) => {
            for member in &mut block.items {
                if let ImplItem::Fn(method) = member {
                    trace_function(&krate, &method.sig, &mut method.block);
                }
            }
        }
        _ => {
            let advice = "`#[traced]` goes on a function with a body, or on an `impl` block";
            return Err(Error::new(Span::call_site(), advice));
        }
    }
    Ok(item.into_token_stream())
}

fn crate_path(input: ParseStream<'_>) -> Result<TokenStream> {
    const ADVICE: &str = "the only option of `#[traced]` is `crate = path`, given once";
    if input.is_empty() {
        return Ok(quote!(::errframe));
    }
    input.parse::<Token![crate]>().map_err(|error| Error::new(error.span(), ADVICE))?;
    input.parse::<Token![=]>()?;
    let path = input.call(Path::parse_mod_style)?;
    input.parse::<Option<Token![,]>>()?;
    if input.is_empty() { Ok(path.into_token_stream()) } else { Err(input.error(ADVICE)) }
}

fn trace_function(krate: &TokenStream, signature: &Signature, block: &mut Block) {
    if !matches!(&signature.output, ReturnType::Type(_, declared) if may_be_maybe(declared)) {
        return;
    }
    let mut tracer = Tracer { krate, returns: local("returns", Span::mixed_site()), found: false };
    match async_trait_body(signature, block) {
        // async-trait's first statement gives the block its type, and has to stay first.
        Some(body) => tracer.trace_body(body, 1),
        None => tracer.trace_body(block, 0),
    }
    CachedBodies(tracer).visit_block_mut(block);
}

/// Returns the block in `Box::pin(async move { … })`, if async-trait has been here first.
fn async_trait_body<'a>(signature: &Signature, block: &'a mut Block) -> Option<&'a mut Block> {
    signature.generics.lifetimes().find(|parameter| parameter.lifetime.ident == "async_trait")?;
    let Stmt::Expr(Expr::Call(pin), None) = block.stmts.last_mut()? else {
        return None;
    };
    match pin.args.first_mut()? {
        Expr::Async(future) => Some(&mut future.block),
        _ => None,
    }
}

/// Rewrites each `?` that returns from one body.
struct Tracer<'a> {
    krate: &'a TokenStream,
    returns: Ident,
    found: bool,
}

impl Tracer<'_> {
    fn trace_body(&mut self, body: &mut Block, first_statement: usize) {
        // The attribute is on both the method and its `impl`.
        let is_ours = |statement: &Stmt| {
            matches!(statement, Stmt::Local(binding)
                if matches!(&binding.pat, Pat::Ident(name) if name.ident == self.returns))
        };
        if body.stmts.iter().any(is_ours) {
            return;
        }
        self.found = false;
        self.visit_block_mut(body);
        if self.found {
            let Self { krate, returns, .. } = self;
            let prologue: Vec<Stmt> = parse_quote! {
                let #returns = &#krate::__private::Returns::UNKNOWN;
                if false { return #returns.value(); }
            };
            // Clippy objects to an item after a statement.
            let is_item = |statement: &&Stmt| matches!(statement, Stmt::Item(_));
            let at =
                first_statement + body.stmts[first_statement..].iter().take_while(is_item).count();
            body.stmts.splice(at..at, prologue);
        }
    }
}

impl VisitMut for Tracer<'_> {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        match expression {
            Expr::Closure(_) | Expr::Async(_) | Expr::Const(_) | Expr::TryBlock(_) => {}
            Expr::Try(question) => {
                let (at, code) = describe(&question.expr);
                let site = site(self.krate, Some(at), Some(&code));
                self.visit_expr_mut(&mut question.expr);
                let mut returns = self.returns.clone();
                returns.set_span(returns.span().located_at(at));
                let operand = as_argument(&question.expr);
                *question.expr = Expr::Verbatim(quote!(#returns.pass(#operand, #site)));
                self.found = true;
            }
            _ => visit_mut::visit_expr_mut(self, expression),
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}

/// Moves the operand of `?` into a call, where its own parentheses or braces would be called unused.
fn as_argument(operand: &Expr) -> TokenStream {
    match operand {
        Expr::Paren(paren) => paren.expr.to_token_stream(),
        Expr::Block(_) => quote!((#operand)),
        _ => operand.to_token_stream(),
    }
}

/// Returns the position and the text of the frame for `operand?`.
fn describe(operand: &Expr) -> (Span, String) {
    // `context` adds a frame of its own, at its name. The report makes one line of two frames that
    // stand there, under the message, which the text therefore need not repeat.
    if let Expr::MethodCall(call) = operand
        && (call.method == "context" || call.method == "with_context")
    {
        return (call.method.span(), one_line(&call.receiver.to_token_stream()));
    }
    let tokens = operand.to_token_stream();
    let code = one_line(&tokens);
    (tokens.into_iter().next().map_or_else(Span::call_site, |first| first.span()), code)
}

/// Finds a body that a cache attribute has moved into a closure.
struct CachedBodies<'a>(Tracer<'a>);

impl VisitMut for CachedBodies<'_> {
    fn visit_expr_block_mut(&mut self, block: &mut syn::ExprBlock) {
        if block.label.as_ref().is_some_and(|label| label.name.ident == CACHED_BODY) {
            self.0.trace_body(&mut block.block, 0);
        }
        visit_mut::visit_expr_block_mut(self, block);
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
