//! Lays an error's nodes out as a flat list of lines, each node once.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{Display, Write};
use core::{iter, mem, ptr};

use smallvec::SmallVec;

use crate::error::ErrorFrame;
use crate::error::{Node, Trace};
use crate::kind::ErrorKind;
use crate::lenient::Lenient;

/// What a report says, in order, before folding and styling.
#[derive(Default)]
pub(super) struct Outline<'a> {
    pub(super) lines: Vec<Line<'a>>,
    /// The messages, end to end. Each is formatted once, since a `Display` may be slow or fickle.
    text: String,
}

pub(super) struct Line<'a> {
    pub(super) item: Item<'a>,
    /// How many joins lie around this line.
    pub(super) depth: u32,
    /// A later branch points back to this line.
    pub(super) is_target: bool,
}

pub(super) enum Item<'a> {
    Heading(Lead, Says, ErrorKind),
    Frame(ErrorFrame<'a>),
    NativeStack(&'a dyn Display),
}

/// What comes before a heading's text.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lead {
    First,
    /// The heading follows another of the same error.
    Next,
    Branch {
        number: u32,
        of: u32,
    },
}

#[derive(Clone, Copy)]
pub(super) enum Says {
    /// A range of the outline's text.
    Message(usize, usize),
    /// A foreign error has more sources than were followed.
    Cut,
    /// The rest was shown from this line on.
    Shared { line: usize, has_frames: bool },
}

impl<'a> Outline<'a> {
    pub(super) fn new(trace: &'a Trace, origin_first: bool) -> Self {
        let mut builder = Builder { origin_first, ..Builder::default() };
        builder.split(trace.head(), Lead::First, 0);
        while let Some((task, lead, depth)) = builder.tasks.pop() {
            match task {
                Task::Branch(head) => builder.split(head, lead, depth),
                Task::Section(section) => builder.add_section(section, lead, depth),
                Task::NativeStack(stack) => builder.add(Item::NativeStack(stack), depth),
            }
        }
        builder.outline
    }

    #[cfg(feature = "std")]
    pub(super) fn frames(&self) -> impl Iterator<Item = ErrorFrame<'a>> + Clone {
        self.lines.iter().filter_map(|line| match line.item {
            Item::Frame(frame) => Some(frame),
            _ => None,
        })
    }

    pub(super) fn text(&self, start: usize, end: usize) -> &str {
        &self.text[start..end]
    }
}

#[derive(Default)]
struct Builder<'a> {
    outline: Outline<'a>,
    origin_first: bool,
    /// What is left to lay out, last first. It stands in for recursion.
    tasks: SmallVec<[(Task<'a>, Lead, u32); 8]>,
    /// Where each node of a branch begins. Only branches can meet again.
    line_of: BTreeMap<*const Node, usize>,
    /// Where the nodes of the current section begin, among its frames.
    starts: Vec<(&'a Node, usize)>,
}

enum Task<'a> {
    Branch(&'a Node),
    Section(Section<'a>),
    NativeStack(&'a dyn Display),
}

/// A heading, and the nodes whose frames stand under it.
#[derive(Clone, Copy)]
struct Section<'a> {
    subject: Subject<'a>,
    first: &'a Node,
    nodes: usize,
}

#[derive(Clone, Copy)]
enum Subject<'a> {
    Message(&'a dyn Display),
    Cut,
    Shared(usize),
}

impl<'a> Builder<'a> {
    /// Schedules the sections of one list, and the branches of its origin.
    fn split(&mut self, head: &'a Node, lead: Lead, depth: u32) {
        let (mut sections, origin) = self.sections(head);
        if let Some(stack) = origin.and_then(Node::native_stack) {
            self.tasks.push((Task::NativeStack(stack), Lead::Next, depth));
        }
        if self.origin_first {
            sections.reverse();
        }
        // The branches come right after the join's own section, whichever end that is at.
        let branches_after = if self.origin_first { 0 } else { sections.len().saturating_sub(1) };
        let branches = origin.map_or(&[][..], |origin| origin.branches());
        let of = u32::try_from(branches.len()).unwrap_or(u32::MAX);
        self.tasks.reserve(sections.len() + branches.len());
        for (index, section) in sections.into_iter().enumerate().rev() {
            if index == branches_after {
                self.tasks.extend((1..=of).rev().zip(branches.iter().rev()).map(|(number, it)| {
                    (Task::Branch(it.head()), Lead::Branch { number, of }, depth + 1)
                }));
            }
            let lead = if index == 0 { lead } else { Lead::Next };
            self.tasks.push((Task::Section(section), lead, depth));
        }
    }

    /// Returns a list's sections, outermost first, and its origin unless that was shown before.
    fn sections(&self, head: &'a Node) -> (SmallVec<[Section<'a>; 8]>, Option<&'a Node>) {
        let mut sections = SmallVec::new();
        let (mut first, mut nodes, mut origin) = (head, 0, head);
        for node in head.nodes() {
            if nodes == 0 {
                first = node;
            }
            if let Some(&line) = self.line_of.get(&ptr::from_ref(node)) {
                sections.push(Section { subject: Subject::Shared(line), first, nodes });
                return (sections, None);
            }
            nodes += 1;
            origin = node;
            let messages = node.messages();
            let texts = messages.texts.into_iter().map(Subject::Message);
            for subject in texts.chain(messages.cut.then_some(Subject::Cut)) {
                // The frames go to the first message, and its sources have none.
                sections.push(Section { subject, first, nodes: mem::take(&mut nodes) });
            }
        }
        (sections, Some(origin))
    }

    fn add_section(&mut self, section: Section<'a>, lead: Lead, depth: u32) {
        let nodes = || section.first.nodes().take(section.nodes);
        let says = match section.subject {
            Subject::Message(message) => {
                let text = &mut self.outline.text;
                let start = text.len();
                // Neither a `String` nor a `Lenient` fails.
                let _ = write!(text, "{}", Lenient(message));
                Says::Message(start, text.len())
            }
            Subject::Cut => Says::Cut,
            Subject::Shared(line) => {
                self.outline.lines[line].is_target = true;
                Says::Shared { line, has_frames: nodes().any(|node| node.frame_count() > 0) }
            }
        };
        let kind = nodes().find_map(Node::kind).unwrap_or(ErrorKind::Other);
        let heading = self.outline.lines.len();
        self.outline.lines.reserve(1 + nodes().map(Node::frame_count).sum::<usize>());
        self.add(Item::Heading(lead, says, kind), depth);

        let mut above = None;
        for node in nodes() {
            if depth > 0 {
                self.starts.push((node, self.outline.lines.len()));
            }
            for frame in node.frames() {
                if !above.replace(frame).is_some_and(|above| is_one_step(above, frame)) {
                    self.add(Item::Frame(frame), depth);
                }
            }
        }
        let end = self.outline.lines.len();
        if self.origin_first {
            self.outline.lines[heading + 1..].reverse();
        }
        let is_first = iter::once(true).chain(iter::repeat(false));
        for ((node, start), is_first) in self.starts.drain(..).zip(is_first) {
            let line = match start {
                _ if is_first || start == end => heading,
                _ if self.origin_first => heading + (end - start),
                _ => start,
            };
            self.line_of.insert(ptr::from_ref(node), line);
        }
    }

    fn add(&mut self, item: Item<'a>, depth: u32) {
        self.outline.lines.push(Line { item, depth, is_target: false });
    }
}

/// Recognises `x.context(..)?` under `#[traced]`: a macro's frame over a method's, on one line.
/// Only a macro's frame has a function, which holds after decoding too.
fn is_one_step(outer: ErrorFrame<'_>, inner: ErrorFrame<'_>) -> bool {
    outer.line() == inner.line()
        && inner.code().is_none()
        && inner.function().is_none()
        && outer.function().is_some()
        && outer.file() == inner.file()
}
