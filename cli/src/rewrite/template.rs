//! Writes each item's edits as the attribute that the runtime's `splice` macro reads.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::fmt::Write;

use proc_macro2::{TokenStream, TokenTree};

use super::edits::Edit;

/// An item that gets an attribute: a function, an `impl` or a trait that is in no other.
pub struct Unit {
    /// The first byte of its attributes, or else of the item.
    pub start: usize,
    /// The end of its body.
    pub end: usize,
    pub edits: Vec<Edit>,
}

/// Returns `code` with an attribute for each of `units`, which are in order, or `None` if there is none.
pub fn apply(code: &str, tokens: TokenStream, units: Vec<Unit>, edition: u16) -> Option<String> {
    let mut attributes = Vec::new();
    place(code, tokens, 0, &mut units.into(), &mut attributes);
    let root = if edition < 2018 { "" } else { "::" };
    let (mut text, mut copied) = (String::new(), 0);
    for (at, template) in &attributes {
        _ = write!(text, "{}#[{root}__errframe_splice::splice({template})]", &code[copied..*at]);
        copied = *at;
    }
    (!attributes.is_empty()).then(|| text + &code[copied..])
}

/// Puts each attribute as early as it can stand, where usually no token follows on the line. `free` is
/// the first such byte.
fn place(
    code: &str,
    tokens: TokenStream,
    mut free: usize,
    units: &mut VecDeque<Unit>,
    attributes: &mut Vec<(usize, String)>,
) {
    let mut at = None;
    for token in tokens {
        let Some(unit) = units.front() else { return };
        let range = token.span().byte_range();
        if range.start == unit.start {
            at = at.or(Some(free));
        }
        if let TokenTree::Group(group) = &token {
            if range.end == unit.end {
                let template = units.pop_front().and_then(|unit| template(group.stream(), unit));
                attributes.extend(at.take().zip(template));
            } else if at.is_none() && range.start < unit.start && unit.end < range.end {
                place(code, group.stream(), range.start + 1, units, attributes);
            }
        }
        free = range.end;
        if code[range.start..].starts_with("//") {
            free += code[free..].find('\n').map_or(0, |end| end + 1);
        }
    }
}

fn template(body: TokenStream, Unit { mut edits, end, .. }: Unit) -> Option<String> {
    edits.sort_by_key(|it| (it.range.start, !it.range.is_empty(), Reverse(it.range.end), it.rank));
    // Two readers of one value may both have asked for an edit.
    edits.dedup_by(|one, other| one.range == other.range && one.rank == other.rank);
    let mut writer = Writer { text: String::new(), edits: edits.into(), to_copy: 0 };
    writer.group(body, end)?;
    writer.edits.is_empty().then_some(writer.text)
}

struct Writer {
    text: String,
    edits: VecDeque<Edit>,
    /// How many of the user's tokens have been passed since the last write.
    to_copy: usize,
}

impl Writer {
    fn write(&mut self, text: &str) {
        if self.to_copy > 0 {
            _ = write!(self.text, "${} ", std::mem::take(&mut self.to_copy));
        }
        self.text.push_str(text);
    }

    fn next_if(&mut self, test: impl Fn(&Edit) -> bool) -> Option<Edit> {
        self.edits.front().filter(|edit| test(edit))?;
        self.edits.pop_front()
    }

    /// Returns `None` if an edit does not begin and end with tokens of one group.
    fn group(&mut self, tokens: TokenStream, end: usize) -> Option<()> {
        let mut open: Vec<Edit> = Vec::new();
        for token in tokens {
            let range = token.span().byte_range();
            while let Some(edit) = self.next_if(|edit| edit.range.start <= range.start) {
                if edit.range.is_empty() {
                    self.write(&edit.before);
                } else if edit.range.start == range.start {
                    self.write(&format!("$({}", edit.before));
                    open.push(edit);
                } else {
                    return None;
                }
            }
            match token {
                TokenTree::Group(group)
                    if self.edits.front().is_some_and(|it| it.range.start < range.end) =>
                {
                    self.write("$[");
                    self.group(group.stream(), range.end)?;
                    self.write("]");
                }
                _ => self.to_copy += 1,
            }
            while let Some(edit) = open.pop_if(|edit| edit.range.end == range.end) {
                self.write(&format!("{})", edit.after));
            }
        }
        while let Some(edit) = self.next_if(|edit| edit.range.is_empty() && edit.range.start < end)
        {
            self.write(&edit.before);
        }
        self.to_copy = 0;
        open.is_empty().then_some(())
    }
}
