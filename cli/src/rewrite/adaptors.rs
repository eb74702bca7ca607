//! What the standard adaptors of iterators do with their closures.

use std::ops::Range;

use errframe_runtime::linked::site::{NEXT, NOBODY};
use syn::{Expr, ExprCall, ExprClosure, ExprMethodCall, Pat};

use super::body::{Body, Role};
use super::callees::{called_name, variable};
use super::edits::RUNTIME;
use super::macro_rules::is_metavariable;
use super::patterns::{bare, elements};
use super::{names, parse};

/// How the adaptor of an iterator uses a closure.
#[derive(Default)]
pub struct Adapted {
    /// The argument that is an item, and the runtime's arguments that say what makes it.
    pub item: Option<(String, String)>,
    /// For a lazy closure whose iterator is of unknown make: the `static` that learns its type, and the call.
    pub upstream: Option<(String, Range<usize>)>,
    /// Its value is an item for the next reader, who must not take an earlier failure for that.
    pub makes_item: bool,
    /// That item is in an `Option`.
    pub is_optional: bool,
    /// It only looks at an item.
    pub tests_item: bool,
}

/// Returns the variable that a closure's argument at `position` binds to an item, or to its `half`.
fn item_name(closure: &ExprClosure, position: usize, half: Option<usize>) -> Option<String> {
    let mut pattern = closure.inputs.get(position)?;
    if let Some(half) = half {
        pattern = elements(pattern, 2)?[half];
    }
    let Pat::Ident(name) = bare(pattern) else { return None };
    // A result that is changed may be another, and under `cfg` the closure may not be there to wrap.
    if name.mutability.is_some() || !closure.attrs.is_empty() {
        return None;
    }
    let is_variable = |it: &String| !names::is_capitalized(it) && !is_metavariable(it);
    Some(parse::word(&name.ident)).filter(is_variable)
}

/// Tells whether the `body` of a closure can give a failure, other than that of its `item` as it is.
fn may_give_other_failure(body: &Expr, item: Option<&str>) -> bool {
    let mut root = body;
    while let Expr::MethodCall(call) = root
        && (call.method == "map" || call.method == "transpose")
    {
        root = &call.receiver;
    }
    (item.is_none() || variable(root).as_deref() != item)
        && !called_name(body).is_some_and(|it| names::gives_plain_value(&it))
}

impl Body<'_> {
    /// Is asked before the receiver is walked, since the closure that makes the items is then followed.
    pub fn adapted_closure(&mut self, call: &ExprMethodCall) -> Adapted {
        let method = parse::word(&call.method);
        let Some(Expr::Closure(closure)) = call.args.last() else { return Adapted::default() };
        let role = self.roles.get(&parse::start(closure.inputs_begin.span));
        if closure.asyncness.is_some() || role == Some(&Role::TakesResult) {
            return Adapted::default();
        }
        let half = self.numbered_half(&call.receiver);
        let item = names::position_of_item(&method).and_then(|it| item_name(closure, it, half));
        let is_lazy = names::maps_items(&method) || method == "flat_map";
        let mut upstream = None;
        Adapted {
            makes_item: names::maps_items(&method)
                && may_give_other_failure(&closure.body, item.as_deref()),
            is_optional: method != "map",
            tests_item: names::tests_items(&method),
            item: item.map(|name| {
                let mut maker = self.item_key(&call.receiver);
                let mut known = String::from("None");
                if is_lazy && maker == NEXT && self.shared.is_in_macro {
                    // The call may begin in one repetition and end in another, where no edit can wrap it.
                    maker = NOBODY;
                } else if is_lazy && maker == NEXT {
                    let name = format!("__ERRFRAME_UPSTREAM_{}", parse::start(call.method.span()));
                    known = format!("Some(&{name})");
                    upstream = Some((name, parse::range(call)));
                }
                let site = self.site(maker, Self::item_flag(maker));
                (name, format!("{site},{is_lazy},{RUNTIME}::Option::{known}"))
            }),
            upstream,
        }
    }

    /// Notes the closure of an `iter::from_fn`, which may read ahead, and so must say which failure it gives.
    pub fn note_maker_of_items(&mut self, call: &ExprCall) {
        let (Expr::Path(function), Some(Expr::Closure(closure))) = (&*call.func, call.args.first())
        else {
            return;
        };
        let mut path = function.path.segments.iter().rev().map(|it| &it.ident);
        if path.next().is_some_and(|it| it == "from_fn")
            && path.next().is_none_or(|it| it == "iter")
            && closure.inputs.is_empty()
            && closure.asyncness.is_none()
        {
            self.roles.insert(parse::start(closure.inputs_begin.span), Role::GivesItem);
        }
    }
}
