//! Makes users' text safe to show on one line of a terminal.

use core::fmt::{self, Display, Write};

/// Text in which each character that would move the cursor or reorder the line is spelled out.
pub(super) struct Escaped<'a>(pub(super) &'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Nearly all text is like this.
        if self.0.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            return f.write_str(self.0);
        }
        self.0.chars().try_for_each(|character| {
            if needs_escape(character) {
                character.escape_default().try_for_each(|part| f.write_char(part))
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

/// Returns the first line of `text` without its end, and what follows that. `str::lines` would add
/// a kilobyte to every program.
#[inline(never)]
pub(super) fn split_line(text: &str) -> (&str, &str) {
    let end = text.bytes().position(|byte| byte == b'\n');
    match end.and_then(|end| text.get(..end).zip(text.get(end + 1..))) {
        Some((line, rest)) => (line.strip_suffix('\r').unwrap_or(line), rest),
        None => (text, ""),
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
    line.starts_with(char::is_whitespace) || !line.starts_with("at") && begins_with_at(line)
}

/// Returns whether the first word that can be seen is `at`, with more behind it.
fn begins_with_at(line: &str) -> bool {
    // Many characters besides spaces are invisible, and none of them is ASCII.
    let mut visible = line.bytes().skip_while(|byte| !byte.is_ascii_graphic());
    (visible.next(), visible.next()) == (Some(b'a'), Some(b't'))
        && visible.next().is_some_and(|byte| !byte.is_ascii_graphic())
}

/// Returns whether `line` has the shape of a frame: `at`, and then a position.
pub(super) fn reads_as_frame(line: &str) -> bool {
    begins_with_at(line)
        && line.as_bytes().windows(2).any(|pair| pair[0] == b':' && pair[1].is_ascii_digit())
}
