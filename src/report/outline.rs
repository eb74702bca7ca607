//! Lays an error out as a flat list of lines, each node once.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{Display, Write};
use core::mem;

use smallvec::SmallVec;

use super::condition;
use super::options::Options;
use super::walk::{BranchNumber, Segment, SegmentEnd, Walk};
use crate::error::{Detail, ErrorFrame, Node};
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
    /// A later branch points back to this line, so the line gets a mark such as `(#1)`.
    pub(super) is_marked: bool,
}

pub(super) enum Content<'a> {
    Heading(Prefix, Title, ErrorKind),
    Detail(Detail<'a>),
    Frame(ErrorFrame<'a>),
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
    pub(super) fn frames(&self) -> impl Iterator<Item = ErrorFrame<'a>> + Clone {
        self.lines.iter().filter_map(|line| match line.content {
            Content::Frame(frame) => Some(frame),
            _ => None,
        })
    }

    pub(super) fn message(&self, start: usize, end: usize) -> &str {
        &self.messages[start..end]
    }
}

#[derive(Default)]
struct Builder<'a> {
    outline: Outline<'a>,
    options: Options,
    /// What goes after the branches of the joins that are being laid out, last first, with its depth.
    postponed: SmallVec<[(Postponed<'a>, u32); 8]>,
    /// The line at which each node of a branch begins, by the walk's number for the node.
    line_of_node: Vec<usize>,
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
fn sections_of(segment: Segment<'_>) -> SmallVec<[Section<'_>; 8]> {
    let mut sections = SmallVec::new();
    let (mut first, mut first_number, mut node_count) = (segment.head, segment.first_number, 0);
    for (node, number) in segment.nodes().zip(segment.first_number..) {
        if node_count == 0 {
            (first, first_number) = (node, number);
        }
        node_count += 1;
        let messages = node.messages();
        let texts = messages.texts.into_iter().map(Subject::Message);
        for subject in texts.chain(messages.cut.then_some(Subject::SourcesCut)) {
            // The nodes go to the first message, and its sources have none.
            let node_count = mem::take(&mut node_count);
            sections.push(Section { subject, first, first_number, node_count });
        }
    }
    if let SegmentEnd::Shared(number) = segment.end {
        let subject = Subject::SharedNode(number);
        sections.push(Section { subject, first, first_number, node_count });
    }
    sections
}

impl<'a> Builder<'a> {
    /// Lays a segment out as far as its origin, since the branches of a join come right after that.
    fn start_segment(&mut self, segment: Segment<'a>) {
        let Options { origin_first, frames, positions, .. } = self.options;
        // A native stack is frames and positions, which cannot be taken out of its text.
        let stack = segment.origin().and_then(Node::native_stack).filter(|_| frames && positions);
        self.postponed.extend(stack.map(|stack| (Postponed::NativeStack(stack), segment.depth)));

        let mut sections = sections_of(segment);
        if origin_first {
            let outer = sections.drain(..sections.len().saturating_sub(1));
            self.postponed.extend(outer.map(|outer| (Postponed::Section(outer), segment.depth)));
        }
        let mut prefix = segment.branch.map_or(Prefix::None, Prefix::Branch);
        for section in sections {
            self.add_section(section, mem::replace(&mut prefix, Prefix::Cause), segment.depth);
        }
    }

    /// Lays out what is left of the segments at `min_depth` and deeper.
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
        self.outline.lines.reserve(1 + section.nodes().map(Node::frame_count).sum::<usize>());
        self.add(Content::Heading(prefix, title, kind.unwrap_or(ErrorKind::Other)), depth);
        let details = || section.nodes().filter_map(Node::detail);
        let fields = details().filter(|it| matches!(it, Detail::Field { .. }) && for_developers);
        for detail in fields.chain(details().filter(|it| matches!(it, Detail::Help(_)))) {
            self.add(Content::Detail(detail), depth);
        }
        self.add_frames(section, heading, depth);
        if let Title::SameAs { line, .. } | Title::AsAbove { line, .. } = title {
            // Blank nodes just before the shared one begin where it does.
            let blank =
                section.nodes().fold(0, |count, it| if is_blank(it) { count + 1 } else { 0 });
            let end = section.first_number + section.node_count;
            (end - blank..end).for_each(|number| self.line_of_node[number] = line);
        }
    }

    fn title(&mut self, section: Section<'a>) -> Title {
        match section.subject {
            Subject::Message(message) => {
                let messages = &mut self.outline.messages;
                let start = messages.len();
                // Neither a `String` nor a `Lenient` fails.
                let _ = write!(messages, "{}", Lenient(message));
                if !self.options.code {
                    condition::remove(messages, start);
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
                self.outline.lines[line].is_marked = true;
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
            for frame in node.frames().take(if self.options.frames { usize::MAX } else { 0 }) {
                if !outer.replace(frame).is_some_and(|outer| is_traced_context(outer, frame)) {
                    self.add(Content::Frame(frame), depth);
                }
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

    fn add(&mut self, content: Content<'a>, depth: u32) {
        self.outline.lines.push(Line { content, depth, is_marked: false });
    }
}

/// Returns whether a node adds nothing under its heading, as one with only an attachment does. Such
/// a node is not encoded, so a report must point past it to read the same after decoding.
fn is_blank(node: &Node) -> bool {
    node.frame_count() == 0 && node.kind().is_none() && node.detail().is_none()
}

/// Recognises the two frames of `x.context(..)` under `#[traced]`: the attribute's over the
/// method's, on one line. Only a macro's frame has a function, which holds after decoding too.
fn is_traced_context(outer: ErrorFrame<'_>, inner: ErrorFrame<'_>) -> bool {
    outer.line() == inner.line()
        && inner.code().is_none()
        && inner.function().is_none()
        && outer.function().is_some()
        && outer.file() == inner.file()
}
