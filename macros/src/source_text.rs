//! An expression's source text, on one line.
//!
//! `Span::source_text` covers one token, and spans cannot be joined, so the text is put together
//! from the tokens and their positions.

use proc_macro::{Delimiter, Spacing, Span, TokenStream, TokenTree};

use crate::site_tokens::FUNCTION_TABLE;

/// Returns `tokens` as they were written, without comments and line breaks.
pub fn one_line(tokens: &proc_macro2::TokenStream) -> String {
    let mut line = Line::default();
    line.add_all(tokens.clone().into());
    line.text
}

#[derive(Default)]
struct Line {
    text: String,
    /// The line and column at which the last token ended.
    end: (usize, usize),
    /// The last token is the first half of an operator or a lifetime.
    joint: bool,
}

impl Line {
    fn add_all(&mut self, tokens: TokenStream) {
        for token in tokens {
            if let Some(operand) = traced_operand(&token) {
                self.add_all(operand);
                continue;
            }
            let TokenTree::Group(group) = &token else {
                self.add(&token.to_string(), token.span());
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
            if group.span_close().line() != self.end.0 && self.text.ends_with(',') {
                self.text.pop();
            }
            self.add(close, group.span_close());
        }
    }

    fn add(&mut self, token: &str, span: Span) {
        if self.wants_space(token, (span.line(), span.column())) {
            self.text.push(' ');
        }
        for (index, part) in token.lines().enumerate() {
            // Only a string literal has several lines.
            self.text.push_str(if index == 0 { "" } else { " " });
            self.text.push_str(if index == 0 { part } else { part.trim_start() });
        }
        let end = span.end();
        self.end = (end.line(), end.column());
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

/// `#[traced(all)]` rewrites `operand?` in a macro's arguments to `(function(operand, site))?`. Given
/// those outer parentheses, returns the operand that the user wrote.
fn traced_operand(token: &TokenTree) -> Option<TokenStream> {
    let parenthesized = |token: &TokenTree| match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Parenthesis => {
            Some(group.stream().into_iter().collect::<Vec<_>>())
        }
        _ => None,
    };
    let mut operand = parenthesized(parenthesized(token)?.last()?)?;
    let comma =
        operand.iter().rposition(|token| matches!(token, TokenTree::Punct(it) if *it == ','))?;
    let site: TokenStream = operand.drain(comma..).collect();
    site.to_string().contains(FUNCTION_TABLE).then(|| operand.into_iter().collect())
}
