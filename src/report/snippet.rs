//! The source lines around a frame.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::iter;
use core::ops::Range;
use std::fs;

use unicode_width::UnicodeWidthStr;

use super::escape::{Escaped, shorten};
use super::locate;
use super::style::{Palette, Style};
use super::workspace::Workspace;
use crate::error::ErrorFrame;

/// The largest file that is read, in bytes.
const MAX_FILE: u64 = 16 << 20;

/// The most characters of a source line that are shown.
const MAX_WIDTH: usize = 200;

/// The most lines of an expression that are shown on either side of its frame's line.
const MAX_REACH: usize = 3;

/// The snippets of one report, each made once.
pub(super) struct Snippets<'a> {
    rows: BTreeMap<SiteKey<'a>, Vec<String>>,
}

/// How snippets are drawn.
#[derive(Clone, Copy)]
pub(super) struct SnippetStyle {
    pub(super) palette: Palette,
    pub(super) line_numbers: bool,
}

/// A frame's file, line, column and code.
type SiteKey<'a> = (&'a str, u32, u32, Option<&'a str>);

fn site_key(frame: ErrorFrame<'_>) -> SiteKey<'_> {
    (frame.file(), frame.line(), frame.column(), frame.code())
}

impl<'a> Snippets<'a> {
    pub(super) fn new(
        frames: impl Iterator<Item = ErrorFrame<'a>> + Clone,
        style: SnippetStyle,
    ) -> Self {
        let workspace = Workspace::current();
        let (mut files, mut rows) = (BTreeMap::new(), BTreeMap::new());
        // The sender of a decoded error chose its paths, so they are never opened.
        let local = frames.filter(|frame| !frame.is_decoded());
        // Frames with code go first: one that matches shows that its file is the right one.
        let with_code = local.clone().filter(|frame| frame.code().is_some());
        for frame in with_code.chain(local.filter(|frame| frame.code().is_none())) {
            rows.entry(site_key(frame)).or_insert_with(|| {
                let name = frame.file();
                let file = files.entry(name).or_insert_with(|| SourceFile::read(&workspace, name));
                let rows = file.as_mut().and_then(|file| file.rows(frame, &workspace, style));
                rows.unwrap_or_default()
            });
        }
        Self { rows }
    }

    /// Returns the rows of a frame's snippet, or none.
    pub(super) fn rows(&self, frame: ErrorFrame<'a>) -> &[String] {
        self.rows.get(&site_key(frame)).filter(|_| !frame.is_decoded()).map_or(&[], Vec::as_slice)
    }
}

struct SourceFile {
    text: String,
    /// Where each line begins.
    starts: Vec<usize>,
    /// The file was last written before this program was.
    predates_program: bool,
    /// The file is this program's, and not another project's with the same relative path.
    belongs_to_program: bool,
}

impl SourceFile {
    fn read(workspace: &Workspace, name: &str) -> Option<Self> {
        let path = workspace.path_of(name);
        // Opening a pipe or a device could block.
        let file = fs::metadata(&path).ok().filter(|it| it.is_file() && it.len() <= MAX_FILE)?;
        let text = fs::read_to_string(path).ok()?;
        // The compiler does not count a byte order mark as a column.
        let first = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        let later = text.match_indices('\n').map(|(at, _)| at + 1).filter(|at| *at < text.len());
        let starts = iter::once(first).chain(later).collect();
        let predates_program = file.modified().is_ok_and(|it| workspace.predates_program(it));
        Some(Self { text, starts, predates_program, belongs_to_program: workspace.compiled(name) })
    }

    /// Returns where a line begins, and its text. Lines count from 0 here.
    fn line(&self, index: usize) -> Option<(usize, &str)> {
        let start = *self.starts.get(index)?;
        Some((start, self.text[start..].lines().next()?.trim_end()))
    }

    /// Returns the bytes to underline, if the source is still what the frame was compiled from.
    fn find(
        &mut self,
        frame: ErrorFrame<'_>,
        index: usize,
        workspace: &Workspace,
    ) -> Option<Range<usize>> {
        let (start, line) = self.line(index)?;
        let column = usize::try_from(frame.column()).ok()?.checked_sub(1)?;
        let at = start + line.char_indices().nth(column).filter(|_| column < MAX_WIDTH)?.0;
        match (frame.code(), frame.function()) {
            (Some(code), function) => {
                let found = locate::expression(&self.text, at, code)?;
                self.belongs_to_program = self.belongs_to_program
                    || !workspace.is_in_another_package(frame.file(), function?);
                self.belongs_to_program.then_some(found)
            }
            // With no code to compare, only the file's age can show that it has not changed.
            (None, _) if !(self.belongs_to_program && self.predates_program) => None,
            (None, Some(_)) => locate::macro_name(&self.text, at),
            (None, None) => locate::token(&self.text, at),
        }
    }

    fn rows(
        &mut self,
        frame: ErrorFrame<'_>,
        workspace: &Workspace,
        style: SnippetStyle,
    ) -> Option<Vec<String>> {
        let index = usize::try_from(frame.line()).ok()?.checked_sub(1)?;
        let found = self.find(frame, index, workspace)?;
        let line_of = |at| self.starts.partition_point(|start| *start <= at).saturating_sub(1);
        let first = line_of(found.start).clamp(index.saturating_sub(MAX_REACH), index);
        let last = line_of(found.end - 1).clamp(index, index + MAX_REACH);
        let digits = (last + 2).min(self.starts.len()).to_string().len();

        let mut rows = Vec::new();
        let mut add = |number: &str, text: &str| {
            let margin =
                if style.line_numbers { format!("{number:>digits$} |") } else { "|".into() };
            let margin = style.palette.paint(Style::Faint, margin);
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
                let carets = style.palette.paint(Style::Accent, "^".repeat(width(&line[from..to])));
                add("", &format!("{}{carets}", " ".repeat(width(&line[..from]))));
            }
        }
        Some(rows)
    }
}

/// Returns source text as a snippet shows it: escaped, and with spaces for tabs.
fn shown(source: &str) -> String {
    Escaped(source).to_string().replace('\t', "    ")
}

/// Counts the terminal cells that `source` fills when it is shown.
fn width(source: &str) -> usize {
    shown(source).width()
}
