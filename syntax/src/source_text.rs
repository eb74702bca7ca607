//! An expression's source text, on one line.
//!
//! `Span::source_text` covers one token, and spans cannot be joined, so the text is put together
//! from the tokens and their positions.

use proc_macro2::{Delimiter, Spacing, Span, TokenStream, TokenTree};

use crate::spliced::without_spliced;

/// Gives the line and column at which a span starts, and those at which it ends. A procedural macro
/// asks the compiler, and a tool asks `proc_macro2` with `span-locations`.
pub type Locate = fn(Span) -> [(usize, usize); 2];

/// Returns `tokens` as they were written, without comments and line breaks.
pub fn one_line(tokens: &TokenStream, locate: Locate) -> String {
    Line::of(tokens, locate, false)
}

/// As [`one_line`], but each string, byte-string and C-string literal is `"…"`, since it may be a secret.
pub fn site_text(tokens: &TokenStream, locate: Locate) -> String {
    Line::of(tokens, locate, true)
}

struct Line {
    locate: Locate,
    hides_strings: bool,
    text: String,
    /// The line and column at which the last token ended.
    end: (usize, usize),
    /// The last token is the first half of an operator or a lifetime.
    joint: bool,
}

impl Line {
    fn of(tokens: &TokenStream, locate: Locate, hides_strings: bool) -> String {
        let mut line =
            Self { locate, hides_strings, text: String::new(), end: (0, 0), joint: false };
        line.add_all(without_spliced(tokens, locate).unwrap_or_else(|| tokens.clone()));
        line.text
    }

    fn add_all(&mut self, tokens: TokenStream) {
        for token in tokens {
            let TokenTree::Group(group) = &token else {
                let text = token.to_string();
                let is_string = text
                    .trim_start_matches(['b', 'c', 'r'])
                    .trim_start_matches('#')
                    .starts_with('"');
                self.add(
                    if is_string && self.hides_strings { "\"…\"" } else { &text },
                    token.span(),
                );
                self.joint = matches!(token, TokenTree::Punct(p) if p.spacing() == Spacing::Joint);
                continue;
            };
            let (open, close) = match group.delimiter() {
                Delimiter::Parenthesis => ("(", ")"),
                Delimiter::Bracket => ("[", "]"),
                Delimiter::Brace => ("{", "}"),
                Delimiter::None => {
                    self.add_all(group.stream());
                    continue;
                }
            };
            self.add(open, group.span_open());
            self.add_all(group.stream());
            // A comma that ends the last line of a list is only layout.
            if (self.locate)(group.span_close())[0].0 != self.end.0 && self.text.ends_with(',') {
                self.text.pop();
            }
            self.add(close, group.span_close());
        }
    }

    fn add(&mut self, token: &str, span: Span) {
        let [start, end] = (self.locate)(span);
        if self.wants_space(token, start) {
            self.text.push(' ');
        }
        for (index, part) in token.lines().enumerate() {
            // Only a string literal has several lines.
            self.text.push_str(if index == 0 { "" } else { " " });
            self.text.push_str(if index == 0 { part } else { part.trim_start() });
        }
        self.end = end;
        self.joint = false;
    }

    fn wants_space(&self, token: &str, start: (usize, usize)) -> bool {
        let Some(last) = self.text.chars().next_back() else {
            return false;
        };
        if self.joint || start == self.end {
            return false;
        }
        if start == (self.end.0, self.end.1 + 1) {
            return true;
        }
        // The tokens are on different lines, or a macro has brought them together.
        let is_call = matches!(token, "(" | "[") && (last.is_alphanumeric() || last == '!');
        let clings = matches!(token, "." | "?" | "," | ";" | ")" | "]");
        !(is_call || clings || matches!(last, '(' | '[' | '.') || self.text.ends_with("::"))
    }
}
