//! Decides what to do with each macro call in a body.

use errframe_syntax::macro_arguments::{Arguments, Family};
use errframe_syntax::tokens::last_segment;
use proc_macro2::{TokenStream, TokenTree};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Item, Macro};

use super::output::ErrorType;
use super::scope::Scope;

pub enum MacroCall {
    /// Its arguments can be rewritten.
    Open { arguments: Arguments, family: Family, returning: Returning },
    /// Its tokens must stay as they are.
    Closed(Returning),
}

/// Whether a macro's own code can return a failure from the function.
#[derive(Clone, Copy, PartialEq)]
pub enum Returning {
    Never,
    /// It is our `bail!`, `ensure!` or `just!`, which adds its own frame and can be told to add fields.
    Recorded,
    /// Nothing shows that it does.
    Possibly,
    /// It has a `?` or a `return` that cannot be rewritten.
    Hidden,
}

impl MacroCall {
    pub fn of(call: &Macro, scope: &Scope<'_>) -> Self {
        let (name, package) = (last_segment(&call.path), scope.package());
        let is_qualified = call.path.segments.len() > 1;
        let is_own = package.defines(&name) && !is_qualified;
        let closed = |otherwise| {
            let hides = matches!(&*name, "try" | "r#try") || package.may_return(&name);
            Self::Closed(if hides || has_exit(call.tokens.clone()) {
                Returning::Hidden
            } else {
                otherwise
            })
        };
        let family = match Family::of(&call.path).filter(|_| !is_own) {
            Some(Family::Quoting) => return Self::Closed(Returning::Never),
            Some(family) => family,
            None => return closed(Returning::Possibly),
        };
        let returns = family == Family::Ours && matches!(&*name, "bail" | "ensure" | "just");
        // Other crates have a `bail!` and an `ensure!`, but they do not return our errors.
        let root = call.path.segments[0].ident.to_string();
        let krate = scope.options.krate.to_string();
        let is_ours = name == "just"
            || matches!(scope.output.error_type(), ErrorType::Error | ErrorType::Traced)
            || krate.ends_with(if is_qualified { &root } else { "anyhow" });
        let returning = match (returns, is_ours) {
            (false, _) => Returning::Never,
            (true, true) => Returning::Recorded,
            (true, false) => Returning::Possibly,
        };
        let Some(mut arguments) = Arguments::of(call, family) else { return closed(returning) };
        // With no message it prints its condition, and only ours knows how that was written.
        if name == "ensure" && !is_ours && arguments.expressions().len() == 1 {
            return closed(returning);
        }
        Self::Open { arguments, family, returning }
    }

    pub fn returning(&self) -> Returning {
        let (Self::Open { returning, .. } | Self::Closed(returning)) = self;
        *returning
    }
}

/// Tells whether `tokens` have a `return`, or a `?` after what could be an expression.
fn has_exit(tokens: TokenStream) -> bool {
    let mut after_value = false;
    tokens.into_iter().any(|token| {
        let follows_value =
            std::mem::replace(&mut after_value, !matches!(token, TokenTree::Punct(_)));
        match token {
            TokenTree::Group(group) => has_exit(group.stream()),
            TokenTree::Ident(word) => word == "return",
            TokenTree::Punct(mark) => follows_value && mark.as_char() == '?',
            TokenTree::Literal(_) => false,
        }
    })
}

/// Tells how each macro call of the body itself may return, leaving out its closures and items.
pub fn survey(body: &mut Block, scope: &Scope<'_>) -> Vec<Returning> {
    struct Survey<'a>(&'a Scope<'a>, Vec<Returning>);

    impl VisitMut for Survey<'_> {
        fn visit_macro_mut(&mut self, call: &mut Macro) {
            let mut call = MacroCall::of(call, self.0);
            self.1.push(call.returning());
            if let MacroCall::Open { arguments, .. } = &mut call {
                arguments.expressions().for_each(|argument| self.visit_expr_mut(argument));
            }
        }

        fn visit_expr_mut(&mut self, expression: &mut Expr) {
            if !matches!(expression, Expr::Async(_) | Expr::Closure(_) | Expr::Const(_)) {
                visit_mut::visit_expr_mut(self, expression);
            }
        }

        fn visit_item_mut(&mut self, _: &mut Item) {}
    }

    let mut survey = Survey(scope, Vec::new());
    survey.visit_block_mut(body);
    survey.1
}
