//! Writes an item's edits as the template that the runtime's `splice` macro reads, or as plain text.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::fmt::Write;

use proc_macro2::{Group, TokenStream, TokenTree};

use super::edits::{Edit, RUNTIME, Rank};

/// Puts edits in the order in which they begin.
pub fn in_order(mut edits: Vec<Edit>) -> Vec<Edit> {
    edits.sort_by_key(|it| (it.range.start, !it.range.is_empty(), Reverse(it.range.end), it.rank));
    // Two readers of one value may both have asked for an edit.
    edits.dedup_by(|one, other| one.range == other.range && one.rank == other.rank);
    edits
}

/// Returns `None` if the edits do not fit the tokens of `body`.
pub fn of(body: &Group, edits: Vec<Edit>) -> Option<String> {
    let mut writer = Writer { text: String::new(), edits: edits.into(), to_copy: 0 };
    writer.group(body.stream(), body.span().byte_range().end)?;
    writer.edits.is_empty().then_some(writer.text)
}

/// Returns each text to insert with its place, in order.
pub fn as_text(edits: Vec<Edit>, edition: u16) -> Vec<(usize, String)> {
    let (mut texts, mut open) = (Vec::new(), Vec::new());
    for Edit { range, rank, mut before, mut after, .. } in edits {
        // Such text is in the user's edition, where a block may drop the temporaries of its value early.
        let is_of_closure = matches!(rank, Rank::ClosureBody | Rank::BeforeClosure);
        if edition >= 2024 && !is_of_closure && before.ends_with(';') && after == "}" {
            (before, after) = (format!("{RUNTIME}::second({before}}},"), ")".into());
        }
        while let Some(closing) = open.pop_if(|(end, _)| *end <= range.start) {
            texts.push(closing);
        }
        if range.is_empty() {
            texts.push((range.start, before));
        } else {
            texts.push((range.start, format!("({before}")));
            open.push((range.end, format!("{after})")));
        }
    }
    texts.extend(open.into_iter().rev());
    texts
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
