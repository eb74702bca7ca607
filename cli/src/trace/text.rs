//! Edits of source text. [`removal`] undoes [`insertion`] exactly.

use std::ops::Range;

pub const BOM: char = '\u{feff}';

pub struct Edit {
    range: Range<usize>,
    replacement: String,
}

/// Puts an attribute before the token at `at`: on a line of its own if the token starts its line.
pub fn insertion(text: &str, at: usize, attribute: &str) -> Edit {
    let replacement = match indentation(text, at) {
        Some(indentation) => format!("{attribute}{}{indentation}", line_end(text, at)),
        None => format!("{attribute} "),
    };
    Edit { range: at..at, replacement }
}

/// Takes out an attribute, with its line if it has that to itself.
pub fn removal(text: &str, attribute: Range<usize>) -> Edit {
    let after = &text[attribute.end..];
    let rest_of_line = after.split_inclusive('\n').next().unwrap_or_default();
    let range = match indentation(text, attribute.start) {
        Some(indentation) if rest_of_line.trim().is_empty() => {
            attribute.start - indentation.len()..attribute.end + rest_of_line.len()
        }
        _ => attribute.start..attribute.end + usize::from(after.starts_with(' ')),
    };
    Edit { range, replacement: String::new() }
}

/// The edits must not overlap.
pub fn apply(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|edit| edit.range.start);
    let (mut edited, mut copied) = (String::new(), 0);
    for Edit { range, replacement } in edits {
        edited += &text[copied..range.start];
        edited += &replacement;
        copied = range.end;
    }
    edited + &text[copied..]
}

/// Returns what stands before `at` on its line, if that is blank.
fn indentation(text: &str, at: usize) -> Option<&str> {
    let before = text[..at].trim_start_matches(BOM);
    let line = &before[before.rfind('\n').map_or(0, |end| end + 1)..];
    line.trim().is_empty().then_some(line)
}

/// Returns the end of the line at `at`, or of the one before if it has none.
fn line_end(text: &str, at: usize) -> &'static str {
    let end = text[at..].find('\n').map(|ahead| at + ahead).or_else(|| text.rfind('\n'));
    if end.is_some_and(|end| text[..end].ends_with('\r')) { "\r\n" } else { "\n" }
}
