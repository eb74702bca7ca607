//! Whether a function can fail, as far as its spelling tells.
//!
//! The attribute is harmless on a function that cannot fail, so a doubt counts as a yes.

use std::collections::HashSet;

use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, FnArg, ImplItem, Item, Macro, ReturnType, Signature, Stmt, Type, TypePath};

use crate::futures::future_output;
use crate::macro_arguments::visit_arguments;
use crate::tokens::last_segment;
use crate::types::{last_type_argument, peel};

/// Types that `?` works on, though not to pass on an error of their own.
const NOT_RESULTS: [&str; 2] = ["Option", "ControlFlow"];

/// What one function shows of failing.
pub struct Signs {
    /// The names in its return type that may stand for a `Result`: see [`yielded`].
    yields: Vec<String>,
    /// Its body proves the first of those names a `Result`, by a `?`, an `Ok` or an `Err`.
    proves_result: bool,
    /// Its body may pass a failure on, if only out of a closure or an `async` block.
    has_exit: bool,
}

impl Signs {
    /// `siblings` are the members of its `impl`, among which `Self::Output` is looked up.
    pub fn of(signature: &Signature, body: &Block, siblings: &[ImplItem]) -> Self {
        let mut search = Search::default();
        search.visit_block_mut(&mut body.clone());
        let mut signs =
            Self { yields: Vec::new(), proves_result: false, has_exit: search.closure_exit };
        if let ReturnType::Type(_, declared) = &signature.output
            && !is_formatting(signature, declared)
        {
            signs.yields = yielded(declared, siblings, search.has_async_block);
            if !last_name(declared).is_some_and(|name| NOT_RESULTS.contains(&&*name)) {
                signs.proves_result = search.own_exit
                    || matches!(body.stmts.last(), Some(Stmt::Expr(tail, None)) if is_ok_or_err(tail));
                signs.has_exit |= signs.proves_result || search.macro_exit;
            }
        }
        signs
    }
}

/// The names of the workspace's types that stand for a `Result`.
#[derive(Default)]
pub struct ResultNames {
    known: HashSet<String>,
    /// Structs and enums. One called `SearchResult` is no `Result`.
    declared: HashSet<String>,
}

impl ResultNames {
    /// `aliases` pairs each new name with the name that it stands for.
    pub fn learn<'a>(
        declared: impl Iterator<Item = &'a String>,
        aliases: impl Iterator<Item = &'a (String, String)> + Clone,
        functions: impl Iterator<Item = &'a Signs>,
    ) -> Self {
        // An alias from another crate shows what it is in the bodies of functions that return it.
        let shown =
            functions.filter_map(|signs| signs.yields.first().filter(|_| signs.proves_result));
        let mut names = Self {
            known: shown.cloned().chain(["Result", "Maybe"].map(String::from)).collect(),
            declared: declared.cloned().collect(),
        };
        while let Some((alias, _)) = (aliases.clone())
            .find(|(alias, original)| !names.known.contains(alias) && names.contains(original))
        {
            names.known.insert(alias.clone());
        }
        names
    }

    /// Tells whether `name` stands for a `Result`.
    pub fn contains(&self, name: &str) -> bool {
        self.known.contains(name) || name.ends_with("Result") && !self.declared.contains(name)
    }

    /// Tells whether the function that shows these signs can fail.
    pub fn can_fail(&self, signs: &Signs) -> bool {
        signs.has_exit || signs.yields.iter().any(|name| self.contains(name))
    }
}

/// Returns the name of a type, and those of what it gives in the end if it is a future, a `Poll`
/// or an `Option`: `Maybe`, for `Pin<Box<dyn Future<Output = Maybe<u8>>>>`. With `may_be_future`,
/// a generic type of any name is taken for a future of its last argument.
pub fn yielded(ty: &Type, siblings: &[ImplItem], may_be_future: bool) -> Vec<String> {
    let inside =
        |ty: Option<&Type>| ty.map_or(Vec::new(), |ty| yielded(ty, siblings, may_be_future));
    if let Some(output) = future_output(ty) {
        return inside(Some(output));
    }
    let Type::Path(TypePath { qself, path, .. }) = peel(ty) else { return Vec::new() };
    let name = last_segment(path);
    if qself.is_some() || path.segments.first().is_some_and(|first| first.ident == "Self") {
        let associated = siblings.iter().find_map(|member| match member {
            ImplItem::Type(member) if member.ident == name => Some(&member.ty),
            _ => None,
        });
        return associated.map_or(Vec::new(), |ty| yielded(ty, &[], may_be_future));
    }
    if ["Box", "Option", "Pin", "Poll"].contains(&&*name) {
        return inside(last_type_argument(path));
    }
    let output = last_type_argument(path).filter(|_| may_be_future || name.ends_with("Future"));
    [vec![name], inside(output)].concat()
}

fn last_name(ty: &Type) -> Option<String> {
    if let Type::Path(ty) = ty { Some(last_segment(&ty.path)) } else { None }
}

/// Returns whether it fails with `fmt::Error`, which has no room for a trace.
pub fn is_formatting(signature: &Signature, declared: &Type) -> bool {
    let is_in_fmt = |ty: &Type| {
        matches!(ty, Type::Path(ty)
            if ty.path.segments.iter().rev().nth(1).is_some_and(|module| module.ident == "fmt"))
    };
    let takes_formatter = signature.inputs.iter().any(|input| {
        matches!(input, FnArg::Typed(input) if matches!(&*input.ty, Type::Reference(to)
            if last_name(&to.elem).is_some_and(|name| name == "Formatter")))
    });
    signature.ident == "fmt" && takes_formatter
        || is_in_fmt(declared)
        || matches!(declared, Type::Path(ty) if last_type_argument(&ty.path).is_some_and(is_in_fmt))
}

fn is_ok_or_err(expression: &Expr) -> bool {
    matches!(expression, Expr::Call(call) if matches!(&*call.func, Expr::Path(function)
        if function.path.is_ident("Ok") || function.path.is_ident("Err")))
}

/// Looks through one body, but not the items nested in it, for the ways that a failure leaves.
#[derive(Default)]
struct Search {
    in_closure: bool,
    own_exit: bool,
    closure_exit: bool,
    /// A macro may do anything with a `?` in it, so this one proves nothing about the return type.
    macro_exit: bool,
    has_async_block: bool,
}

impl VisitMut for Search {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        let in_closure = self.in_closure;
        match expression {
            Expr::Async(_) => (self.in_closure, self.has_async_block) = (true, true),
            Expr::Closure(_) | Expr::TryBlock(_) => self.in_closure = true,
            Expr::Try(_) if in_closure => self.closure_exit = true,
            Expr::Try(_) => self.own_exit = true,
            Expr::Return(exit) if !in_closure => {
                self.own_exit |= exit.expr.as_deref().is_some_and(is_ok_or_err);
            }
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expression);
        self.in_closure = in_closure;
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        let mut inner = Self { in_closure: self.in_closure, ..Self::default() };
        visit_arguments(call, &mut |argument| inner.visit_expr_mut(argument));
        let returns = ["bail", "ensure", "just"].contains(&&*last_segment(&call.path));
        self.macro_exit |= inner.own_exit || inner.macro_exit || returns && !self.in_closure;
        self.closure_exit |= inner.closure_exit;
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
