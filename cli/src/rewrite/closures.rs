//! Closures and `async` blocks, each of which is a body of its own.

use std::fmt::Write;
use std::ops::Range;

use errframe_runtime::linked::site::{ASYNC, CLOSURE, NEXT, NOBODY};
use quote::ToTokens;
use syn::{Expr, ExprAsync, ExprCall, ExprClosure, ExprMethodCall, Generics, Pat, ReturnType};

use super::bindings::{Binding, bare, elements};
use super::body::{Body, Header, Role};
use super::callees::{called_name, runs_code, variable};
use super::edits::{Edit, ITEM, RUNTIME, Rank};
use super::macro_rules::is_metavariable;
use super::results::raw;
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

/// How the adaptor of an iterator uses a closure.
#[derive(Default)]
pub struct Adapted {
    /// The argument that is an item, and the runtime's arguments that say what makes it.
    item: Option<(String, String)>,
    /// For a lazy closure whose iterator is of unknown make: the `static` that learns its type, and the call.
    upstream: Option<(String, Range<usize>)>,
    /// Its value is an item for the next reader, who must not take an earlier failure for that.
    makes_item: bool,
    /// That item is in an `Option`.
    is_optional: bool,
    /// It only looks at an item.
    tests_item: bool,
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

    pub fn closure(&mut self, closure: &mut ExprClosure, adapted: Adapted) {
        let role = self.roles.get(&parse::start(closure.inputs_begin.span)).copied();
        let has_signs = returns::has_signs(&closure.body);
        let key = CLOSURE | u32::from(closure.asyncness.is_some());
        let is_followed = adapted.makes_item
            || role != Some(Role::Plain) && runs_code(&closure.body)
            || role == Some(Role::Followed) && adapted.item.is_some();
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
        } else if role == Some(Role::GivesItem) {
            header.returns = Returns::OptionOfResult;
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
        } else if adapted.tests_item && runs_code(&closure.body) {
            header.first = format!("let __errframe_hidden={RUNTIME}::hiding();");
        } else if let Some((name, maker)) = &adapted.item {
            header.item = format!("let {ITEM}={RUNTIME}::item(&{},{maker});", raw(name));
        }
        if adapted.makes_item && adapted.is_optional {
            header.last = format!("{RUNTIME}::replace_item();");
        }
        let mut inner = self.inner(header, &closure.body);
        for (index, input) in closure.inputs.iter().enumerate() {
            inner.bind(input, &if index == 0 { first.clone() } else { Binding::unknown() });
        }
        let item = adapted.item.map(|(name, _)| name);
        if let Some(item) = inner.bindings.iter_mut().rfind(|it| Some(&it.name) == item.as_ref()) {
            item.result = Source::named(format!("{ITEM}.source"));
        }
        let edits = match (&closure.output, &mut *closure.body) {
            _ if closure.constness.is_some() => Vec::new(),
            (ReturnType::Type(..), Expr::Block(body)) => inner.finish_block(&mut body.block),
            (_, body) => inner.finish_expression(body),
        };
        if item.is_some() && edits.iter().any(|it| it.before.contains(ITEM)) {
            let before = format!("{{{RUNTIME}::expect_item();");
            let range = parse::extent(closure);
            self.inner_edits.push(Edit::wrap(range, Rank::BeforeClosure, before, "}".into()));
            if let Some((name, call)) = adapted.upstream {
                _ = write!(
                    self.header.first,
                    "static {name}: {RUNTIME}::Upstream={RUNTIME}::upstream();"
                );
                let (before, after) = (format!("{RUNTIME}::adapted("), format!(",&{name})"));
                self.inner_edits.push(Edit::wrap(call, Rank::Adapted, before, after));
            }
        }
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
