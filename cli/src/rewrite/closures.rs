//! Closures and `async` blocks, each of which is a body of its own.

use errframe_runtime::linked::site::{ASYNC, CLOSURE};
use errframe_syntax::tokens::has_token;
use proc_macro2::TokenTree;
use quote::ToTokens;
use syn::{Expr, ExprAsync, ExprClosure, Generics, ReturnType};

use super::bindings::Binding;
use super::body::{Body, Header, Role};
use super::callees::runs_code;
use super::edits::RUNTIME;
use super::returns::{self, Around, Returns};
use super::source::Source;
use super::{names, parse};

fn unnamed_header(key: u32, is_followed: bool) -> Header {
    Header {
        key,
        returns: if is_followed { Returns::Unknown } else { Returns::Plain },
        ..Header::default()
    }
}

/// Tells whether a closure ignores a part of its item, or may drop an error.
pub fn may_replace_item(closure: &ExprClosure) -> bool {
    let has = |tokens, test: fn(&str) -> bool| {
        has_token(tokens, &|it| matches!(it, TokenTree::Ident(name) if test(&parse::word(name))))
    };
    has(closure.inputs.to_token_stream(), |name| name.starts_with('_'))
        || has(closure.body.to_token_stream(), names::may_drop_error)
}

impl<'a> Body<'a> {
    /// Begins a closure or an `async` block. It cannot read our slots, since that would be a capture.
    fn inner(&mut self, header: Header, code: &impl ToTokens) -> Body<'a> {
        self.distrust(code.to_token_stream());
        let mut inner = Body::new(self.shared, header);
        let captured = |it: &Binding| Binding {
            name: it.name.clone(),
            is_error: it.is_error,
            ..Binding::unknown()
        };
        inner.bindings = self.bindings.iter().map(captured).collect();
        inner
    }

    pub fn closure(&mut self, closure: &mut ExprClosure) {
        let role = self.roles.get(&parse::start(closure.inputs_begin.span)).copied();
        let has_signs = returns::has_signs(&closure.body);
        let key = CLOSURE | u32::from(closure.asyncness.is_some());
        let is_followed =
            role == Some(Role::Replaces) || role != Some(Role::Plain) && runs_code(&closure.body);
        let mut header = unnamed_header(key, is_followed);
        if let (ReturnType::Type(_, declared), Expr::Block(body)) =
            (&closure.output, &*closure.body)
        {
            let around = Around {
                known: self.shared.known,
                siblings: &[],
                generics: &Generics::default(),
                has_signs,
                gives_items: false,
            };
            header.returns = returns::of(declared, around);
            header.declared = returns::spelling(declared, &body.block, self.shared.is_in_macro);
        } else if has_signs || matches!(role, Some(Role::TakesError | Role::TakesResult)) {
            header.returns = Returns::Result;
        }
        let handed = Source::named("__errframe_handed".into());
        let first = match role {
            Some(Role::TakesError) => Binding::error(handed),
            Some(Role::TakesResult) => Binding::result(handed),
            _ => Binding::unknown(),
        };
        if matches!(role, Some(Role::TakesError | Role::TakesResult)) {
            header.first = format!("let __errframe_handed={RUNTIME}::handed();");
        }
        let mut inner = self.inner(header, &closure.body);
        for (index, input) in closure.inputs.iter().enumerate() {
            inner.bind(input, &if index == 0 { first.clone() } else { Binding::unknown() });
        }
        let edits = match (&closure.output, &mut *closure.body) {
            _ if closure.constness.is_some() => Vec::new(),
            (ReturnType::Type(..), Expr::Block(body)) => inner.finish_block(&mut body.block),
            (_, body) => inner.finish_expression(body),
        };
        self.inner_edits.extend(edits);
    }

    pub fn async_block(&mut self, it: &mut ExprAsync) {
        let is_returned = self.returned_futures.contains(&parse::start(it.async_token.span));
        let header = self.header.future.clone().filter(|_| is_returned).map(|it| *it);
        let mut header = header.unwrap_or_else(|| unnamed_header(CLOSURE | ASYNC, true));
        if header.returns == Returns::Unknown && returns::has_signs(&it.block) {
            header.returns = Returns::Result;
        }
        let edits = self.inner(header, &it.block).finish_block(&mut it.block);
        self.inner_edits.extend(edits);
    }
}
