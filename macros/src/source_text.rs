//! An expression's source text, on one line.
//!
//! `Span::source_text` covers one token, and spans cannot be joined, so the text is put together
//! from the tokens and their positions.

use proc_macro::{Delimiter, Group, Spacing, Span, TokenStream, TokenTree};

use crate::site_tokens::FUNCTION_TABLE;

/// Names a constant that keeps the tokens of a `return` or a `break` as they were written, at the start
/// of a block that has the rewritten one.
pub const WRITTEN_JUMP: &str = "__ERRFRAME_WRITTEN";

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
            if let Some(written) = traced_operand(&token).or_else(|| traced_jump(&token)) {
                self.add_all(written);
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
    let call = contents(token, Delimiter::Parenthesis)?;
    let [.., TokenTree::Ident(function), arguments] = &call[..] else { return None };
    if !matches!(&*function.to_string(), "pass_all" | "pass_unconverted") {
        return None;
    }
    let mut operand = contents(arguments, Delimiter::Parenthesis)?;
    let comma =
        operand.iter().rposition(|token| matches!(token, TokenTree::Punct(it) if *it == ','))?;
    let site: TokenStream = operand.drain(comma..).collect();
    if !site.to_string().contains(FUNCTION_TABLE) {
        return None;
    }
    // The call stands where the operand began. If that is earlier, the operand lost its parentheses.
    let start = |token: &TokenTree| (token.span().line(), token.span().column());
    let had_parentheses = start(token) < start(operand.first()?);
    let operand = operand.into_iter().collect();
    if !had_parentheses {
        return Some(operand);
    }
    let mut group = Group::new(Delimiter::Parenthesis, operand);
    group.set_span(token.span());
    Some(TokenTree::Group(group).into())
}

/// Given `{ const WRITTEN_JUMP: … = stringify!(jump); … }`, returns that jump.
fn traced_jump(token: &TokenTree) -> Option<TokenStream> {
    let block = contents(token, Delimiter::Brace)?;
    let [_, TokenTree::Ident(name), rest @ ..] = &block[..] else { return None };
    if name.to_string() != WRITTEN_JUMP {
        return None;
    }
    let jump = rest.iter().find_map(|token| contents(token, Delimiter::Parenthesis))?;
    Some(jump.into_iter().collect())
}

fn contents(token: &TokenTree, delimiter: Delimiter) -> Option<Vec<TokenTree>> {
    match token {
        TokenTree::Group(group) if group.delimiter() == delimiter => {
            Some(group.stream().into_iter().collect())
        }
        _ => None,
    }
}
