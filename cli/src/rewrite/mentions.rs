//! The earlier errors that an expression names, and whether its value is sure to be made from one.

use errframe_syntax::tokens::{has_token, has_word, is_punct};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Expr, ExprField, Member, Pat, PatIdent};

use super::body::Body;
use super::callees::{called_name, runs_code_in, variable};
use super::parse::{flat, last_word, word};
use super::patterns::{bare, for_each_name};
use super::source::Source;
use super::{leaves, names};

pub struct Mentions<'a, 'b> {
    body: &'a Body<'b>,
    pub sources: Vec<Source>,
    /// Those of the values that are errors or results only by their names.
    hunches: Vec<Source>,
    /// The value may not be made from the error: a branch lacks it, or its name is bound anew.
    is_unclear: bool,
    /// Another error, of which nothing is known, may be chosen in its place.
    pub has_rival: bool,
    /// The error is given away to a function, which may fail anew and return that error.
    pub is_given_away: bool,
    /// It reads a field such as `self.last_error`.
    pub has_stored_error: bool,
    /// A function's value is part of it, which may be an earlier error.
    pub is_by_helper: bool,
    /// The sources of the variables that hold such a value. Each is none or lost.
    pub by_helpers: Vec<Source>,
}

/// Tells whether a branch of `value` gives an error that a pattern in `value` took out of an `Err`.
pub fn gives_matched_error(value: &Expr) -> bool {
    struct Matched(Vec<String>);
    impl Visit<'_> for Matched {
        fn visit_pat(&mut self, pattern: &Pat) {
            match pattern {
                Pat::TupleStruct(it) if last_word(&it.path) == "Err" => {
                    for_each_name(pattern, &mut |it| self.0.push(word(&it.ident)));
                }
                _ if has_word(bare(pattern).to_token_stream(), "Err") => {
                    visit::visit_pat(self, pattern)
                }
                _ => {}
            }
        }
    }
    if !leaves::branches(value) {
        return false;
    }
    let mut matched = Matched(Vec::new());
    matched.visit_expr(value);
    let is_named = |token: &TokenTree| match token {
        TokenTree::Ident(name) => matched.0.contains(&word(name)),
        TokenTree::Literal(text) => holes(&text.to_string()).any(|it| matched.0.contains(&it)),
        _ => false,
    };
    !matched.0.is_empty()
        && any_branch(value, |branch| has_token(branch.to_token_stream(), &is_named))
}

/// Tells whether `test` holds for an expression that may give `value` its value, and is no result.
pub fn any_branch(value: &Expr, mut test: impl FnMut(&Expr) -> bool) -> bool {
    let mut found = false;
    leaves::of(&mut value.clone(), &mut |leaf| found |= can_be_error(leaf) && test(leaf));
    found
}

/// Returns `false` for a branch that is plainly a result, a jump or a line of a log.
pub fn can_be_error(value: &Expr) -> bool {
    let name = called_name(value).unwrap_or_default();
    match value {
        Expr::Break(_) | Expr::Continue(_) | Expr::Return(_) | Expr::Try(_) => false,
        Expr::Macro(_) if names::only_prints(&name) => false,
        _ => !["Err", "Ok", "bail"].contains(&&*name) && !names::never_returns(&name),
    }
}

/// Returns the names in the holes of a format string.
fn holes(literal: &str) -> impl Iterator<Item = String> {
    let text = literal.replace("{{", "");
    let names = text.split('{').skip(1).flat_map(|hole| hole.split(['}', ':']).next());
    names.map(String::from).collect::<Vec<_>>().into_iter()
}

impl<'a, 'b> Mentions<'a, 'b> {
    fn new(body: &'a Body<'b>) -> Self {
        let (sources, hunches, is_unclear, has_rival, is_given_away) = Default::default();
        Self {
            body,
            sources,
            hunches,
            is_unclear,
            has_rival,
            is_given_away,
            has_stored_error: false,
            is_by_helper: false,
            by_helpers: Vec::new(),
        }
    }

    pub fn of(body: &'a Body<'b>, value: &Expr) -> Self {
        let mut mentions = Self::new(body);
        mentions.visit_expr(value);
        mentions
    }

    pub fn in_tokens(body: &'a Body<'b>, tokens: TokenStream) -> Self {
        let mut mentions = Self::new(body);
        mentions.tokens(tokens);
        mentions
    }

    /// Tells whether the value is made from what a function returned, at once or through a variable.
    pub fn has_helper(&self) -> bool {
        self.is_by_helper || !self.by_helpers.is_empty()
    }

    /// Returns the source of the error that is named, surely or by a hunch.
    pub fn named(&self) -> Option<Source> {
        self.only().or_else(|| self.hunch())
    }

    /// Returns the source of the one error that is named, or a lost one if there may be others.
    fn only(&self) -> Option<Source> {
        let is_sure = !self.is_unclear && !self.has_rival;
        one_of(&self.sources).map(|it| if is_sure { it } else { Source::lost() })
    }

    /// As [`only`](Self::only), for what merely has the name of an error or a result.
    fn hunch(&self) -> Option<Source> {
        one_of(&self.hunches)
    }

    /// Returns the source of `value`, whose mentions these are, and whether it is made from an earlier error.
    pub fn source(&self, value: &Expr) -> (Source, bool) {
        match self.only() {
            Some(source) => (source, true),
            None => {
                let source = self.hunch().unwrap_or_else(|| self.body.source_of_other(value));
                (source.unless_any_lost(&self.by_helpers), false)
            }
        }
    }

    fn add(&mut self, source: &Source) {
        if self.sources.iter().all(|it| it.text != source.text) {
            self.sources.push(source.clone());
        }
    }

    /// `is_whole` says that the variable itself is used, and not a field or a method of it.
    fn name(&mut self, name: &str, is_whole: bool) {
        match self.body.binding(name) {
            Some(binding) if binding.is_error => self.add(&binding.error),
            Some(binding) if binding.is_by_helper && !names::is_name_of_result(name) => {
                self.by_helpers.push(binding.error.clone())
            }
            Some(binding)
                if is_whole && names::is_name_of_error(name) && binding.error.is_lost() =>
            {
                self.hunches.push(binding.error.clone());
            }
            Some(binding)
                if is_whole && names::is_name_of_result(name) && !binding.result.is_lost() =>
            {
                self.hunches.push(binding.result.clone());
            }
            _ => {}
        }
    }

    fn field(&mut self, name: &str) {
        if names::is_field_of_error(name) {
            self.has_stored_error = true;
            self.hunches.push(Source::lost());
        }
    }

    fn tokens(&mut self, tokens: TokenStream) {
        let tokens = flat(tokens);
        for (index, token) in tokens.iter().enumerate() {
            match token {
                TokenTree::Ident(name) if index == 0 || !is_punct(&tokens[index - 1], '.') => {
                    let is_whole = tokens.get(index + 1).is_none_or(|next| !is_punct(next, '.'));
                    self.name(&word(name), is_whole);
                }
                TokenTree::Ident(name)
                    if !matches!(tokens.get(index + 1), Some(TokenTree::Group(_))) =>
                {
                    self.field(&word(name));
                }
                TokenTree::Literal(text) => {
                    holes(&text.to_string()).for_each(|it| self.name(&it, true))
                }
                _ => {}
            }
        }
    }

    /// Calls `visit`, and tells whether that found an error, even one that was found before.
    fn finds(&mut self, visit: impl FnOnce(&mut Self)) -> bool {
        let earlier = std::mem::take(&mut self.sources);
        visit(self);
        let found = std::mem::replace(&mut self.sources, earlier);
        found.iter().for_each(|source| self.add(source));
        !found.is_empty()
    }

    /// What decides between the branches is part of the new error, and a branch only may be.
    fn choice(&mut self, subject: Option<&Expr>, whole: &Expr) {
        if subject.is_some_and(|subject| self.finds(|it| it.visit_expr(subject))) {
            // A branch may still name another error. What its patterns bind are parts of this one.
            let was_unclear = self.is_unclear;
            visit::visit_expr(self, whole);
            self.is_unclear = was_unclear;
            return;
        }
        if self.finds(|it| visit::visit_expr(it, whole)) {
            self.is_unclear = true;
            let body = self.body;
            let is_stored = |branch: &Expr| {
                let named = Mentions::in_tokens(body, branch.to_token_stream());
                named.sources.is_empty() && body.source_of_other(branch).is_lost()
            };
            self.has_rival |= any_branch(whole, is_stored);
        }
        if gives_matched_error(whole) {
            self.add(&Source::lost());
        }
    }

    fn call<'e>(&mut self, call: &Expr, arguments: impl Iterator<Item = &'e Expr> + Clone) {
        let name = called_name(call).unwrap_or_default();
        let is_error = |it: &Expr| self.body.binding_of(it).is_some_and(|it| it.is_error);
        self.is_given_away |= !names::only_converts(&name) && arguments.clone().any(is_error);
        self.is_by_helper |= !names::only_converts(&name);
        let in_arguments = self.finds(|it| arguments.for_each(|argument| it.visit_expr(argument)));
        self.has_rival |= in_arguments && names::chooses(&name);
        if names::gives_stored(&name)
            && name != "clone"
            && name != "to_owned"
            && mentions_errors_by_name(call)
        {
            self.hunches.push(Source::lost());
        }
    }
}

fn one_of(sources: &[Source]) -> Option<Source> {
    let first = sources.first()?;
    Some(if sources.iter().all(|it| it.text == first.text) {
        first.clone()
    } else {
        Source::lost()
    })
}

/// Tells whether `call` reads as `self.last_error.take()` does.
fn mentions_errors_by_name(call: &Expr) -> bool {
    let is_error = |it: &TokenTree| matches!(it, TokenTree::Ident(it) if it.to_string().len() > 1 && names::is_name_of_error(&word(it)));
    matches!(call, Expr::MethodCall(it) if it.receiver.to_token_stream().into_iter().any(|it| is_error(&it)))
}

impl Visit<'_> for Mentions<'_, '_> {
    fn visit_expr(&mut self, value: &Expr) {
        if let Expr::Field(ExprField { member: Member::Named(name), .. }) = value {
            self.field(&word(name));
        }
        match value {
            Expr::Path(_) => variable(value).iter().for_each(|name| self.name(name, true)),
            Expr::Field(it) if variable(&it.base).is_some() => {
                variable(&it.base).iter().for_each(|name| self.name(name, false));
            }
            Expr::MethodCall(call)
                if ["err", "expect_err", "unwrap_err"].iter().any(|it| call.method == it) =>
            {
                match self.body.binding_of(&call.receiver) {
                    Some(result) => self.add(&result.result),
                    None => self.add(&Source::lost()),
                }
            }
            Expr::MethodCall(call) => {
                let name = word(&call.method);
                let in_receiver = self.finds(|it| match variable(&call.receiver) {
                    Some(receiver) => it.name(&receiver, names::only_converts(&name)),
                    None => it.visit_expr(&call.receiver),
                });
                self.is_unclear |= in_receiver && name == "filter";
                self.call(value, call.args.iter());
            }
            Expr::Call(call) => {
                self.visit_expr(&call.func);
                self.call(value, call.args.iter());
            }
            Expr::If(choice) => self.choice(Some(&choice.cond), value),
            Expr::Match(choice) => self.choice(Some(&choice.expr), value),
            Expr::Loop(_) => self.choice(None, value),
            Expr::Await(_) | Expr::Try(_) => {
                self.is_unclear |= self.finds(|it| visit::visit_expr(it, value));
            }
            _ => visit::visit_expr(self, value),
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let is_found = self.finds(|it| it.tokens(call.tokens.clone()));
        self.is_by_helper |= runs_code_in(call.tokens.clone());
        self.is_unclear |= is_found && !names::only_makes_error(&last_word(&call.path));
    }

    fn visit_pat_ident(&mut self, name: &PatIdent) {
        self.is_unclear |= self.body.binding(&word(&name.ident)).is_some_and(|it| it.is_error);
    }
}
