//! Where the path of an error is: whether it is new, or made from one that a pattern took out.

use errframe_syntax::tokens::is_punct;
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Expr, ExprMethodCall, PatIdent};

use super::bindings::Binding;
use super::body::Body;
use super::callees::{called_name, variable};
use super::names::{self, Adaptor};
use super::parse::{flat, last_word, word};
use super::source::Source;

/// The errors that some code names.
struct Mentions<'a, 'b> {
    body: &'a Body<'b>,
    sources: Vec<Source>,
    /// The code binds one of those names anew, or asks for a value that may have replaced the error.
    is_unclear: bool,
}

impl Mentions<'_, '_> {
    fn add(&mut self, source: &Source) {
        if self.sources.iter().all(|it| it.text != source.text) {
            self.sources.push(source.clone());
        }
    }

    fn name(&mut self, name: &str) {
        if let Some(binding) = self.body.binding(name).filter(|it| it.is_error) {
            self.add(&binding.error);
        }
    }

    fn tokens(&mut self, tokens: TokenStream) {
        let tokens = flat(tokens);
        for (index, token) in tokens.iter().enumerate() {
            match token {
                TokenTree::Ident(name) if index == 0 || !is_punct(&tokens[index - 1], '.') => {
                    self.name(&word(name));
                }
                // A format string names variables too.
                TokenTree::Literal(text) => {
                    for hole in text.to_string().replace("{{", "").split('{').skip(1) {
                        self.name(hole.split(['}', ':']).next().unwrap_or_default());
                    }
                }
                _ => {}
            }
        }
    }

    fn only(mut self) -> Option<Source> {
        let last = self.sources.pop()?;
        Some(if self.sources.is_empty() && !self.is_unclear { last } else { Source::lost() })
    }
}

impl Visit<'_> for Mentions<'_, '_> {
    fn visit_expr(&mut self, value: &Expr) {
        match value {
            Expr::Path(_) => variable(value).iter().for_each(|name| self.name(name)),
            Expr::MethodCall(call)
                if ["err", "expect_err", "unwrap_err"].iter().any(|it| call.method == it) =>
            {
                match self.body.binding_of(&call.receiver) {
                    Some(result) => self.add(&result.result),
                    None => self.add(&Source::lost()),
                }
            }
            // What decides between the branches is part of the new error, and a branch only may be.
            Expr::If(choice) => self.choice(&choice.cond, value),
            Expr::Match(choice) => self.choice(&choice.expr, value),
            Expr::Await(_) | Expr::Try(_) => self.doubt(value),
            _ => visit::visit_expr(self, value),
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let before = self.sources.len();
        self.tokens(call.tokens.clone());
        self.is_unclear |=
            self.sources.len() > before && !names::only_makes_error(&last_word(&call.path));
    }

    fn visit_pat_ident(&mut self, name: &PatIdent) {
        self.is_unclear |= self.body.binding(&word(&name.ident)).is_some_and(|it| it.is_error);
    }
}

impl Mentions<'_, '_> {
    fn choice(&mut self, subject: &Expr, whole: &Expr) {
        let before = self.sources.len();
        self.visit_expr(subject);
        if self.sources.len() == before {
            self.doubt(whole);
        }
    }

    fn doubt(&mut self, value: &Expr) {
        let before = self.sources.len();
        visit::visit_expr(self, value);
        self.is_unclear |= self.sources.len() > before;
    }
}

impl Body<'_> {
    fn mentions(&self) -> Mentions<'_, '_> {
        Mentions { body: self, sources: Vec::new(), is_unclear: false }
    }

    /// Returns the source of the error that a macro's arguments name, if they name any.
    pub fn error_in(&self, tokens: TokenStream) -> Option<Source> {
        let mut mentions = self.mentions();
        mentions.tokens(tokens);
        mentions.only()
    }

    /// Returns the source of `value` if that is an error, and whether it is made from an earlier one.
    pub fn source_of_error(&self, value: &Expr) -> (Source, bool) {
        let mut mentions = self.mentions();
        mentions.visit_expr(value);
        match mentions.only() {
            Some(source) => (source, true),
            None => (self.source_of_other(value), false),
        }
    }

    /// Returns the source of the error that an adaptor gives, if that may not be made from its receiver's.
    /// In `backup().map_err(|_| first)` it is `first`.
    pub fn error_in_place_of_receivers(
        &mut self,
        call: &ExprMethodCall,
        adaptor: Adaptor,
    ) -> Option<Source> {
        let closure = match call.args.first() {
            Some(Expr::Closure(closure)) if call.method == "map_err" => closure,
            _ if adaptor == Adaptor::Perhaps => {
                let is_error = |argument| self.binding_of(argument).is_some_and(|it| it.is_error);
                return call.args.iter().any(is_error).then(Source::lost);
            }
            _ => return None,
        };
        let scope = self.bindings.len();
        closure.inputs.iter().for_each(|input| self.bind_all(input, &Binding::unknown()));
        let (source, is_from_earlier) = self.source_of_error(&closure.body);
        // As text, since a format string may name it.
        let body = closure.body.to_token_stream().to_string();
        let is_used = |name: &str| {
            body.split(|it: char| !it.is_alphanumeric() && it != '_').any(|it| it == name)
        };
        if self.bindings.drain(scope..).any(|input| is_used(&input.name)) {
            return is_from_earlier.then(Source::lost);
        }
        (is_from_earlier || source.is_lost()).then_some(source)
    }

    /// Returns the source of the error in `option.ok_or(error)`.
    pub fn error_for_none(&self, value: &Expr) -> Option<Source> {
        let Expr::MethodCall(call) = value else { return None };
        let error = match call.args.first()? {
            Expr::Closure(closure) if call.method == "ok_or_else" => &closure.body,
            error if call.method == "ok_or" => error,
            _ => return None,
        };
        Some(self.source_of_error(error).0)
    }

    fn source_of_other(&self, value: &Expr) -> Source {
        let name = called_name(value).unwrap_or_default();
        match value {
            Expr::Paren(inner) => self.source_of_other(&inner.expr),
            Expr::Unary(inner) => self.source_of_other(&inner.expr),
            Expr::MethodCall(call) if name == "into" || name == "clone" || name == "context" => {
                self.source_of_other(&call.receiver)
            }
            Expr::Call(call) if name == "from" && call.args.len() == 1 => {
                self.source_of_other(&call.args[0])
            }
            Expr::Call(_) | Expr::MethodCall(_) if names::gives_stored(&name) => Source::lost(),
            Expr::Await(_) | Expr::Field(_) | Expr::Index(_) | Expr::Try(_) => Source::lost(),
            _ if variable(value).is_some() => {
                self.binding_of(value).map_or_else(Source::lost, |it| it.error.clone())
            }
            _ => Source::none(),
        }
    }
}
