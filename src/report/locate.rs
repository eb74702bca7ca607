//! Finds a frame's expression in a source file, or finds that the file has changed.

use core::ops::Range;

/// How far the receiver of a `context` may begin before that name, in bytes.
const MAX_LOOK_BACK: usize = 4096;

/// What can follow the whole expression of a traced frame.
const EXPRESSION_ENDS: [char; 6] = ['?', ';', ',', ')', ']', '}'];

/// Returns where `code` stands in `source`, for a frame at the byte offset `at`.
pub(super) fn expression(source: &str, at: usize, code: &str) -> Option<Range<usize>> {
    let matched_from = |start| Some(start..start + match_len(&source[start..], code)?);
    if let Some(name) = macro_name(source, at) {
        let inside = source[name.end..].trim_start().strip_prefix(['(', '[', '{']);
        let start = inside.map(|inside| source.len() - skip_layout(inside).len());
        // The argument has to end where the code does.
        let is_whole = |found: &Range<usize>| {
            skip_layout(&source[found.end..]).starts_with([',', ')', ']', '}'])
        };
        if let Some(found) = start.and_then(matched_from).filter(is_whole) {
            return Some(found);
        }
    }
    // Under `#[traced]`, a frame stands at the start of its expression, which has a `?` after it or
    // else ends a statement, an arm or a block. An arm that ends in a brace needs no comma.
    let is_whole = |found: &Range<usize>| {
        code.ends_with('}') || skip_layout(&source[found.end..]).starts_with(EXPRESSION_ENDS)
    };
    if let Some(found) = matched_from(at).filter(is_whole) {
        return Some(found);
    }
    // Or else the frame stands at the name of a `context` method, and the code is its receiver.
    let method = token(source, at)?;
    if !matches!(&source[method], "context" | "with_context") {
        return None;
    }
    let first = code.chars().next()?;
    (at.saturating_sub(MAX_LOOK_BACK)..at)
        .rev()
        .filter(|start| source.get(*start..).is_some_and(|rest| rest.starts_with(first)))
        .filter_map(matched_from)
        .find(|found| {
            let after_dot = skip_layout(&source[found.end..]).strip_prefix('.');
            after_dot.is_some_and(|rest| skip_layout(rest).len() == source.len() - at)
        })
}

/// Returns the path and the `!` of the macro call that begins at `at`.
pub(super) fn macro_name(source: &str, at: usize) -> Option<Range<usize>> {
    let path = token(source, at)?;
    source[path.end..].starts_with('!').then_some(at..path.end + 1)
}

/// Returns the path, or else the one character, that begins at `at`.
pub(super) fn token(source: &str, at: usize) -> Option<Range<usize>> {
    let in_name = |character: char| character.is_alphanumeric() || character == '_';
    let (before, rest) = source.split_at(at);
    let first = rest.chars().next().filter(|first| !first.is_whitespace())?;
    if in_name(first) && before.ends_with(in_name) {
        return None;
    }
    let after = rest.trim_start_matches(|character| in_name(character) || character == ':');
    Some(at..at + (rest.len() - after.len()).max(first.len_utf8()))
}

/// Returns how many bytes at the start of `source` spell `code`, which has lost its line breaks,
/// comments and trailing commas.
fn match_len(source: &str, code: &str) -> Option<usize> {
    let mut rest = source;
    for wanted in code.chars().filter(|character| !character.is_whitespace()) {
        // What looks like a comment may be inside a string, so a match comes first.
        rest = rest.trim_start().strip_prefix(wanted).or_else(|| {
            let next = skip_layout(rest);
            let after_comma = || skip_layout(next.strip_prefix(',')?).strip_prefix(wanted);
            next.strip_prefix(wanted).or_else(after_comma)
        })?;
    }
    Some(source.len() - rest.len())
}

/// Skips white space and comments.
fn skip_layout(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        let end = match text.get(..2) {
            Some("//") => "\n",
            Some("/*") => "*/",
            _ => return text,
        };
        text = text[2..].split_once(end).map_or("", |(_, rest)| rest);
    }
}
