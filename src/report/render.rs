//! Writes an outline.

use alloc::vec::Vec;
use core::fmt::{self, Display, Write};

use super::escape::{Escaped, could_pass_as_frame, shorten};
use super::fold::{Run, run_at};
use super::outline::{Item, Lead, Outline, Says};
#[cfg(feature = "std")]
use super::snippet::Snippets;
use super::style::{Palette, Style};
use crate::error::ErrorFrame;
use crate::kind::ErrorKind;

/// The most characters of an expression that a frame shows.
const MAX_CODE: usize = 100;

/// The indentation of one level of joins, and of frames under their heading.
const STEP: &str = "    ";

/// The deepest level that is indented further. Beyond it, a branch states its depth.
const MAX_INDENTED: u32 = 8;

pub(super) struct Renderer<'a, 'f, 'w> {
    pub(super) f: &'f mut fmt::Formatter<'w>,
    pub(super) outline: &'a Outline<'a>,
    pub(super) palette: Palette,
    pub(super) origin_first: bool,
    #[cfg(feature = "std")]
    pub(super) snippets: Option<Snippets<'a>>,
    /// The lines written so far that a later branch points to. Their numbers count from 1.
    pub(super) targets: Vec<usize>,
}

impl<'a> Renderer<'a, '_, '_> {
    pub(super) fn write(mut self) -> fmt::Result {
        let mut start = 0;
        while start < self.outline.lines.len() {
            let run = run_at(self.outline, start);
            (start..start + run.period).try_for_each(|index| self.line(index))?;
            if run.repeats > 0 {
                self.repeats(start, run)?;
            }
            start += run.period + run.hidden();
        }
        Ok(())
    }

    fn line(&mut self, index: usize) -> fmt::Result {
        let line = &self.outline.lines[index];
        if index > 0 {
            self.new_line(line.depth)?;
        }
        match line.item {
            Item::Heading(lead, says, kind) => self.heading(lead, says, kind, line.depth)?,
            Item::Frame(frame) => self.frame(frame)?,
            Item::NativeStack(stack) => {
                self.paint(Style::Accent, "Native backtrace:")?;
                let text = alloc::format!("{stack}");
                self.continued(text.lines(), line.depth, Style::Faint)?;
            }
        }
        if line.is_target {
            self.targets.push(index);
            let number = self.targets.len();
            self.paint(Style::Note, format_args!(" (#{number})"))?;
        }
        #[cfg(feature = "std")]
        if let (Item::Frame(frame), Some(snippets)) = (&line.item, &self.snippets) {
            for row in snippets.rows(*frame) {
                new_line(self.f, line.depth)?;
                write!(self.f, "{STEP}{STEP}{row}")?;
            }
        }
        Ok(())
    }

    fn heading(&mut self, lead: Lead, says: Says, kind: ErrorKind, depth: u32) -> fmt::Result {
        match lead {
            Lead::First => {}
            Lead::Next if self.origin_first => self.paint(Style::Accent, "Which caused: ")?,
            Lead::Next => self.paint(Style::Accent, "Caused by: ")?,
            Lead::Branch { number, of } if depth > MAX_INDENTED => {
                self.paint(Style::Accent, format_args!("[{number}/{of}, depth {depth}] "))?;
            }
            Lead::Branch { number, of } => {
                self.paint(Style::Accent, format_args!("[{number}/{of}] "))?;
            }
        }
        match says {
            Says::Message(start, end) => {
                let mut lines = self.outline.text(start, end).lines();
                let first = lines.next().unwrap_or_default();
                if lead == Lead::First && could_pass_as_frame(first) {
                    self.paint(Style::Faint, "  | ")?;
                }
                self.paint(Style::Message, Escaped(first))?;
                self.continued(lines, depth, Style::Message)?;
            }
            Says::Cut => self.paint(Style::Note, "(sources that loop, or are too many to show)")?,
            Says::Shared { line, has_frames } => {
                let number = self.targets.partition_point(|target| *target <= line);
                let path = if has_frames { ", by another path" } else { "" };
                self.paint(Style::Note, format_args!("same as #{number}{path}"))?;
            }
        }
        if kind != ErrorKind::Other {
            self.paint(Style::Note, format_args!(" [{kind:?}]"))?;
        }
        Ok(())
    }

    /// Writes further lines of a user's text behind a margin, where none can pass as ours.
    fn continued(&mut self, lines: core::str::Lines<'_>, depth: u32, style: Style) -> fmt::Result {
        for line in lines {
            self.new_line(depth)?;
            self.paint(Style::Faint, if line.is_empty() { "  |" } else { "  | " })?;
            self.paint(style, Escaped(line))?;
        }
        Ok(())
    }

    fn frame(&mut self, frame: ErrorFrame<'a>) -> fmt::Result {
        self.f.write_str(STEP)?;
        self.paint(Style::Faint, "at ")?;
        let (file, line, column) = (Escaped(frame.file()), frame.line(), frame.column());
        match frame.function() {
            Some(function) => {
                self.paint(Style::Function, Escaped(function))?;
                write!(self.f, " ({file}:{line}:{column})")?;
            }
            None => write!(self.f, "{file}:{line}:{column}")?,
        }
        if let Some(code) = frame.code() {
            let (code, ellipsis) = shorten(code, MAX_CODE);
            write!(self.f, ": {}{ellipsis}", Escaped(code))?;
        }
        Ok(())
    }

    fn repeats(&mut self, start: usize, Run { period, repeats }: Run) -> fmt::Result {
        let lines = &self.outline.lines[start..start + period];
        let frames = lines.iter().filter(|line| matches!(line.item, Item::Frame(_))).count();
        self.new_line(lines[0].depth)?;
        self.f.write_str(STEP)?;
        let what = match (Count(period - frames, "message"), Count(frames, "frame")) {
            (Count(0, _), frames) => alloc::format!("{frames}"),
            (messages, Count(0, _)) => alloc::format!("{messages}"),
            (messages, frames) => alloc::format!("{messages} and {frames}"),
        };
        self.paint(Style::Note, format_args!("... the last {what} repeated {repeats} more times"))
    }

    fn new_line(&mut self, depth: u32) -> fmt::Result {
        new_line(self.f, depth)
    }

    fn paint(&mut self, style: Style, text: impl Display) -> fmt::Result {
        self.palette.paint(style, text).fmt(self.f)
    }
}

fn new_line(f: &mut fmt::Formatter<'_>, depth: u32) -> fmt::Result {
    f.write_char('\n')?;
    (0..depth.min(MAX_INDENTED)).try_for_each(|_| f.write_str(STEP))
}

/// A noun, with its number unless that is one.
struct Count(usize, &'static str);

impl Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self(1, noun) => f.write_str(noun),
            Self(count, noun) => write!(f, "{count} {noun}s"),
        }
    }
}
