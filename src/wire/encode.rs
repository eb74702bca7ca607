//! From an error to records.

use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::ptr;

use serde::ser::{self, SerializeSeq};
use serde::{Serialize, Serializer};

use super::limits::{Size, TooLarge};
use super::schema::{Document, Frame, Kind, Record, Version};
use crate::error::Error;
use crate::error::Node;
use crate::lenient::Lenient;

/// Writes the messages as text, with the kinds, the frames and the branches. A node that branches
/// share is written once.
///
/// ```
/// let json = serde_json::to_string(&errframe::format_err!("disk full")).unwrap();
/// assert!(json.starts_with(r#"{"version":1,"nodes":[{"message":"disk full","#));
/// ```
///
/// It fails for an error that is too large to be read back: one of over 4,000,000 nodes, frames or
/// branches, or over 512 MiB of text.
impl Serialize for Error {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let nodes = Records::of(self).map_err(ser::Error::custom)?;
        Document { version: Version, nodes }.serialize(serializer)
    }
}

/// The records are staged, because binary formats need their number first.
#[derive(Default)]
struct Records<'a> {
    records: Vec<Record<String, FramesOf<'a>, Vec<u32>>>,
    /// Only branches can meet again, so only their nodes are here.
    index_of: BTreeMap<*const Node, u32>,
    size: Size,
}

enum Task<'a> {
    /// Schedules a branch's nodes, unless they are written.
    Branch(&'a Node),
    /// Writes a node whose tail and branches are written.
    Write { node: &'a Node, in_branch: bool },
}

impl<'a> Records<'a> {
    fn of(error: &'a Error) -> Result<Vec<impl Serialize>, TooLarge> {
        let mut this = Self::default();
        let mut tasks = Vec::new();
        // The indexes of the finished lists, each waiting for the node that refers to it.
        let mut finished = Vec::new();
        this.schedule(error.head(), false, &mut tasks, &mut finished);
        while let Some(task) = tasks.pop() {
            match task {
                Task::Branch(head) => this.schedule(head, true, &mut tasks, &mut finished),
                Task::Write { node, in_branch } => {
                    let tail = node.tail().and_then(|_| finished.pop());
                    let first_branch = finished.len() - node.branches().len();
                    let index = this.write(node, tail, finished.drain(first_branch..).collect())?;
                    finished.push(index);
                    if in_branch {
                        this.index_of.insert(ptr::from_ref(node), index);
                    }
                }
            }
        }
        Ok(this.records)
    }

    fn schedule(
        &self,
        head: &'a Node,
        in_branch: bool,
        tasks: &mut Vec<Task<'a>>,
        finished: &mut Vec<u32>,
    ) {
        for node in head.nodes() {
            if let Some(index) = self.index_of.get(&ptr::from_ref(node)) {
                return finished.push(*index);
            }
            tasks.push(Task::Write { node, in_branch });
            let branches = node.branches().iter().rev();
            tasks.extend(branches.map(|branch| Task::Branch(branch.head())));
        }
    }

    /// Writes one record for a node, after one for each source of its foreign error.
    fn write(
        &mut self,
        node: &'a Node,
        tail: Option<u32>,
        branches: Vec<u32>,
    ) -> Result<u32, TooLarge> {
        let mut messages = node.messages();
        let mut record = Record {
            tail,
            branches,
            cut: messages.cut,
            backtrace: node.native_stack().map(ToString::to_string),
            ..BLANK
        };
        loop {
            record.message = messages.texts.pop().map(|text| Lenient(text).to_string());
            if messages.texts.is_empty() {
                break;
            }
            record = Record { tail: Some(self.add(record)?), ..BLANK };
        }
        for frame in node.frames() {
            let text = Size::of_text([Some(frame.file()), frame.function(), frame.code()]);
            self.size.add(Size { frames: 1, ..text })?;
        }
        self.add(Record { kind: node.kind().map(Kind), frames: FramesOf(Some(node)), ..record })
    }

    fn add(&mut self, record: Record<String, FramesOf<'a>, Vec<u32>>) -> Result<u32, TooLarge> {
        let text = Size::of_text([record.message.as_deref(), record.backtrace.as_deref()]);
        self.size.add(Size { nodes: 1, branches: record.branches.len(), ..text })?;
        self.records.push(record);
        // The limit on nodes is far below `u32::MAX`.
        Ok(self.records.len() as u32 - 1)
    }
}

const BLANK: Record<String, FramesOf<'static>, Vec<u32>> = Record {
    message: None,
    kind: None,
    frames: FramesOf(None),
    tail: None,
    branches: Vec::new(),
    cut: false,
    backtrace: None,
};

struct FramesOf<'a>(Option<&'a Node>);

impl Serialize for FramesOf<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut frames = serializer.serialize_seq(Some(self.0.map_or(0, Node::frame_count)))?;
        for frame in self.0.into_iter().flat_map(Node::frames).rev() {
            frames.serialize_element(&Frame {
                file: frame.file(),
                line: frame.line(),
                column: frame.column(),
                function: frame.function(),
                code: frame.code(),
            })?;
        }
        frames.end()
    }
}
