//! Makes users' text safe to show on one line of a terminal.

use core::fmt::{self, Display, Write};

/// Text in which each character that would move the cursor or reorder the line is spelled out.
pub(super) struct Escaped<'a>(pub(super) &'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Nearly all text is like this, and a fold without an early exit is vectorized.
        if self.0.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~')) {
            return f.write_str(self.0);
        }
        self.0.chars().try_for_each(|character| {
            if needs_escape(character) {
                character.escape_default().fmt(f)
            } else {
                f.write_char(character)
            }
        })
    }
}

fn needs_escape(character: char) -> bool {
    match character {
        '\t' => false,
        // The line and paragraph separators, and the marks that set the direction of writing.
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
        '\u{200e}' | '\u{200f}' | '\u{61c}' => true,
        _ => character.is_control(),
    }
}

/// Returns the first `max` characters of `text`, and an ellipsis if there were more.
#[inline(never)]
pub(super) fn shorten(text: &str, max: usize) -> (&str, &'static str) {
    if text.len() <= max {
        return (text, "");
    }
    text.char_indices().nth(max).map_or((text, ""), |(end, _)| (&text[..end], "..."))
}

/// Returns whether `line`, with nothing before it, would look indented or read as a frame.
pub(super) fn could_pass_as_frame(line: &str) -> bool {
    // Many characters besides spaces are invisible, and none of them is ASCII.
    let visible = line.trim_start_matches(|character: char| !character.is_ascii_graphic());
    let after_at = visible.strip_prefix("at").filter(|_| visible.len() < line.len());
    line.starts_with(char::is_whitespace)
        || after_at.is_some_and(|rest| rest.starts_with(|next: char| !next.is_ascii_graphic()))
}

/// Returns whether `line` has the shape of a frame: `at`, and then a position.
pub(super) fn reads_as_frame(line: &str) -> bool {
    let is_invisible = |character: char| !character.is_ascii_graphic();
    let after_at = line.trim_start_matches(is_invisible).strip_prefix("at");
    after_at.is_some_and(|rest| rest.starts_with(is_invisible))
        && line.as_bytes().windows(2).any(|pair| pair[0] == b':' && pair[1].is_ascii_digit())
}
