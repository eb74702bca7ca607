//! The variables in scope, and the path that each one's value has.

use errframe_syntax::tokens::has_word;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Expr, ExprAssign, ExprMethodCall, Local, Pat, PatIdent, PatType, Type};

use super::body::{Body, Destination};
use super::callees::variable;
use super::edits::{Edit, Rank, Slot};
use super::leaves;
use super::names::{is_capitalized, is_name_of_error};
use super::parse::{self, last_word, word};
use super::patterns::{alternatives, bare, elements, for_each_name, variant};
use super::source::Source;

#[derive(Clone)]
pub struct Binding {
    pub name: String,
    /// The source of the value, if that is a result.
    pub result: Source,
    /// The source of the value, if that is an error.
    pub error: Source,
    /// The value is an error that a pattern took out of an `Err`, or is made from one.
    pub is_error: bool,
    /// The value came from a function, which may have handed back an earlier error.
    pub is_by_helper: bool,
    /// For a variable that can be assigned to, the place for which its two slots are named.
    pub slots_at: Option<usize>,
    /// The key of the function whose future it is.
    pub future: Option<u32>,
    /// The key of the function that makes its items.
    pub items: Option<u32>,
    /// If those are pairs with a number, which half is not that.
    pub numbered_half: Option<usize>,
    /// What is known of each element, if it is a tuple.
    pub parts: Vec<Binding>,
    /// If the value is an `Ok`, `result` is the source of the result inside it.
    pub is_nested: bool,
}

impl Binding {
    /// A value of which nothing is known.
    pub fn unknown() -> Self {
        let (result, error) = (Source::lost(), Source::lost());
        Self {
            name: String::new(),
            result,
            error,
            is_error: false,
            is_by_helper: false,
            slots_at: None,
            future: None,
            items: None,
            numbered_half: None,
            parts: Vec::new(),
            is_nested: false,
        }
    }

    pub fn result(result: Source) -> Self {
        Self { result, ..Self::unknown() }
    }

    pub fn error(error: Source) -> Self {
        Self { error, is_error: true, ..Self::unknown() }
    }
}

/// Returns the source of the error that `(Err(e), _) | (_, Err(e))` binds, which is the first one.
fn first_error(pattern: &Pat, parts: &[Binding]) -> Option<Source> {
    // When a guard is false, the next alternative is tried.
    if matches!(pattern, Pat::Guard(_)) {
        return None;
    }
    let mut first = Source::none();
    for case in alternatives(pattern) {
        let mut tested = elements(case, parts.len())?
            .into_iter()
            .zip(parts)
            .filter(|it| !matches!(it.0, Pat::Wild(_)));
        let (Some((element, part)), None) = (tested.next(), tested.next()) else { return None };
        let is_any = |it: &Pat| matches!(it, Pat::Ident(it) if it.subpat.is_none() && !is_capitalized(&word(&it.ident)));
        variant(element).filter(|(name, inner)| name == "Err" && is_any(inner))?;
        first.text = format!("{}.or_next({})", first.text, part.result.text);
        first.slots.extend(&part.result.slots);
    }
    Some(first)
}

/// Returns the edit that gives the variable declared `at` this `error`, once `change` has run.
fn setting_error(at: usize, error: Source, change: &impl ToTokens) -> Edit {
    let copy = format!(";{}={};}}", Slot::Error(at), error.text);
    let edit = Edit::wrap(parse::range(change), Rank::Block, "{".into(), copy);
    Edit { serves: Some(Slot::Error(at)), slots: error.slots, ..edit }
}

impl Body<'_> {
    pub fn binding(&self, name: &str) -> Option<&Binding> {
        self.bindings.iter().rfind(|binding| binding.name == name)
    }

    pub fn binding_of(&self, value: &Expr) -> Option<&Binding> {
        self.binding(&variable(value)?)
    }

    pub fn binding_of_mut(&mut self, value: &Expr) -> Option<&mut Binding> {
        let name = variable(value)?;
        self.bindings.iter_mut().rfind(|binding| binding.name == name)
    }

    /// Brings the names of `pattern` into scope, as it matches `value`.
    pub fn bind(&mut self, pattern: &Pat, value: &Binding) {
        if let Some(elements) = elements(pattern, value.parts.len()) {
            return elements
                .into_iter()
                .zip(&value.parts)
                .for_each(|(it, part)| self.bind(it, part));
        }
        match (bare(pattern), variant(pattern)) {
            (Pat::Or(_), _) if !value.parts.is_empty() => {
                let is_error = has_word(bare(pattern).to_token_stream(), "Err");
                let error = first_error(pattern, &value.parts).unwrap_or_else(Source::lost);
                self.bind_all(pattern, &Binding { is_error, ..Binding::error(error) });
            }
            (Pat::Ident(it), _) => {
                // A changed error is still that error, but a changed result may be another.
                let result =
                    if it.mutability.is_some() { Source::lost() } else { value.result.clone() };
                self.bindings.push(Binding {
                    name: word(&it.ident),
                    result,
                    slots_at: None,
                    parts: Vec::new(),
                    ..value.clone()
                });
                it.subpat.iter().for_each(|(_, inner)| self.bind(inner, value));
            }
            (_, Some((name, inner))) if name == "Err" => {
                self.bind_all(inner, &Binding::error(value.result.clone()));
            }
            (_, Some((name, inner))) if name == "Ok" && value.is_nested => {
                self.bind(inner, &Binding::result(value.result.clone().taken_out()));
            }
            (_, Some((name, inner))) if name == "Some" || name == "Ready" => {
                let mut item = value.clone();
                item.result = item.result.taken_out();
                if !item.is_error {
                    item.error = Source::lost();
                }
                self.bind(
                    inner,
                    &Binding { future: None, items: None, numbered_half: None, ..item },
                );
            }
            (Pat::Or(cases), _)
                if cases.cases.iter().all(|it| variant(it).is_some_and(|it| it.0 == "Err")) =>
            {
                self.bind(&cases.cases[0], value);
            }
            // The parts of an error are of that error.
            _ if value.is_error => self.bind_all(pattern, &Binding::error(value.error.clone())),
            _ => {
                let is_error = has_word(bare(pattern).to_token_stream(), "Err");
                self.bind_all(pattern, &Binding { is_error, ..Binding::unknown() });
            }
        }
    }

    /// A method of an error, such as `downcast`, may give that error back.
    pub fn bind_self(&mut self) {
        self.bindings.push(Binding {
            name: "self".into(),
            error: Source::argument(0),
            ..Binding::unknown()
        });
    }

    pub fn bind_argument(&mut self, index: usize, argument: &PatType) {
        let mut binding = Binding::unknown();
        if matches!(&*argument.pat, Pat::Ident(it) if it.mutability.is_none() && it.by_ref.is_none())
        {
            (binding.result, binding.error) = (Source::argument(index), Source::argument(index));
            binding.is_error =
                matches!(&*argument.ty, Type::Path(ty) if last_word(&ty.path).ends_with("Error"));
            if matches!(&*argument.ty, Type::Path(ty) if last_word(&ty.path).ends_with("ErrorKind"))
            {
                binding.error = Source::none();
            }
        }
        self.bind_all(&argument.pat, &binding);
    }

    pub fn bind_all(&mut self, pattern: &Pat, value: &Binding) {
        for_each_name(pattern, &mut |it| {
            self.bindings.push(Binding { name: word(&it.ident), ..value.clone() });
        });
    }

    /// Reads a `let` of one name, and returns its binding, which comes into scope after its value.
    pub fn declare(&mut self, name: &PatIdent, local: &mut Local) -> Binding {
        let (mut at, name_text) = (parse::start(name.ident.span()), word(&name.ident));
        // Of several under `cfg`, any may be the one that is compiled.
        let is_conditional = local.attrs.iter().any(|it| it.path().is_ident("cfg"));
        if is_conditional && let Some(earlier) = self.binding(&name_text) {
            match earlier.slots_at {
                Some(shared) => at = shared,
                None => return Binding { name: name_text, ..Binding::unknown() },
            }
        }
        let mut binding =
            Binding { name: name_text, ..Binding::result(Source::slot(Slot::Result(at))) };
        if let Some(init) = &mut local.init {
            (binding.error, binding.is_error) =
                self.source_of_variable(&binding.name, &mut init.expr);
            let is_chain = matches!(&*init.expr, Expr::MethodCall(_));
            binding.items = is_chain.then(|| self.item_key(&init.expr));
            binding.numbered_half = self.numbered_half(&init.expr).filter(|_| is_chain);
            binding.future = Some(self.future_key(&init.expr));
            leaves::of(&mut init.expr, &mut |leaf| {
                self.send(leaf, Destination::Slot(Slot::Result(at)))
            });
        }
        let can_change = name.mutability.is_some() || local.init.is_none() || is_conditional;
        // A count tells something only just after the value.
        let is_counted = binding.error.slots.iter().any(|it| matches!(it, Slot::Failures(_)));
        // What else changes a variable makes its source a lost one too.
        binding.is_by_helper = is_counted && (!can_change || is_name_of_error(&binding.name));
        if can_change || is_counted {
            let error = std::mem::replace(&mut binding.error, Source::slot(Slot::Error(at)));
            let copy = format!("{}={};", Slot::Error(at), error.text);
            let edit = Edit::insert(local.semi_token.span.byte_range().end, Rank::AfterLet, copy);
            if local.init.is_some() && !is_conditional {
                self.edits.push(Edit { serves: Some(Slot::Error(at)), slots: error.slots, ..edit });
            }
            binding.slots_at = can_change.then_some(at);
        }
        binding
    }

    /// Follows an assignment to a variable. It comes before the walk of the value.
    pub fn assign(&mut self, assignment: &mut ExprAssign) {
        let Some(name) = variable(&assignment.left) else {
            if matches!(
                &*assignment.left,
                Expr::Array(_) | Expr::Call(_) | Expr::Struct(_) | Expr::Tuple(_)
            ) {
                self.distrust(assignment.left.to_token_stream());
            }
            return;
        };
        let (error, is_error) = self.source_of_variable(&name, &mut assignment.right);
        let Some(binding) = self.binding_of_mut(&assignment.left) else { return };
        (binding.future, binding.items, binding.numbered_half) = (None, None, None);
        let Some(at) = binding.slots_at else {
            if !is_error || error.text != binding.error.text {
                *binding = Binding { name, is_error: binding.is_error, ..Binding::unknown() };
            }
            return;
        };
        binding.is_error |= is_error;
        leaves::of(&mut assignment.right, &mut |leaf| {
            self.send(leaf, Destination::Slot(Slot::Result(at)))
        });
        self.edits.push(setting_error(at, error, assignment));
    }

    /// Follows `text.push_str(…)`, after which `text` is made from the error that was appended.
    pub fn append(&mut self, call: &ExprMethodCall) {
        let Some(error) = self.error_in(call.args.to_token_stream()) else { return };
        let binding = self.binding_of_mut(&call.receiver);
        if let Some(&mut Binding { slots_at: Some(at), ref mut is_error, .. }) = binding {
            *is_error = true;
            self.edits.push(setting_error(at, error, call));
        }
    }

    /// Stops following what was taken from `target` before it was assigned to.
    pub fn forget_earlier_value(&mut self, target: &Expr) {
        let Some(at) = self.binding_of(target).and_then(|it| it.slots_at) else { return };
        for other in self.bindings.iter_mut().filter(|it| it.slots_at != Some(at)) {
            for source in [&mut other.result, &mut other.error] {
                if source.slots.iter().any(|it| [Slot::Result(at), Slot::Error(at)].contains(it)) {
                    *source = Source::lost();
                }
            }
        }
    }

    /// Stops following the variables in `tokens` that can change, since code that is not read may do so.
    pub fn distrust(&mut self, tokens: TokenStream) {
        for binding in &self.bindings {
            if let Some(at) = binding.slots_at
                && has_word(tokens.clone(), &binding.name)
            {
                self.untrusted.extend([Slot::Result(at), Slot::Error(at)]);
            }
        }
    }
}
