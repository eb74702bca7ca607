//! Where the path of an error is: whether it is new, or made from one that a pattern took out.

use errframe_syntax::tokens::has_word;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Expr, ExprClosure, ExprMethodCall};

use super::bindings::Binding;
use super::body::Body;
use super::callees::{called_name, variable};
use super::edits::{Edit, Rank, Slot};
use super::helpers::{unless_another_fails, unless_handed_back};
use super::leaves;
use super::mentions::{Mentions, any_branch, can_be_error, gives_matched_error};
use super::names;
use super::parse::{self, last_word};
use super::source::Source;

/// What a `map_err` gives.
pub enum Mapped {
    /// An error that is made from its receiver's.
    Converted,
    /// The same, unless the function that is given that error fails anew.
    GivenAway,
    /// The same, unless a function hands back an earlier error, or did for a variable with one of these sources.
    ByHelper(Vec<Source>),
    /// The error with this source. In `backup().map_err(|_| first)` it is `first`.
    Replaced(Source),
}

impl Body<'_> {
    /// Returns the source of the error that a macro's arguments name, if they name any.
    pub fn error_in(&self, tokens: TokenStream) -> Option<Source> {
        Mentions::in_tokens(self, tokens).named()
    }

    /// Returns the source of `value` if that is an error, and whether it is made from an earlier one.
    pub fn source_of_error(&self, value: &Expr) -> (Source, bool) {
        Mentions::of(self, value).source(value)
    }

    /// Returns the source of what `Err` is given.
    pub fn source_of_new_error(&self, error: &Expr) -> Source {
        let mentions = Mentions::of(self, error);
        let source = mentions.source(error).0;
        match mentions {
            _ if source.is_lost() => source,
            Mentions { is_given_away: true, .. } => unless_another_fails(source, error),
            Mentions { is_by_helper: true, .. } => unless_handed_back(source, error),
            _ => source,
        }
    }

    /// Is [`source_of_error`](Self::source_of_error) for the value of the variable `name`.
    pub fn source_of_variable(&mut self, name: &str, value: &mut Expr) -> (Source, bool) {
        let is_matched = gives_matched_error(value);
        if is_matched || matches!(value, Expr::Block(_)) {
            let is_error = is_matched || any_branch(value, |branch| self.source_of_error(branch).1);
            if !is_error {
                let has_helper = Mentions::of(self, value).has_helper();
                return (self.unless_by_helper(Source::none(), value, has_helper), false);
            } else if self.is_in_copy {
                return (Source::lost(), true);
            }
            let slot = Slot::Error(parse::range(value).end);
            leaves::of(value, &mut |leaf| _ = self.error_branches.insert(leaf, slot));
            return (Source::slot(slot), true);
        }
        let mentions = Mentions::of(self, value);
        let (source, is_error) = mentions.source(value);
        if !is_error && !source.is_lost() {
            return (self.unless_by_helper(source, value, mentions.has_helper()), false);
        }
        // In `let url = mirror_for(&error)`, what is made from the error is no error.
        let is_computed = matches!(value, Expr::Call(_) | Expr::MethodCall(_))
            && called_name(value).is_some_and(|called| !names::only_converts(&called));
        let is_named_so = names::is_name_of_error(name) || ["message", "msg"].contains(&name);
        let is_doubtful = is_error && is_computed && !is_named_so;
        (if is_doubtful { Source::lost() } else { source }, is_error)
    }

    /// Returns the source of the error that a macro such as `bail!` makes of its arguments.
    pub fn error_from(&self, tokens: TokenStream) -> Source {
        let mentions = Mentions::in_tokens(self, tokens);
        mentions.named().unwrap_or_else(|| Source::none().unless_any_lost(&mentions.by_helpers))
    }

    /// Puts the source of the error that one branch gives in `slot`, once its names are in scope.
    pub fn keep_error_of_branch(&mut self, branch: &Expr, slot: Slot) {
        if matches!(branch, Expr::Break(_) | Expr::Continue(_) | Expr::Return(_)) {
            return;
        }
        let mentions = Mentions::of(self, branch);
        let is_sure = can_be_error(branch) && !mentions.is_given_away;
        let source = if is_sure { mentions.source(branch).0 } else { Source::lost() };
        let before = format!("{{{slot}={};", source.text);
        let edit = Edit::wrap(parse::range(branch), Rank::Branch, before, "}".into());
        self.edits.push(Edit { serves: Some(slot), slots: source.slots, ..edit });
    }

    pub fn mapped_error(&mut self, function: &Expr) -> Mapped {
        match function {
            Expr::Closure(closure) => self.mapped_by_closure(closure),
            Expr::Path(it) if names::only_converts(&last_word(&it.path)) => Mapped::Converted,
            _ => Mapped::GivenAway,
        }
    }

    fn mapped_by_closure(&mut self, closure: &ExprClosure) -> Mapped {
        let (scope, own) = (self.bindings.len(), Source::named("own".into()));
        closure.inputs.iter().for_each(|input| self.bind_all(input, &Binding::error(own.clone())));
        let mentions = Mentions::of(self, &closure.body);
        let has = |word| has_word(closure.body.to_token_stream(), word);
        let mapped = if !mentions.sources.iter().any(|it| it.text == own.text) {
            let (source, is_from_earlier) = mentions.source(&closure.body);
            if is_from_earlier || source.is_lost() {
                Mapped::Replaced(source)
            } else if mentions.has_helper() {
                Mapped::ByHelper(mentions.by_helpers)
            } else {
                Mapped::Converted
            }
        } else if mentions.sources.len() > 1 || mentions.has_rival || has("return") && has("Err") {
            Mapped::Replaced(Source::lost())
        } else if mentions.is_given_away {
            Mapped::GivenAway
        } else {
            Mapped::Converted
        };
        self.bindings.truncate(scope);
        mapped
    }

    /// Returns the source of the error in `option.ok_or(error)` or `error.map_or(Ok(…), Err)`.
    pub fn error_of_option(&self, value: &Expr) -> Option<Source> {
        let Expr::MethodCall(call) = value else { return None };
        let error = match call.args.last()? {
            Expr::Closure(closure) if call.method == "ok_or_else" => &closure.body,
            error if call.method == "ok_or" => error,
            Expr::Path(it) if it.path.is_ident("Err") && call.args.len() == 2 => {
                let has_other = has_word(call.args[0].to_token_stream(), "Ok");
                let held = self.binding_of(&call.receiver).filter(|it| it.is_error && has_other);
                return Some(held.map_or_else(Source::lost, |it| it.error.clone()));
            }
            _ => return None,
        };
        let mentions = Mentions::of(self, error);
        let source = mentions.source(error).0;
        Some(if mentions.is_by_helper && !source.is_lost() {
            unless_handed_back(source, value)
        } else {
            source
        })
    }

    /// Notes that after `errors.push(error)` the receiver holds errors, of which no one path is known.
    pub fn store(&mut self, call: &ExprMethodCall) {
        if call.args.iter().any(|argument| self.source_of_error(argument).1)
            && let Some(binding) = self.binding_of_mut(&call.receiver)
        {
            (binding.error, binding.is_error) = (Source::lost(), true);
        }
    }

    /// Returns the source of an error that names no earlier one.
    pub fn source_of_other(&self, value: &Expr) -> Source {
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
