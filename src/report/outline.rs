//! Lays an error out as a flat list of lines, each node once.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{Display, Write};
use core::{mem, ptr};

use super::options::Options;
use crate::error::{BranchNumber, Detail, ErrorFrame, Node, Segment, SegmentEnd, Walk};
use crate::kind::ErrorKind;
use crate::lenient::Lenient;

/// The lines of a report, in order, before folding and styling.
#[derive(Default)]
pub(super) struct Outline<'a> {
    pub(super) lines: Vec<Line<'a>>,
    /// The messages, end to end. Each is formatted once, since a user's `Display` may be slow, or
    /// give another text each time.
    messages: String,
}

pub(super) struct Line<'a> {
    pub(super) content: Content<'a>,
    /// How many joins lie around this line.
    pub(super) depth: u32,
    /// A later branch points back to this line, so the line gets a label such as `(#1)`.
    pub(super) is_pointed_to: bool,
}

pub(super) enum Content<'a> {
    Heading(Prefix, Title, ErrorKind),
    Detail(Detail<'a>),
    Frame(ErrorFrame<'a>),
    /// Stands between the frames that a cache had stored and those that were added since.
    CacheMark,
    NativeStack(&'a dyn Display),
}

/// What comes before a heading's title.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Prefix {
    /// Nothing, on the first line of the report.
    None,
    /// `Caused by:` or `Which caused:`, after another heading of the same error.
    Cause,
    Branch(BranchNumber),
}

/// The text of a heading.
#[derive(Clone, Copy)]
pub(super) enum Title {
    /// The start and the end of a message in the outline's buffer.
    Message(usize, usize),
    /// A foreign error has more sources than were followed.
    SourcesCut,
    /// The rest of this branch was shown from `line` on.
    SameAs { line: usize, has_own_frames: bool },
    /// The same for the program's user, who could take `#1` for a branch's number. It repeats the
    /// message at `line`, whose start and end these are.
    AsAbove { line: usize, start: usize, end: usize },
}

impl<'a> Outline<'a> {
    pub(super) fn new(head: &'a Node, options: Options) -> Self {
        let mut builder = Builder { options, ..Builder::default() };
        for segment in Walk::new(head) {
            builder.finish_segments_from(segment.depth);
            builder.start_segment(segment);
        }
        builder.finish_segments_from(0);
        builder.outline
    }

    #[cfg(feature = "std")]
    pub(super) fn frames(&self) -> impl Iterator<Item = ErrorFrame<'a>> {
        self.lines.iter().filter_map(|line| match line.content {
            Content::Frame(frame) => Some(frame),
            _ => None,
        })
    }

    #[inline(never)]
    pub(super) fn message(&self, start: usize, end: usize) -> &str {
        &self.messages[start..end]
    }
}

#[derive(Default)]
struct Builder<'a> {
    outline: Outline<'a>,
    options: Options,
    /// What goes after the branches of the joins that are being laid out, last first, with its depth.
    postponed: Vec<(Postponed<'a>, u32)>,
    /// The line at which each node of a branch begins, by the walk's number for the node.
    line_of_node: Vec<usize>,
    /// The depth of the segment with the last cache mark, while its branches are being laid out.
    cached_depth: Option<u32>,
}

enum Postponed<'a> {
    Section(Section<'a>),
    NativeStack(&'a dyn Display),
}

/// A heading, and the nodes whose details and frames stand under it.
#[derive(Clone, Copy)]
struct Section<'a> {
    subject: Subject<'a>,
    first: &'a Node,
    /// The walk's number for `first`.
    first_number: usize,
    node_count: usize,
    /// The node of this section's segment behind which the stored part begins.
    cache_mark: Option<&'a Node>,
}

/// What a section is about. It becomes the heading's `Title`.
#[derive(Clone, Copy)]
enum Subject<'a> {
    Message(&'a dyn Display),
    SourcesCut,
    /// The walk's number for a node that an earlier branch has shown.
    SharedNode(usize),
}

impl<'a> Section<'a> {
    fn nodes(self) -> impl Iterator<Item = &'a Node> {
        self.first.nodes().take(self.node_count)
    }
}

/// Divides a segment at its messages, outermost first.
fn sections_of<'a>(segment: Segment<'a>, cache_mark: Option<&'a Node>) -> Vec<Section<'a>> {
    let mut sections = Vec::new();
    let (mut first, mut first_number, mut node_count) = (segment.head, segment.first_number, 0);
    for (node, number) in segment.nodes().zip(segment.first_number..) {
        if node_count == 0 {
            (first, first_number) = (node, number);
        }
        node_count += 1;
        let messages = node.messages();
        for index in 0..messages.texts.len() + usize::from(messages.cut) {
            let subject = messages.texts.get(index);
            let subject = subject.map_or(Subject::SourcesCut, |text| Subject::Message(*text));
            // The nodes go to the first message, and its sources have none.
            let node_count = mem::take(&mut node_count);
            sections.push(Section { subject, first, first_number, node_count, cache_mark });
        }
    }
    if let SegmentEnd::Shared(number) = segment.end {
        let subject = Subject::SharedNode(number);
        sections.push(Section { subject, first, first_number, node_count, cache_mark });
    }
    sections
}

impl<'a> Builder<'a> {
    /// Lays a segment out as far as its origin, since the branches of a join come right after that.
    fn start_segment(&mut self, segment: Segment<'a>) {
        let Options { origin_first, frames, positions, .. } = self.options;
        // A native stack is frames and positions, which cannot be taken out of its text.
        let stack = segment.origin().and_then(Node::native_stack).filter(|_| frames && positions);
        if let Some(stack) = stack {
            self.postponed.push((Postponed::NativeStack(stack), segment.depth));
        }

        let sections = sections_of(segment, self.cache_mark_of(segment));
        let postponed = if origin_first { sections.len().saturating_sub(1) } else { 0 };
        for outer in &sections[..postponed] {
            self.postponed.push((Postponed::Section(*outer), segment.depth));
        }
        let mut prefix = segment.branch.map_or(Prefix::None, Prefix::Branch);
        for section in &sections[postponed..] {
            self.add_section(*section, mem::replace(&mut prefix, Prefix::Cause), segment.depth);
        }
    }

    /// Returns the outermost cache mark of a segment, unless a join around it came from a cache.
    fn cache_mark_of(&mut self, segment: Segment<'a>) -> Option<&'a Node> {
        if self.cached_depth.is_some_and(|depth| depth < segment.depth) {
            return None;
        }
        let mark = segment.nodes().find(|node| node.is_cache_mark());
        self.cached_depth = mark.map(|_| segment.depth);
        mark
    }

    /// Lays out what is left of the segments at `min_depth` and deeper.
    #[inline(never)]
    fn finish_segments_from(&mut self, min_depth: u32) {
        while self.postponed.last().is_some_and(|(_, depth)| *depth >= min_depth) {
            match self.postponed.pop() {
                Some((Postponed::Section(it), depth)) => self.add_section(it, Prefix::Cause, depth),
                Some((Postponed::NativeStack(it), depth)) => {
                    self.add(Content::NativeStack(it), depth);
                }
                None => {}
            }
        }
    }

    fn add_section(&mut self, section: Section<'a>, prefix: Prefix, depth: u32) {
        let for_developers = self.options.frames;
        let title = self.title(section);
        let kind = section.nodes().find_map(Node::kind).filter(|_| for_developers);
        let heading = self.outline.lines.len();
        self.add(Content::Heading(prefix, title, kind.unwrap_or(ErrorKind::Other)), depth);
        if for_developers {
            self.add_details(section, |it| matches!(it, Detail::Field { .. }), depth);
        }
        self.add_details(section, |it| matches!(it, Detail::Help(_)), depth);
        self.add_frames(section, heading, depth);
        if let Title::SameAs { line, .. } | Title::AsAbove { line, .. } = title {
            // Blank nodes just before the shared one begin where it does.
            let blank =
                section.nodes().fold(0, |count, it| if is_blank(it) { count + 1 } else { 0 });
            let end = section.first_number + section.node_count;
            (end - blank..end).for_each(|number| self.line_of_node[number] = line);
        }
    }

    #[inline(never)]
    fn add_details(
        &mut self,
        section: Section<'a>,
        is_wanted: fn(&Detail<'_>) -> bool,
        depth: u32,
    ) {
        for detail in section.nodes().filter_map(Node::detail).filter(is_wanted) {
            self.add(Content::Detail(detail), depth);
        }
    }

    fn title(&mut self, section: Section<'a>) -> Title {
        match section.subject {
            Subject::Message(message) => {
                let messages = &mut self.outline.messages;
                let start = messages.len();
                // Neither a `String` nor a `Lenient` fails.
                let _ = write!(messages, "{}", Lenient(message));
                if let Some(remove_condition) = self.options.without_code
                    && let Some(node) = section.nodes().last()
                {
                    remove_condition(node, messages, start);
                }
                Title::Message(start, messages.len())
            }
            Subject::SourcesCut => Title::SourcesCut,
            Subject::SharedNode(number) => {
                let line = self.line_of_node[number];
                if let Content::Heading(_, title, _) = self.outline.lines[line].content
                    && let Title::Message(start, end) | Title::AsAbove { start, end, .. } = title
                    && !self.options.frames
                {
                    return Title::AsAbove { line, start, end };
                }
                self.outline.lines[line].is_pointed_to = true;
                let has_frames = section.nodes().any(|node| node.frame_count() > 0);
                Title::SameAs { line, has_own_frames: has_frames && self.options.frames }
            }
        }
    }

    /// Adds a section's frames, and notes where its nodes begin if they are in a branch.
    fn add_frames(&mut self, section: Section<'a>, heading: usize, depth: u32) {
        let numbers = section.first_number..section.first_number + section.node_count;
        let in_branch = depth > 0;
        if in_branch && self.line_of_node.len() < numbers.end {
            self.line_of_node.resize(numbers.end, 0);
        }
        let start = self.outline.lines.len();
        let mut outer = None;
        for (node, number) in section.nodes().zip(numbers.clone()) {
            if in_branch {
                self.line_of_node[number] = self.outline.lines.len();
            }
            if !self.options.frames {
                continue;
            }
            for frame in node.frames() {
                if !outer.replace(frame).is_some_and(|outer| is_part_of(outer, frame)) {
                    self.add(Content::Frame(frame), depth);
                }
            }
            if section.cache_mark.is_some_and(|mark| ptr::eq(mark, node)) {
                self.add(Content::CacheMark, depth);
                outer = None;
            }
        }
        let end = self.outline.lines.len();
        if self.options.origin_first {
            self.outline.lines[start..].reverse();
        }
        if !in_branch {
            return;
        }
        let first_shown = numbers.start + section.nodes().take_while(|it| is_blank(it)).count();
        for number in numbers {
            let line = &mut self.line_of_node[number];
            if number <= first_shown || *line == end {
                // The node begins the section, or has no frame to point to.
                *line = heading;
            } else if self.options.origin_first {
                *line = start + (end - 1 - *line);
            }
        }
    }

    #[inline(never)]
    fn add(&mut self, content: Content<'a>, depth: u32) {
        self.outline.lines.push(Line { content, depth, is_pointed_to: false });
    }
}

/// Returns whether a node adds nothing under its heading, as one with only an attachment does. Such
/// a node is not encoded, so a report must point past it to read the same after decoding.
#[inline(never)]
fn is_blank(node: &Node) -> bool {
    node.frame_count() == 0
        && node.kind().is_none()
        && node.detail().is_none()
        && !node.is_cache_mark()
}

/// Returns whether `inner` was added inside the expression of `outer`, as in `x.context(..)?` and
/// `x.map_err(|e| format_err!(..))?` under `#[traced]`. The two are then one line of the report.
///
/// It goes by what the frames say, so that a decoded error reads the same.
pub(super) fn is_part_of(outer: ErrorFrame<'_>, inner: ErrorFrame<'_>) -> bool {
    let starts_later = (inner.line(), inner.column()) >= (outer.line(), outer.column());
    if !(inner.line() == outer.line() || starts_later) || inner.code().is_some() {
        return false;
    }
    let is_inside = match (outer.function(), inner.function()) {
        (None, _) => false,
        // Only a method's frame has no function.
        (Some(_), None) => inner.line() == outer.line(),
        // A function that calls itself has such frames too, but that call makes no error.
        (ours, theirs) => starts_later && ours == theirs && outer.code().is_some_and(makes_error),
    };
    is_inside && outer.file() == inner.file()
}

fn makes_error(code: &str) -> bool {
    let code = code.as_bytes();
    let mut before_bangs = (0..code.len()).filter(|at| code[*at] == b'!').map(|at| &code[..at]);
    before_bangs.any(|before| before.ends_with(b"anyhow") || before.ends_with(b"format_err"))
}
