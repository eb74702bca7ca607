//! The sites of a body: the values that leave it or are kept, each wrapped in a call of the runtime.

use errframe_runtime::linked::site::{self, CONVERTS, STORED};
use errframe_syntax::exits::can_be_failure;
use errframe_syntax::futures::async_block;
use errframe_syntax::position::Position;
use errframe_syntax::tokens::unary_call;
use syn::Expr;

use super::body::{Body, Destination};
use super::edits::{Edit, Slot};
use super::mentions::Mentions;
use super::parse::{self, locate};
use super::results::layer_argument;
use super::returns::Returns;
use super::source::Source;
use super::{callees, leaves};

/// The most characters of a site's text.
const LONGEST_CODE: usize = 200;

impl Body<'_> {
    /// Notes where the value of `leaf` goes, for when the walk comes to it with its variables in scope.
    pub fn send(&mut self, leaf: &mut Expr, destination: Destination) {
        if matches!(destination, Destination::Out(_))
            && let Some(future) = async_block(leaf)
        {
            self.returned_futures.insert(parse::start(future.async_token.span));
        }
        self.destinations.insert(leaf, destination);
    }

    /// Adds the edits that take the source of `leaf` to where its value goes.
    pub fn deliver(&mut self, leaf: &mut Expr, destination: Destination) {
        // `Some` and `Ready` are looked through, since the runtime sees only the outermost type.
        if let Some(inner) = layer_argument(leaf) {
            let destination = match destination {
                Destination::Out(returns) => Destination::Out(returns.inside()),
                slot => slot,
            };
            return leaves::of(inner, &mut |inner| self.send(inner, destination));
        }
        match destination {
            Destination::Out(returns) => self.give_out(leaf, returns),
            Destination::Slot(slot) if callees::can_be_result(leaf) => {
                let source = self.source_of(leaf, false);
                self.keep(leaf, source, slot, Some(slot));
            }
            Destination::Slot(_) => {}
        }
    }

    fn give_out(&mut self, value: &mut Expr, returns: Returns) {
        if self.header.gives_error
            || self.header.gives_text && Mentions::of(self, value).has_stored_error
        {
            self.hand_back(value);
        }
        if self.header.gives_iterator {
            // This has the closure that makes the items traced.
            let boxed = unary_call(value).filter(|(name, _)| name == "new");
            self.item_key(boxed.map_or(value, |(_, inner)| inner));
        }
        let is_macro = matches!(value, Expr::Macro(_));
        if returns == Returns::Plain
            || !can_be_failure(value)
            || !callees::can_be_result(value)
            || !returns.surely_fails() && is_macro
        {
            return;
        }
        let mut source = self.source_of(value, returns.is_layered());

        if returns == Returns::Relayed {
            source.flags |= STORED;
        }
        let method = match returns {
            Returns::OptionOfResult | Returns::PollOfResult => "leave_in_one",
            Returns::PollOfOptionOfResult => "leave_in_two",
            _ => "leave",
        };
        self.consume(method, value, source, self.header.ends);
    }

    /// Adds the site of a `?`.
    pub fn ask(&mut self, operand: &mut Expr) {
        let method = match self.header.returns {
            Returns::Plain | Returns::OptionOfResult => return,
            Returns::PollOfResult | Returns::PollOfOptionOfResult => "leave_polled",
            _ => "leave",
        };
        let source = self.source_of(operand, false);
        self.consume(method, operand, source, self.header.ends | CONVERTS);
    }

    /// Wraps `value` in a call of the runtime's `method`, as a site.
    pub fn consume(&mut self, method: &str, value: &Expr, mut source: Source, flags: u64) {
        source.flags |= flags | self.row(value);
        self.wrap(method, value, source, None, None);
    }

    /// Wraps `value` so that its source is put in `slot`. With `serves`, only if that slot is read.
    pub fn keep(&mut self, value: &Expr, source: Source, slot: Slot, serves: Option<Slot>) {
        self.wrap("keep", value, source, Some(slot), serves);
    }

    pub fn wrap(
        &mut self,
        method: &str,
        value: &Expr,
        source: Source,
        slot: Option<Slot>,
        serves: Option<Slot>,
    ) {
        let edits = source.into_edits(self, method, value, slot);
        self.edits
            .extend(edits.into_iter().map(|edit| Edit { serves: edit.serves.or(serves), ..edit }));
    }

    /// Adds a row to the function's table, and returns its number.
    pub fn row(&mut self, value: &Expr) -> u64 {
        let mut value = value.clone();
        if let Expr::Macro(call) = &mut value {
            call.attrs.clear();
        }
        let Position { at, mut code, .. } = Position::of(&value, locate);
        if let Some((cut, _)) = code.char_indices().nth(LONGEST_CODE) {
            code.replace_range(cut.., "…");
        }
        self.rows.push(format!("{}:{}:{code}", at.start().line, at.start().column + 1));
        (self.rows.len() as u64 - 1) & site::ROW
    }
}
