//! The source lines around a frame.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::iter;
use core::ops::Range;
use std::{env, fs};

use super::escape::{Escaped, shorten};
use super::locate;
use super::style::{Palette, Style};
use crate::error::ErrorFrame;

/// The largest file that is read, in bytes.
const MAX_FILE: u64 = 16 << 20;

/// The most characters of a source line that are shown.
const MAX_WIDTH: usize = 200;

/// The most lines of an expression that are shown on either side of its frame's line.
const MAX_REACH: usize = 3;

/// The files and the snippets of one report, each made once.
#[derive(Default)]
pub(super) struct Snippets<'a> {
    files: BTreeMap<&'a str, Option<Source>>,
    rows: BTreeMap<(&'a str, u32, u32, Option<&'a str>), Vec<String>>,
}

impl<'a> Snippets<'a> {
    /// Returns the rows of a frame's snippet, or none.
    pub(super) fn rows(&mut self, frame: ErrorFrame<'a>, palette: Palette) -> &[String] {
        // Whoever sent the error chose this path.
        if frame.is_decoded() {
            return &[];
        }
        let file = frame.file();
        self.rows.entry((file, frame.line(), frame.column(), frame.code())).or_insert_with(|| {
            let source = self.files.entry(file).or_insert_with(|| Source::read(file));
            source.as_ref().and_then(|source| source.rows(frame, palette)).unwrap_or_default()
        })
    }
}

struct Source {
    text: String,
    /// Where each line begins.
    starts: Vec<usize>,
    /// The file was last written before this program was.
    predates_program: bool,
}

impl Source {
    fn read(path: &str) -> Option<Self> {
        // Opening a pipe or a device could block.
        let file = fs::metadata(path).ok().filter(|it| it.is_file() && it.len() <= MAX_FILE)?;
        let text = fs::read_to_string(path).ok()?;
        // The compiler does not count a byte order mark as a column.
        let first = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        let later = text.match_indices('\n').map(|(at, _)| at + 1).filter(|at| *at < text.len());
        let starts = iter::once(first).chain(later).collect();
        let built = env::current_exe().and_then(fs::metadata).and_then(|it| it.modified());
        let predates_program = file.modified().is_ok_and(|it| built.is_ok_and(|built| it <= built));
        Some(Self { text, starts, predates_program })
    }

    /// Returns where a line begins, and its text. Lines count from 0 here.
    fn line(&self, index: usize) -> Option<(usize, &str)> {
        let start = *self.starts.get(index)?;
        Some((start, self.text[start..].lines().next()?.trim_end()))
    }

    /// Returns the bytes to underline, if the source is still what the frame was compiled from.
    fn find(&self, frame: ErrorFrame<'_>, index: usize) -> Option<Range<usize>> {
        let (start, line) = self.line(index)?;
        let column = usize::try_from(frame.column()).ok()?.checked_sub(1)?;
        let at = start + line.char_indices().nth(column).filter(|_| column < MAX_WIDTH)?.0;
        match frame.code() {
            Some(code) => locate::expression(&self.text, at, code),
            // With no text to compare, only the file's age can vouch for it.
            None if !self.predates_program => None,
            None if frame.function().is_some() => locate::macro_name(&self.text, at),
            None => locate::token(&self.text, at),
        }
    }

    fn rows(&self, frame: ErrorFrame<'_>, palette: Palette) -> Option<Vec<String>> {
        let index = usize::try_from(frame.line()).ok()?.checked_sub(1)?;
        let found = self.find(frame, index)?;
        let line_of = |at| self.starts.partition_point(|start| *start <= at).saturating_sub(1);
        let first = line_of(found.start).clamp(index.saturating_sub(MAX_REACH), index);
        let last = line_of(found.end - 1).clamp(index, index + MAX_REACH);
        let digits = (last + 2).min(self.starts.len()).to_string().len();

        let mut rows = Vec::new();
        let mut add = |number: &str, text: &str| {
            let margin = palette.paint(Style::Faint, format!("{number:>digits$} |"));
            rows.push(format!("{margin}{}{text}", if text.is_empty() { "" } else { " " }));
        };
        for index in first.saturating_sub(1)..=last + 1 {
            let Some((start, line)) = self.line(index) else { break };
            let (line, ellipsis) = shorten(line, MAX_WIDTH);
            add(&(index + 1).to_string(), &(shown(line) + ellipsis));

            let indent = line.len() - line.trim_start().len();
            let from = found.start.saturating_sub(start).max(indent);
            let to = found.end.saturating_sub(start).min(line.len());
            if from < to {
                let carets = palette.paint(Style::Accent, "^".repeat(width(&line[from..to])));
                add("", &format!("{}{carets}", " ".repeat(width(&line[..from]))));
            }
        }
        Some(rows)
    }
}

fn shown(source: &str) -> String {
    Escaped(source).to_string().replace('\t', "    ")
}

/// Counts terminal cells. It knows the large blocks of wide and of combining characters; the whole
/// table is too big a dependency for an underline.
fn width(source: &str) -> usize {
    let cells = |character| match u32::from(character) {
        0x300..=0x36f | 0x1ab0..=0x1aff | 0x1dc0..=0x1dff | 0x20d0..=0x20ff => 0,
        0x200b..=0x200d | 0x3099..=0x309a | 0xfe00..=0xfe0f | 0xfe20..=0xfe2f | 0xfeff => 0,
        0x1100..=0x115f | 0x2e80..=0xa4cf | 0xac00..=0xd7a3 | 0xf900..=0xfaff => 2,
        0xfe30..=0xfe6f | 0xff01..=0xff60 | 0xffe0..=0xffe6 | 0x2705 | 0x2728 | 0x274c => 2,
        0x1f300..=0x1f64f | 0x1f680..=0x1faff | 0x20000..=0x3fffd => 2,
        _ => 1,
    };
    shown(source).chars().map(cells).sum()
}
