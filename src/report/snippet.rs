//! The source lines around a frame.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::ops::Range;

use unicode_width::UnicodeWidthStr;

use super::code_match::{match_len, skip_layout};
use super::escape::{Escaped, shorten};
use super::options::Options;
use super::outline::Outline;
use super::render::Snippets;
use super::source_file::{SourceFile, Workspace};
use super::style::{Painter, Style};
use crate::error::ErrorFrame;

/// The most characters of a source line that are shown.
const MAX_WIDTH: usize = 200;

/// The most lines of an expression that are shown on either side of its frame's line.
const MAX_REACH: usize = 3;

/// How far the receiver of a `context` may begin before that name, in bytes.
const MAX_LOOK_BACK: usize = 4096;

/// A frame's file, line, column and code.
type SiteKey<'a> = (&'a str, u32, u32, Option<&'a str>);

/// The sender of a decoded error chose its paths, so such a frame has no key, and opens no file.
fn site_key(frame: ErrorFrame<'_>) -> Option<SiteKey<'_>> {
    (!frame.is_decoded()).then(|| (frame.file(), frame.line(), frame.column(), frame.code()))
}

/// The rows for each site, in the order of the keys.
struct RowsBySite<'a>(Vec<(SiteKey<'a>, Vec<String>)>);

impl Snippets for RowsBySite<'_> {
    fn rows(&self, frame: ErrorFrame<'_>) -> &[String] {
        let found =
            site_key(frame).and_then(|key| self.0.binary_search_by(|it| it.0.cmp(&key)).ok());
        found.map_or(&[], |index| &self.0[index].1)
    }
}

/// Makes the snippets of one report. It reads each file once, and draws each site once.
pub(super) fn read<'a>(
    outline: &Outline<'a>,
    options: Options,
    painter: Painter,
) -> Box<dyn Snippets + 'a> {
    let workspace = Workspace::current();
    let (mut files, mut sites) = (BTreeMap::new(), BTreeMap::new());
    for frame in outline.frames() {
        let Some(key) = site_key(frame) else { continue };
        sites.entry(key).or_insert_with(|| {
            let file = files.entry(frame.file()).or_insert_with(|| workspace.read(frame.file()));
            file.as_ref().and_then(|file| draw(file, frame, options, painter)).unwrap_or_default()
        });
    }
    Box::new(RowsBySite(sites.into_iter().collect()))
}

fn draw(
    file: &SourceFile,
    frame: ErrorFrame<'_>,
    options: Options,
    painter: Painter,
) -> Option<Vec<String>> {
    let index = usize::try_from(frame.line()).ok()?.checked_sub(1)?;
    let column = usize::try_from(frame.column()).ok()?.checked_sub(1)?;
    let (start, line) = file.line(index)?;
    let at = start + line.char_indices().nth(column).filter(|_| column < MAX_WIDTH)?.0;
    let underlined = match frame.code() {
        Some(code) => expression(&file.text, at, code)?,
        None => name(&file.text, at)?,
    };
    let first = file.line_at(underlined.start).clamp(index.saturating_sub(MAX_REACH), index);
    let last = file.line_at(underlined.end - 1).clamp(index, index + MAX_REACH);
    let digits = (last + 2).min(file.line_count()).to_string().len();

    let painted = |style, text: String| {
        let mut output = String::new();
        // A `String` does not fail.
        let _ = painter(&mut output, style, &text);
        output
    };
    let mut rows = Vec::new();
    let mut add = |number: &str, text: &str| {
        let margin = if options.positions { format!("{number:>digits$} |") } else { "|".into() };
        let space = if text.is_empty() { "" } else { " " };
        rows.push(painted(Style::Faint, margin) + space + text);
    };
    for index in first.saturating_sub(1)..=last + 1 {
        let Some((start, line)) = file.line(index) else { break };
        let (line, ellipsis) = shorten(line, MAX_WIDTH);
        add(&(index + 1).to_string(), &(shown(line) + ellipsis));

        let indent = line.len() - line.trim_start().len();
        let from = underlined.start.saturating_sub(start).max(indent);
        let to = underlined.end.saturating_sub(start).min(line.len());
        if from < to {
            let carets = painted(Style::Accent, "^".repeat(width(&line[from..to])));
            add("", &(" ".repeat(width(&line[..from])) + &carets));
        }
    }
    Some(rows)
}

/// Returns where `code` stands in `source`, for a frame at the byte offset `at`.
fn expression(source: &str, at: usize, code: &str) -> Option<Range<usize>> {
    let matched_from = |start| Some(start..start + match_len(source.get(start..)?, code)?);
    // The frame of `just!` or `ensure!` stands at that name, and its code is the first argument.
    let as_argument = || {
        let name = name(source, at).filter(|name| source[name.clone()].ends_with('!'))?;
        let inside = source[name.end..].trim_start().strip_prefix(['(', '[', '{'])?;
        matched_from(source.len() - skip_layout(inside).len())
    };
    // A traced `context` has its frame at that name, and its code is the receiver.
    let as_receiver = || {
        let first = code.chars().next()?;
        let can_start =
            |start: &usize| source.get(*start..).is_some_and(|it| it.starts_with(first));
        let starts = (at.saturating_sub(MAX_LOOK_BACK)..at).rev().filter(can_start);
        starts.filter_map(matched_from).find(|found| {
            let after_dot = skip_layout(&source[found.end..]).strip_prefix('.');
            after_dot.is_some_and(|rest| skip_layout(rest).len() == source.len() - at)
        })
    };
    as_argument().or_else(as_receiver).or_else(|| matched_from(at))
}

/// Returns the path that begins at `at`, with the `!` of a macro, or else one character.
fn name(source: &str, at: usize) -> Option<Range<usize>> {
    let rest = &source[at..];
    let first = rest.chars().next().filter(|first| !first.is_whitespace())?;
    let after = rest.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_' || it == ':');
    let after = after.strip_prefix('!').unwrap_or(after);
    Some(at..at + (rest.len() - after.len()).max(first.len_utf8()))
}

/// Returns source text as a snippet shows it: escaped, and with spaces for tabs.
fn shown(source: &str) -> String {
    Escaped(source).to_string().replace('\t', "    ")
}

/// Counts the terminal cells that `source` fills when it is shown.
fn width(source: &str) -> usize {
    shown(source).width()
}
