//! Writes an outline as text.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Display, Write};

use super::brief::text_of;
use super::escape::{Escaped, could_pass_as_frame, reads_as_frame, shorten, split_line};
use super::fold::{Repetition, repetition_at};
use super::options::Options;
use super::outline::{Content, Outline, Prefix, Title};
use super::style::{Painter, Style};
use crate::error::{BranchNumber, Detail, ErrorFrame};
use crate::kind::ErrorKind;

/// The most characters of an expression that a frame shows.
const MAX_CODE: usize = 100;

/// The indentation of one level of joins, and of details and frames under their heading.
const INDENT: &str = "    ";

/// The deepest level that is indented further. Beyond it, a branch states its depth.
const MAX_INDENTED: u32 = 8;

pub(super) struct Renderer<'a, 'f, 'w> {
    pub(super) f: &'f mut fmt::Formatter<'w>,
    pub(super) outline: &'a Outline<'a>,
    pub(super) painter: Painter,
    pub(super) options: Options,
    pub(super) snippets: Option<&'a dyn Snippets>,
    /// The lines so far that a later branch points to. The first has the label `(#1)`.
    pub(super) labelled: Vec<usize>,
}

/// The source lines that stand under the frames of one report.
pub(super) trait Snippets {
    fn rows(&self, frame: ErrorFrame<'_>) -> &[String];
}

impl<'a> Renderer<'a, '_, '_> {
    pub(super) fn write(mut self) -> fmt::Result {
        let mut start = 0;
        while start < self.outline.lines.len() {
            let repetition = repetition_at(self.outline, start);
            (start..start + repetition.period).try_for_each(|index| self.line(index))?;
            if repetition.copies > 0 {
                self.count_of_copies(start, repetition)?;
            }
            start += repetition.period + repetition.hidden_lines();
        }
        Ok(())
    }

    fn line(&mut self, index: usize) -> fmt::Result {
        let line = &self.outline.lines[index];
        if index > 0 {
            self.new_line(line.depth)?;
        }
        match line.content {
            Content::Heading(prefix, title, kind) => {
                self.prefix(prefix, line.depth)?;
                self.title(title, prefix, line.depth)?;
                if kind != ErrorKind::Other {
                    self.paint(Style::Note, format_args!(" [{kind:?}]"))?;
                }
            }
            Content::Detail(Detail::Field { name, value }) => {
                self.f.write_str(INDENT)?;
                self.paint_text(Style::Faint, "with ")?;
                write!(self.f, "{} = ", Escaped(name))?;
                self.detail(value, line.depth)?;
            }
            Content::Detail(Detail::Help(help)) => {
                self.f.write_str(INDENT)?;
                self.paint_text(Style::Help, "help: ")?;
                self.detail(help, line.depth)?;
            }
            Content::Frame(frame) => self.frame(frame)?,
            Content::CacheMark => {
                let side = if self.options.origin_first { "above" } else { "below" };
                self.f.write_str(INDENT)?;
                self.paint(Style::Note, format_args!("(cached: the part {side} ran earlier)"))?;
            }
            Content::NativeStack(stack) => {
                self.paint_text(Style::Accent, "Native backtrace:")?;
                self.further_lines(&text_of(stack), line.depth, "", Style::Faint)?;
            }
        }
        if line.is_pointed_to {
            self.labelled.push(index);
            let number = self.labelled.len();
            self.paint(Style::Note, format_args!(" (#{number})"))?;
        }
        if let (Content::Frame(frame), Some(snippets)) = (&line.content, self.snippets) {
            for row in snippets.rows(*frame) {
                self.new_line(line.depth)?;
                write!(self.f, "{INDENT}{INDENT}{row}")?;
            }
        }
        Ok(())
    }

    fn prefix(&mut self, prefix: Prefix, depth: u32) -> fmt::Result {
        match prefix {
            Prefix::None => Ok(()),
            Prefix::Cause if self.options.origin_first => {
                self.paint_text(Style::Accent, "Which caused: ")
            }
            Prefix::Cause => self.paint_text(Style::Accent, "Caused by: "),
            Prefix::Branch(BranchNumber { number, of }) if depth > MAX_INDENTED => {
                self.paint(Style::Accent, format_args!("[{number}/{of}, depth {depth}] "))
            }
            Prefix::Branch(BranchNumber { number, of }) => {
                self.paint(Style::Accent, format_args!("[{number}/{of}] "))
            }
        }
    }

    fn title(&mut self, title: Title, prefix: Prefix, depth: u32) -> fmt::Result {
        match title {
            Title::Message(start, end) => {
                let (first, rest) = split_line(self.outline.message(start, end));
                if prefix == Prefix::None && could_pass_as_frame(first) {
                    self.whole_line(first, Style::Message)?;
                } else {
                    self.paint_text(Style::Message, first)?;
                }
                self.further_lines(rest, depth, "", Style::Message)
            }
            Title::SourcesCut => {
                self.paint_text(Style::Note, "(sources that loop, or are too many to show)")
            }
            Title::AsAbove { start, end, .. } => {
                // Any number of branches can share one long message.
                const MAX_AS_ABOVE: usize = 60;
                let (head, rest) = shorten(self.outline.message(start, end), MAX_AS_ABOVE);
                let (first_line, _) = split_line(head);
                let (head, note) = if first_line.len() < head.len() || !rest.is_empty() {
                    (first_line.trim_ascii_end(), "… (as above)")
                } else {
                    (head, " (as above)")
                };
                self.paint_text(Style::Message, head)?;
                self.paint_text(Style::Note, note)
            }
            Title::SameAs { line, has_own_frames } => {
                let number = self.labelled.partition_point(|labelled| *labelled <= line);
                let path = if has_own_frames { ", by another path" } else { "" };
                self.paint(Style::Note, format_args!("same as #{number}{path}"))
            }
        }
    }

    /// Writes a field's value or a help.
    fn detail(&mut self, text: &str, depth: u32) -> fmt::Result {
        let (first, rest) = split_line(text);
        self.paint_text(Style::Plain, first)?;
        // With no margin, the lines of a help start in the same column as its first.
        let indent = if self.options.frames { INDENT } else { "          " };
        self.further_lines(rest, depth, indent, Style::Plain)
    }

    /// Writes the lines of a user's text that come after its first.
    fn further_lines(
        &mut self,
        mut rest: &str,
        depth: u32,
        indent: &str,
        style: Style,
    ) -> fmt::Result {
        while !rest.is_empty() {
            let line;
            (line, rest) = split_line(rest);
            if line.is_empty() && !self.options.frames {
                self.f.write_char('\n')?;
                continue;
            }
            self.new_line(depth)?;
            self.f.write_str(indent)?;
            self.whole_line(line, style)?;
        }
        Ok(())
    }

    /// Writes a line that has only a user's text, in a way that cannot be taken for a frame.
    #[inline(never)]
    fn whole_line(&mut self, line: &str, style: Style) -> fmt::Result {
        if self.options.frames {
            self.paint_text(Style::Faint, if line.is_empty() { "  |" } else { "  | " })?;
        } else if reads_as_frame(line) {
            return self.paint(style, format_args!("\"{}\"", Escaped(line)));
        }
        self.paint_text(style, line)
    }

    fn frame(&mut self, frame: ErrorFrame<'a>) -> fmt::Result {
        self.f.write_str(INDENT)?;
        self.paint_text(Style::Faint, "at ")?;
        let function = frame.function();
        if let Some(function) = function {
            self.paint_text(Style::Function, function)?;
            self.f.write_str(" (")?;
        }
        Escaped(frame.file()).fmt(self.f)?;
        if self.options.positions {
            write!(self.f, ":{}:{}", frame.line(), frame.column())?;
        }
        if function.is_some() {
            self.f.write_char(')')?;
        }
        if let Some(code) = frame.code().filter(|_| self.options.without_code.is_none()) {
            let (code, ellipsis) = shorten(code, MAX_CODE);
            write!(self.f, ": {}{ellipsis}", Escaped(code))?;
        }
        Ok(())
    }

    /// Writes the line that stands for the copies of the lines from `start` on.
    fn count_of_copies(&mut self, start: usize, repetition: Repetition) -> fmt::Result {
        let lines = &self.outline.lines[start..start + repetition.period];
        let mut counts = [(0_usize, "message"), (0, "field"), (0, "help line"), (0, "frame")];
        for line in lines {
            let index = match line.content {
                Content::Heading(..) | Content::NativeStack(_) => 0,
                Content::Detail(Detail::Field { .. }) => 1,
                Content::Detail(Detail::Help(_)) => 2,
                Content::Frame(_) | Content::CacheMark => 3,
            };
            counts[index].0 += 1;
        }
        let mut what = String::new();
        for &(count, noun) in counts.iter().filter(|(count, _)| *count > 0) {
            let and = if what.is_empty() { "" } else { " and " };
            if count == 1 {
                write!(what, "{and}{noun}")?;
            } else {
                write!(what, "{and}{count} {noun}s")?;
            }
        }
        let copies = repetition.copies;
        self.new_line(lines[0].depth)?;
        self.f.write_str(INDENT)?;
        self.paint(Style::Note, format_args!("... the last {what} repeated {copies} more times"))
    }

    #[inline(never)]
    fn new_line(&mut self, depth: u32) -> fmt::Result {
        self.f.write_char('\n')?;
        (0..depth.min(MAX_INDENTED)).try_for_each(|_| self.f.write_str(INDENT))
    }

    fn paint(&mut self, style: Style, text: impl Display) -> fmt::Result {
        (self.painter)(self.f, style, &text)
    }

    #[inline(never)]
    fn paint_text(&mut self, style: Style, text: &str) -> fmt::Result {
        self.paint(style, Escaped(text))
    }
}
