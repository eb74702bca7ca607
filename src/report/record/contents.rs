//! What a log record holds, ready to be written.

use alloc::borrow::Cow;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use crate::kind::ErrorKind;
use crate::report::escape::Escaped;

/// The values of a record's keys.
pub(super) struct Contents<'a> {
    pub(super) message: EscapedText<'a>,
    pub(super) causes: Vec<EscapedText<'a>>,
    pub(super) kind: ErrorKind,
    pub(super) fields: Vec<Field<'a>>,
    pub(super) help: Vec<EscapedText<'a>>,
    pub(super) frames: Vec<Frame<'a>>,
    /// `gather` limits how deep these nest, so code that reads them may recurse.
    pub(super) branches: Vec<Contents<'a>>,
    pub(super) fingerprint: u64,
    pub(super) cached: bool,
    pub(super) truncated: bool,
}

pub(super) struct Field<'a> {
    pub(super) name: EscapedText<'a>,
    pub(super) value: EscapedText<'a>,
}

pub(super) struct Frame<'a> {
    pub(super) function: Option<EscapedText<'a>>,
    pub(super) file: EscapedText<'a>,
    pub(super) line: u32,
    pub(super) column: u32,
}

/// Text with no control characters but line feeds and tabs.
#[derive(Default)]
pub(super) struct EscapedText<'a> {
    text: Cow<'a, str>,
    /// Its length in bytes between quotes, where some characters take a backslash.
    quoted_len: usize,
}

impl<'a> EscapedText<'a> {
    pub(super) fn new(text: impl Into<Cow<'a, str>>) -> Self {
        let text = text.into();
        // Nearly all text is like this, and a fold without an early exit is vectorized.
        let is_plain = |byte| matches!(byte, b' '..=b'~') & (byte != b'"') & (byte != b'\\');
        if text.bytes().fold(true, |plain, byte| plain & is_plain(byte)) {
            return Self { quoted_len: text.len(), text };
        }
        let lines: Vec<String> = text.lines().map(|line| Escaped(line).to_string()).collect();
        let text = lines.join("\n");
        Self { quoted_len: text.chars().map(quoted_len).sum(), text: Cow::Owned(text) }
    }

    pub(super) fn as_str(&self) -> &str {
        &self.text
    }

    pub(super) fn quoted_len(&self) -> usize {
        self.quoted_len
    }
}

/// Returns what stands for `character` between quotes, in JSON and on the line, if not itself.
pub(super) fn quoted_form(character: char) -> Option<&'static str> {
    match character {
        '"' => Some("\\\""),
        '\\' => Some("\\\\"),
        '\n' => Some("\\n"),
        '\t' => Some("\\t"),
        _ => None,
    }
}

pub(super) fn quoted_len(character: char) -> usize {
    quoted_form(character).map_or(character.len_utf8(), str::len)
}
