//! One function, closure or `async` block while it is rewritten: its state and its prelude.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use errframe_runtime::linked::site;
use proc_macro2::Literal;
use syn::visit_mut::VisitMut;
use syn::{Block, Expr};

use super::bindings::Binding;
use super::edits::{self, BEFORE, CALL, Edit, ITEM, RUNTIME, Rank, Slot};
use super::known::Known;
use super::macro_rules::{as_written, is_metavariable, stringified};
use super::parse;
use super::returns::Returns;
use super::{callees, leaves, names};

/// What a function has in common with the closures in it.
pub struct Shared<'a> {
    pub known: &'a Known<'a>,
    /// The function's name within its module.
    pub name: &'a str,
    /// The trait whose method it is, or nothing.
    pub trait_name: &'a str,
    /// Its return type names the type of its `impl`.
    pub gives_self: bool,
    pub catches_panics: bool,
    /// It may end the program because of an error that it was given.
    pub may_give_up: bool,
    /// It is in the definition of a macro.
    pub is_in_macro: bool,
    /// How many arguments it takes.
    pub arguments: usize,
}

/// What is known of a body before it is read.
#[derive(Clone, Default)]
pub struct Header {
    pub key: u32,
    pub returns: Returns,
    /// The return type, if it can be written in the body.
    pub declared: Option<String>,
    /// One of the runtime's `ENDS_…` flags, or 0.
    pub ends: u64,
    /// A statement that comes before all others, whether or not there are sites.
    pub first: String,
    /// The statement that fills [`ITEM`], if a site needs that.
    pub item: String,
    /// A statement that comes after that one, whether or not there are sites.
    pub last: String,
    /// The header of an `async` block that it returns.
    pub future: Option<Box<Header>>,
    /// It returns an iterator of results.
    pub gives_iterator: bool,
    /// It returns a bare error, which may be an earlier one.
    pub gives_error: bool,
    /// It returns a string, which may be the text of an earlier error.
    pub gives_text: bool,
    /// It is given an error, or is a method of one.
    pub takes_error: bool,
    /// The `cfg` conditions under which an unknown attribute may replace its failure.
    pub unsure_if: Vec<String>,
}

/// Where a value goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Destination {
    /// Out of the body, as this kind of value.
    Out(Returns),
    Slot(Slot),
}

/// What the caller of a closure does with it.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Nothing that is followed.
    Plain,
    /// Its value is followed.
    Followed,
    /// It gives an iterator's next item, in an `Option`.
    GivesItem,
    /// It is given an error, and its value is followed.
    TakesError,
    /// It is given a result, and its value is followed.
    TakesResult,
}

pub struct Body<'a> {
    pub shared: &'a Shared<'a>,
    pub header: Header,
    /// The variables in scope, the innermost last.
    pub bindings: Vec<Binding>,
    /// Where the value of each leaf that is still to be walked goes.
    pub destinations: HashMap<*const Expr, Destination>,
    /// The slot for the error of each leaf that is still to be walked.
    pub error_branches: HashMap<*const Expr, Slot>,
    /// By each closure's first byte.
    pub roles: HashMap<usize, Role>,
    /// The first bytes of the `async` blocks that the body returns.
    pub returned_futures: HashSet<usize>,
    /// The slots of variables that change in ways that are not followed.
    pub untrusted: Vec<Slot>,
    /// The syntax at hand is a copy of a macro's argument, which no walk will come to.
    pub is_in_copy: bool,
    pub edits: Vec<Edit>,
    /// Those of the closures and `async` blocks in it.
    pub inner_edits: Vec<Edit>,
    /// The expressions for the keys from [`callees::LATE`] on.
    pub late_keys: Vec<String>,
    /// The place and the text of each site.
    pub rows: Vec<String>,
}

impl<'a> Body<'a> {
    pub fn new(shared: &'a Shared<'a>, header: Header) -> Self {
        Self {
            shared,
            header,
            bindings: Vec::new(),
            destinations: HashMap::new(),
            error_branches: HashMap::new(),
            roles: HashMap::new(),
            returned_futures: HashSet::new(),
            untrusted: Vec::new(),
            is_in_copy: false,
            edits: Vec::new(),
            inner_edits: Vec::new(),
            late_keys: Vec::new(),
            rows: Vec::new(),
        }
    }

    pub fn finish_block(mut self, block: &mut Block) -> Vec<Edit> {
        // This is after the inner attributes, which are no statements.
        let closing = parse::start(block.brace_token.span.close());
        let mut start = block.stmts.first().map_or(closing, |first| parse::extent(first).start);
        if self.shared.is_in_macro {
            // The first statement may be in a repetition.
            start = block.brace_token.span.open().byte_range().end;
        }
        leaves::of_block(block, &mut |leaf| self.send(leaf, Destination::Out(self.header.returns)));
        self.visit_block_mut(block);
        self.finish(|prelude| Edit::insert(start, Rank::Prelude, prelude))
    }

    pub fn finish_expression(mut self, value: &mut Expr) -> Vec<Edit> {
        let range = parse::extent(value);
        leaves::of(value, &mut |leaf| self.send(leaf, Destination::Out(self.header.returns)));
        self.visit_expr_mut(value);
        self.finish(|prelude| {
            Edit::wrap(range, Rank::ClosureBody, format!("{{{prelude}"), "}".into())
        })
    }

    fn finish(mut self, place_prelude: impl FnOnce(String) -> Edit) -> Vec<Edit> {
        let (mut edits, slots) = edits::needed(std::mem::take(&mut self.edits), &self.untrusted);
        let names =
            |local| edits.iter().any(|it| it.before.contains(local) || it.after.contains(local));
        let mut prelude = self.header.first.clone();
        // This takes the item's record off the stack, so it comes before the height is noted.
        if names(ITEM) {
            prelude += &self.header.item;
        }
        prelude += &self.header.last;
        if names(CALL) {
            prelude += &self.entry();
        }
        if names(BEFORE) {
            _ = write!(prelude, "let mut {BEFORE}={RUNTIME}::NONE;");
        }
        for slot in slots {
            let source = if self.untrusted.contains(&slot) { "LOST" } else { "NONE" };
            _ = write!(prelude, "let mut {slot}={RUNTIME}::{source};");
        }
        if !prelude.is_empty() {
            edits.push(place_prelude(prelude));
        }
        edits.extend(self.inner_edits);
        edits
    }

    /// Returns the statement that describes the body to the runtime.
    fn entry(&self) -> String {
        let Shared { known: Known { facts, .. }, name, trait_name, arguments, .. } = self.shared;
        let place = if facts.in_workspace { "workspace" } else { "" };
        let literal = |text: &str| Literal::string(&as_written(text)).to_string();
        let gives = if self.shared.gives_self { " Self" } else { "" };
        let rest = format!(
            "\n{}\n{place} {trait_name}{gives}\n{}",
            facts.shown_path,
            self.rows.join("\n")
        );
        let mut table = literal(&format!("\n{name}{rest}"));
        let (mut constant, mut key) = (String::new(), self.header.key.to_string());
        // A macro's arguments give these names.
        if name.split("::").any(is_metavariable) {
            let part = |it| if is_metavariable(it) { stringified(it) } else { literal(it) };
            let parts: Vec<_> = name.split("::").map(part).collect();
            table = format!(
                r#"{RUNTIME}::concat!("\n",{},{})"#,
                parts.join(r#","::","#),
                literal(&rest)
            );
        }
        if self.header.key & !site::ASYNC == callees::LATE {
            let own = callees::late_key(name.rsplit("::").next().unwrap_or_default(), *arguments);
            constant = format!("const __ERRFRAME_KEY: u32={own};");
            key = format!("__ERRFRAME_KEY|{}", self.header.key & site::ASYNC);
        }
        if !self.header.unsure_if.is_empty() {
            let (conditions, unsure) = (self.header.unsure_if.join(","), site::UNSURE);
            _ = write!(
                constant,
                "const __ERRFRAME_SURE_KEY: u32=if {RUNTIME}::cfg!(any({conditions})){{{unsure}}}else{{{key}}};"
            );
            key = "__ERRFRAME_SURE_KEY".into();
        }
        let returns =
            match self.header.declared.as_ref().filter(|_| self.header.returns != Returns::Plain) {
                Some(declared) => format!("type_name::<{declared}>"),
                None => "unnamed".into(),
            };
        let is_of_trait = !trait_name.is_empty() && self.header.key & !site::ASYNC != site::CLOSURE;
        let method = name.rsplit("::").next().filter(|_| is_of_trait);
        let is_next = matches!(method, Some("next" | "next_back"));
        let iterator = if is_next { "type_name::<Self>" } else { "unnamed" };
        let is_called_again = method.is_some_and(names::is_called_again);
        let enter = if is_called_again { "enter_again" } else { "enter" };
        format!(
            "{constant}let {CALL}={RUNTIME}::{enter}(&{RUNTIME}::Function{{module: {RUNTIME}::module_path!(),\
         table: {table},key:{key},returns: {RUNTIME}::{returns},iterator: {RUNTIME}::{iterator}}});"
        )
    }
}
