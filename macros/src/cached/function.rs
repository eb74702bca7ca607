//! Checks that a function can be cached, and finds its key, result and body.

use errframe_syntax::futures::{async_block, future_output};
use errframe_syntax::tokens::has_word;
use errframe_syntax::types::{peel, return_type};
use proc_macro2::Ident;
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Error, Expr, GenericParam, ItemFn, Result, Signature, Stmt, Type};

use super::captures::Captures;
use super::key::{self, Part};
use super::options::Options;
use super::types::{borrows, is_future};

pub struct Function {
    pub item: ItemFn,
    /// Empty if there is a `key` option.
    pub parts: Vec<Part>,
    pub captures: Captures,
    /// The type that is stored.
    pub output: Type,
    pub is_async: bool,
    /// Whether async-trait has rewritten it to return `Box::pin(async move { … })`.
    pub is_boxed: bool,
}

impl Function {
    pub fn check(mut item: ItemFn, options: &Options) -> Result<Self> {
        if let Some(keyword) = &item.sig.constness {
            return Err(Error::new(keyword.span, "a `const fn` cannot be cached; remove `const`"));
        }
        let declared = return_type(&item.sig);
        let boxed = future_output(&declared)
            .filter(|_| item.sig.asyncness.is_none() && boxed_body(&mut item.block).is_some());
        let output = peel(boxed.unwrap_or(&declared)).clone();
        check_output(&output)?;
        if let Some(handle) = &options.handle {
            check_handle(handle, &item.sig)?;
        }
        if let Some((ty, _)) = options.key.as_ref().filter(|(ty, _)| borrows(ty)) {
            let advice = "a key is stored, so it cannot borrow; use an owned type";
            return Err(Error::new_spanned(ty, advice));
        }
        for value in options.builder_calls.iter().filter_map(|(_, value)| value.as_ref()) {
            check_uses_no_argument(value, &item.sig)?;
        }
        let parts = key::parts(&item.sig, options)?;
        let is_boxed = boxed.is_some();
        let captures = Captures::plan(&mut item, &parts, options, is_boxed);
        let is_async = is_boxed || item.sig.asyncness.is_some();
        Ok(Function { item, parts, captures, output, is_async, is_boxed })
    }

    /// Returns the block that computes the result, in this function or in its original.
    pub fn body_of<'a>(&self, item: &'a mut ItemFn) -> &'a mut Block {
        if self.is_boxed {
            boxed_body(&mut item.block).expect("`check` found it")
        } else {
            &mut item.block
        }
    }
}

fn boxed_body(block: &mut Block) -> Option<&mut Block> {
    let [Stmt::Expr(pinned @ Expr::Call(_), None)] = &mut block.stmts[..] else { return None };
    async_block(pinned).filter(|future| future.capture.is_some()).map(|future| &mut future.block)
}

fn check_output(output: &Type) -> Result<()> {
    let advice = if matches!(output, Type::Never(_)) {
        "this function has no result to cache; remove the attribute"
    } else if is_future(output) {
        "this would cache the future, not its result; write the function as an `async fn`"
    } else if borrows(output) {
        "a cached result outlives the call, so it cannot borrow; return an owned or `'static` value"
    } else {
        return Ok(());
    };
    Err(Error::new_spanned(output, advice))
}

fn check_uses_no_argument(option: &Expr, signature: &Signature) -> Result<()> {
    struct Names(Vec<Ident>);

    impl VisitMut for Names {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            match expr {
                Expr::Path(name) => self.0.extend(name.path.get_ident().cloned()),
                // These can bind names of their own, so they are left to the compiler.
                Expr::Block(_) | Expr::Closure(_) | Expr::If(_) | Expr::Match(_) => {}
                _ => visit_mut::visit_expr_mut(self, expr),
            }
        }
    }

    let mut names = Names(Vec::new());
    names.visit_expr_mut(&mut option.clone());
    let is_argument = |name: &&Ident| signature.inputs.iter().any(|arg| key::is_named(arg, name));
    let advice = "this option is read once for all calls, so it cannot use an argument; use a \
                  constant, a static or a function";
    names.0.iter().find(is_argument).map_or(Ok(()), |name| Err(Error::new(name.span(), advice)))
}

fn check_handle(handle: &Ident, signature: &Signature) -> Result<()> {
    let is_generic =
        signature.generics.params.iter().any(|param| !matches!(param, GenericParam::Lifetime(_)));
    let has = |keyword| has_word(signature.to_token_stream(), keyword);
    let advice = if signature.receiver().is_some() || has("Self") {
        "`handle` needs a free function; move the cached work into one, and call it from here"
    } else if is_generic || has("impl") {
        "`handle` needs a function with no generic parameters and no `impl Trait`; name the types"
    } else if *handle == signature.ident {
        "the handle is a function too; give it a name of its own"
    } else {
        return Ok(());
    };
    Err(Error::new(handle.span(), advice))
}
