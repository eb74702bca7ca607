//! Functions that return a bare error. One may be new, made from an argument, or an earlier error.
//!
//! Such a function tells the runtime when it hands back an earlier one. Its caller compares the count of
//! those before and after the call.

use errframe_syntax::tokens::{has_token, has_word};
use proc_macro2::TokenTree;
use quote::ToTokens;
use syn::Expr;

use super::body::Body;
use super::edits::{Edit, RUNTIME, Rank, Slot};
use super::mentions::{Mentions, can_be_error};
use super::source::{Source, is_place};
use super::{names, parse};

impl Body<'_> {
    /// Tells the runtime if the bare `error` that the body returns is an earlier one.
    pub fn hand_back(&mut self, error: &Expr) {
        let takes_error = self.header.takes_error;
        let mentions = Mentions::of(self, error);
        let (source, is_from_earlier) = mentions.source(error);
        let is_earlier = match error {
            // What is made from an argument is followed where the function is called.
            Expr::MethodCall(call) if takes_error && names::chooses(&parse::word(&call.method)) => {
                mentions.has_rival || has_word(call.receiver.to_token_stream(), "self")
            }
            _ if takes_error => mentions.has_rival,
            // Under `cfg` it may be a statement.
            Expr::Macro(call) if !call.attrs.is_empty() => false,
            // In `self.kind.into()` a new error is made.
            Expr::MethodCall(call) if call.method == "into" => {
                is_from_earlier || names_error(error)
            }
            _ => true,
        };
        let source = if takes_error { Source::lost() } else { source };
        if is_earlier && can_be_error(error) && source.text != Source::none().text {
            let before = format!("{{{RUNTIME}::hand_back({});", source.text);
            let edit = Edit::wrap(parse::range(error), Rank::Branch, before, "}".into());
            self.edits.push(Edit { slots: source.slots, ..edit });
        }
    }

    /// Makes `source` a lost one, just after `value`, if a function has handed back an error for that.
    pub fn unless_by_helper(&mut self, source: Source, value: &Expr, has_helper: bool) -> Source {
        // In the definition of a macro, the edit would end the life of what `&temporary()` borrows.
        let is_call = matches!(value, Expr::Call(_) | Expr::MethodCall(_));
        let can_edit = !self.is_in_copy && (is_call || !self.shared.is_in_macro);
        if !has_helper || !can_edit {
            return source;
        }
        let mut source = unless_handed_back(source, value);
        let serves = source.slots.last().copied();
        self.edits.extend(source.edits.drain(..).map(|edit| Edit { serves, ..edit }));
        source
    }
}

/// Makes `source` a lost one if any function fails while `value` is evaluated. For a method call, that
/// counts from when its receiver has been.
pub fn unless_another_fails(source: Source, value: &Expr) -> Source {
    counted(source, value, "unless_failed_since")
}

/// As [`unless_another_fails`], but only a function that hands back an earlier error counts.
pub fn unless_handed_back(source: Source, value: &Expr) -> Source {
    counted(source, value, "unless_handed_back_since")
}

fn names_error(value: &Expr) -> bool {
    let is_error = |it: &TokenTree| matches!(it, TokenTree::Ident(it) if names::is_name_of_error(&parse::word(it)));
    has_token(value.to_token_stream(), &is_error)
}

fn counted(mut source: Source, value: &Expr, method: &str) -> Source {
    let slot = Slot::Failures(parse::range(value).end);
    let edit = match value {
        Expr::MethodCall(call) if call.method == "map_err" && !is_place(&call.receiver) => {
            let (before, after) = (format!("{RUNTIME}::count_failures("), format!(",&mut {slot})"));
            Edit::wrap(parse::range(&call.receiver), Rank::Count, before, after)
        }
        _ => {
            let before = format!("{{{RUNTIME}::count_failures((),&mut {slot});");
            Edit::wrap(parse::range(value), Rank::CountFirst, before, "}".into())
        }
    };
    source.text += &format!(".{method}({slot})");
    source.slots.push(slot);
    source.edits.push(Edit { slots: vec![slot], ..edit });
    source
}
