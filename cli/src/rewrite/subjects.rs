//! The values that are matched against patterns: by `match`, `let` and `for`.

use errframe_runtime::linked::site::{GIVES_UP, RECEIVES};
use errframe_syntax::tokens::has_word;
use quote::ToTokens;
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprForLoop, Pat};

use super::bindings::Binding;
use super::body::Body;
use super::callees::{awaits, called_name, is_timeout, runs_code};
use super::edits::{Edit, RUNTIME, Rank, Slot};
use super::parse;
use super::patterns::{alternatives, bare, elements, for_each_name, variant};
use super::source::{Source, is_place};

/// Tells whether a pattern gives a name to a result or to its error.
fn binds_failure(pattern: &Pat) -> bool {
    match variant(pattern) {
        Some((name, _)) if name == "Ok" => false,
        Some((name, inner)) if name != "Err" => binds_failure(inner),
        _ => {
            let mut binds = false;
            for_each_name(pattern, &mut |_| binds = true);
            binds
        }
    }
}

impl Body<'_> {
    /// Walks a value that `patterns` are matched against, and returns what is known of it.
    pub fn subject(&mut self, value: &mut Expr, patterns: &[&Pat]) -> Binding {
        let has = |word| patterns.iter().any(|it| has_word(bare(it).to_token_stream(), word));
        if patterns.iter().any(|it| has_word(bare(it).to_token_stream(), "ref")) && has("mut") {
            self.distrust(value.to_token_stream());
        }
        let mut subject = Binding::unknown();
        if let Expr::Tuple(tuple) = value {
            let count = tuple.elems.len();
            let cases: Vec<_> = patterns
                .iter()
                .flat_map(|it| alternatives(it))
                .filter_map(|it| elements(it, count))
                .collect();
            for (index, part) in tuple.elems.iter_mut().enumerate() {
                let patterns: Vec<_> = cases.iter().map(|case| case[index]).collect();
                subject.parts.push(self.subject(part, &patterns));
            }
            return subject;
        }
        (subject.error, subject.is_error) = self.source_of_error(value);
        let mut place = &*value;
        while let Expr::Reference(syn::ExprReference { expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, .. }) = place
        {
            place = expr;
        }
        if let Some(binding) = self.binding_of(place) {
            subject = Binding { slots_at: None, ..binding.clone() };
        } else if !is_place(value) {
            // What a call gives is not the error that it was passed, except in another type.
            subject.is_error &= !has("Ok") && !has("Err") && !matches!(value, Expr::Call(_))
                || called_name(value).is_some_and(|name| name == "downcast");
            let binds = patterns.iter().any(|it| binds_failure(it));
            let is_received = self.shared.known.facts.in_workspace
                && has("Err")
                && (binds || self.shared.may_give_up);
            let is_whole = |it: &&Pat| matches!(bare(it), Pat::Ident(_)) || variant(it).is_some();
            subject.is_nested = matches!(value, Expr::Await(wait) if is_timeout(&wait.base))
                && patterns
                    .iter()
                    .all(|it| variant(it).is_some() || matches!(bare(it), Pat::Wild(_)))
                && has("Ok");
            if subject.is_nested {
                let (slot, source) = self.source_of_subject(value, is_received);
                self.wrap("keep_nested", value, source, Some(slot), None);
                subject.result = Source::slot(slot);
            } else if is_received || binds && (has("Err") || patterns.iter().any(is_whole)) {
                subject.result = Source::slot(self.keep_subject(value, is_received, has("Err")));
            } else if has("Ok") || has("Err") || matches!(patterns, [Pat::Wild(_)]) {
                match value {
                    // Other tasks run meanwhile, so only the last poll can tell what failed.
                    Expr::Await(_) => _ = self.keep_subject(value, false, true),
                    _ => self.handled(value),
                }
            }
        }
        self.operand(value);
        subject
    }

    /// `is_claimed` keeps it even if its path goes no further, so that no caller takes it for a guess.
    pub fn keep_subject(&mut self, value: &mut Expr, is_received: bool, is_claimed: bool) -> Slot {
        let (slot, source) = self.source_of_subject(value, is_received);
        self.keep(value, source, slot, Some(slot).filter(|_| !is_claimed));
        slot
    }

    fn source_of_subject(&mut self, value: &mut Expr, is_received: bool) -> (Slot, Source) {
        let slot = Slot::Result(parse::range(value).end);
        let mut source = self.source_of(value, false);
        if is_received {
            source.flags |=
                RECEIVES | self.row(value) | if self.shared.may_give_up { GIVES_UP } else { 0 };
        }
        (slot, source)
    }

    /// Wraps a result whose error is dropped unseen.
    pub fn handled(&mut self, value: &Expr) {
        if matches!(value, Expr::Call(_) | Expr::MethodCall(_))
            && runs_code(value)
            && !awaits(value)
        {
            let before = format!("{RUNTIME}::handled({RUNTIME}::now(),");
            self.edits.push(Edit::wrap(parse::range(value), Rank::Handled, before, ")".into()));
        }
    }

    pub fn for_loop(&mut self, it: &mut ExprForLoop) {
        let scope = self.bindings.len();
        let (pattern, items) = (parse::range(&it.pat), parse::range(&it.expr));
        let slot = Slot::Result(pattern.start);
        let callee = self.item_key(&it.expr);
        let site = self.site(callee, Self::item_flag(callee));
        let edits = [
            Edit::wrap(pattern, Rank::Block, String::new(), format!(",{slot}")),
            Edit::wrap(items, Rank::Polled, format!("{RUNTIME}::each("), format!(",{site})")),
        ];
        self.edits.extend(edits.map(|edit| Edit { serves: Some(slot), ..edit }));
        self.visit_expr_mut(&mut it.expr);
        let item = Binding::result(Source::slot(slot));
        match elements(&it.pat, 2).zip(self.numbered_half(&it.expr)) {
            Some((pair, half)) => {
                self.bind(pair[1 - half], &Binding::unknown());
                self.bind(pair[half], &item);
            }
            None => self.bind(bare(&it.pat), &item),
        }
        self.visit_block_mut(&mut it.body);
        self.bindings.truncate(scope);
    }
}
