//! Puts the edits into the file's text, where they move no token that can panic.

use std::collections::VecDeque;
use std::fmt::Write;
use std::ops::Range;

use errframe_syntax::tokens::is_punct;
use proc_macro2::{Group, TokenStream, TokenTree};

use super::edits::{Edit, RUNTIME};
use super::template;

/// A function, an `impl` or a trait that is in no other, with its edits.
pub struct Unit {
    /// The first byte of its attributes, or else of the item.
    pub start: usize,
    /// The end of its body.
    pub end: usize,
    pub edits: Vec<Edit>,
    /// It is in the definition of a macro, where no panic has its location, so the edits can be text.
    pub is_in_macro: bool,
}

/// Returns `code` with the edits of `units`, which are in order, or `None` if there are none.
pub fn apply(code: &str, tokens: TokenStream, units: Vec<Unit>, edition: u16) -> Option<String> {
    let mut placer = Placer { code, edition, units: units.into(), changes: Vec::new() };
    placer.place(tokens, 0);
    placer.changes.sort_by_key(|(range, _)| range.start);
    let (mut text, mut copied) = (String::new(), 0);
    for (range, new) in &placer.changes {
        text.extend([&code[copied..range.start], new]);
        copied = range.end;
    }
    (!placer.changes.is_empty()).then(|| text + &code[copied..])
}

struct Placer<'a> {
    code: &'a str,
    edition: u16,
    units: VecDeque<Unit>,
    /// Bytes of the file, and their new text.
    changes: Vec<(Range<usize>, String)>,
}

/// Items on one line, for whose attributes there is no room before them. A macro call is written over the
/// first word, and ends after them with a template that brings back the word and adds the attributes.
struct Crowd {
    name: char,
    template: String,
    /// The index of the first token that the template has not copied.
    copied: usize,
    end: usize,
}

impl Placer<'_> {
    /// `free` is the first byte at which an attribute can stand.
    fn place(&mut self, tokens: TokenStream, mut free: usize) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let (mut start, mut crowd) = (None, None);
        for (index, token) in tokens.iter().enumerate() {
            let Some(unit) = self.units.front() else { break };
            let range = token.span().byte_range();
            if range.start == unit.start {
                start = start.or(Some((index, free)));
            }
            if let TokenTree::Group(group) = token {
                if range.end == unit.end {
                    let attribute =
                        self.units.pop_front().and_then(|unit| self.attribute(group, unit));
                    if let Some(((first, at), attribute)) = start.take().zip(attribute) {
                        self.add(attribute, at, &tokens[..=index], first, &mut crowd);
                    }
                } else if range.start < unit.end && unit.end < range.end {
                    self.place(group.stream(), range.start + 1);
                    start = None;
                }
            }
            free = range.end;
            if self.code[range.start..].starts_with("//") {
                free += self.code[free..].find('\n').map_or(0, |end| end + 1);
            }
        }
        self.close(crowd);
    }

    /// Returns `None` if the unit needs no attribute, or its edits do not fit its tokens.
    fn attribute(&mut self, body: &Group, unit: Unit) -> Option<String> {
        let edits = template::in_order(unit.edits);
        let template = template::of(body, edits.clone())?;
        let root = if self.edition < 2018 { "" } else { "::" };
        if !unit.is_in_macro {
            return Some(format!("#[{root}__errframe_splice::splice({template})]"));
        }
        let runtime = format!("{root}{}", &RUNTIME[2..]);
        let texts = template::as_text(edits, self.edition).into_iter();
        self.changes.extend(texts.map(|(at, text)| (at..at, text.replace(RUNTIME, &runtime))));
        None
    }

    /// Adds the attribute of the item that is `tokens[first..]`, at the byte `at` if it can.
    fn add(
        &mut self,
        attribute: String,
        at: usize,
        tokens: &[TokenTree],
        first: usize,
        crowd: &mut Option<Crowd>,
    ) {
        let body = tokens[tokens.len() - 1].span().byte_range();
        let code = self.code;
        let is_one_line = |bytes: Range<usize>| !code[bytes].contains('\n');
        if let Some(crowd) = crowd
            && is_one_line(crowd.end..at)
            && is_one_line(at..body.start)
        {
            _ = write!(crowd.template, "${} ${{{attribute}}}", first - crowd.copied);
            (crowd.copied, crowd.end) = (first, body.end);
            return;
        }
        self.close(crowd.take());
        let content = body.end - code[body.start + 1..body.end].trim_start().len();
        // `x!{` takes three columns, which an attribute, a keyword, or `fn` and its space has.
        let count = if is_punct(&tokens[first], '#') { 2 } else { 1 };
        let mut word = tokens[first].span().byte_range().start
            ..tokens[first + count - 1].span().byte_range().end;
        word.end += usize::from(code[word.start..].starts_with("fn "));
        let width = code[word.clone()].chars().count();
        // Each call has a letter of its own, which no macro of the user's is likely to be named.
        let name = char::from_u32(0x430 + self.changes.len() as u32).filter(|it| *it <= '\u{481}');
        match name {
            Some(name) if self.edition >= 2018 && width >= 3 && is_one_line(at..content) => {
                let template = format!("${{{attribute} {}}}", &code[word.clone()]);
                self.changes.push((word, format!("{:width$}", format!("{name}!{{"))));
                *crowd = Some(Crowd { name, template, copied: first + count, end: body.end });
            }
            _ => self.changes.push((at..at, attribute)),
        }
    }

    fn close(&mut self, crowd: Option<Crowd>) {
        if let Some(Crowd { name, template, end, .. }) = crowd {
            let text = format!("{{{template}}}}} use ::__errframe_splice::splice_items as {name};");
            self.changes.push((end..end, text));
        }
    }
}
