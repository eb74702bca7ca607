//! From an error to a flat list of nodes.

use alloc::borrow::Cow;
use alloc::string::ToString;
use alloc::vec::Vec;

use serde::ser::{self, SerializeSeq};
use serde::{Serialize, Serializer};

use super::document;
use super::limits::{Size, TooLarge};
use super::schema::{Field, Frame, InDocument, Kind, WireNode};
use crate::error::{Detail, Error, Node, Traced, fold_outwards};
use crate::lenient::Lenient;

/// Writes the messages as text, with the kinds, fields, help, frames and branches. A node that
/// branches share is written once. Attachments are left out.
///
/// ```
/// let json = serde_json::to_string(&errframe::format_err!("disk full")).unwrap();
/// assert!(json.starts_with(r#"{"version":1,"nodes":[{"message":"disk full","#));
/// ```
///
/// In a format without field names, such as postcard or bincode, errframe's first release refuses an
/// error that has fields or help. Upgrade the programs that read errors before those that write them.
///
/// It fails for an error that is too large to be read back: one of over 4,000,000 nodes, frames or
/// branches, or over 512 MiB of text. Each field and each help is a node.
impl Serialize for Error {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let list = NodeList::of(self).map_err(ser::Error::custom)?;
        document::write(serializer, &list, list.has_details)
    }
}

/// Writes the same as its [`Error`], and is read back as one: the `E` arrives as its message.
impl<E> Serialize for Traced<E> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Error::serialize(self, serializer)
    }
}

type Outgoing<'a> = WireNode<Cow<'a, str>, FramesOf<'a>, Vec<u32>>;

/// The nodes are all listed before any is written, because binary formats need their number first.
#[derive(Default)]
struct NodeList<'a> {
    nodes: Vec<Outgoing<'a>>,
    size: Size,
    has_details: bool,
}

impl<'a> NodeList<'a> {
    fn of(error: &'a Error) -> Result<Self, TooLarge> {
        let mut list = Self::default();
        fold_outwards(
            error,
            |_| false,
            |rest, tail, branches| list.add(rest.head(), tail, branches),
        )?;
        Ok(list)
    }

    /// Lists a node, and returns the index that stands for it. Its detail, and each source of its
    /// foreign error, become nodes of their own before it.
    fn add(
        &mut self,
        node: &'a Node,
        mut tail: Option<u32>,
        branches: Vec<u32>,
    ) -> Result<u32, TooLarge> {
        if let Some(detail) = node.detail() {
            self.has_details = true;
            tail = Some(self.push(match detail {
                Detail::Field { name, value } => {
                    let field = Some(Field { name: name.into(), value: value.into() });
                    WireNode { field, tail, ..BLANK }
                }
                Detail::Help(help) => WireNode { help: Some(help.into()), tail, ..BLANK },
            })?);
        }
        let mut messages = node.messages();
        if let Some(tail) = tail
            && messages.texts.is_empty()
            && node.adds_no_frame_or_kind()
        {
            // Nothing more of this node crosses the wire. It may hold an attachment.
            return Ok(tail);
        }
        let backtrace = node.native_stack().map(|stack| stack.to_string().into());
        let mut next = WireNode { tail, branches, cut: messages.cut, backtrace, ..BLANK };
        loop {
            next.message = messages.texts.pop().map(|text| Lenient(text).to_string().into());
            if messages.texts.is_empty() {
                break;
            }
            next = WireNode { tail: Some(self.push(next)?), ..BLANK };
        }
        for frame in node.frames() {
            let text = Size::of_text([Some(frame.file()), frame.function(), frame.code()]);
            self.size.add(Size { frames: 1, ..text })?;
        }
        self.push(WireNode { kind: node.kind().map(Kind), frames: FramesOf(Some(node)), ..next })
    }

    fn push(&mut self, node: Outgoing<'a>) -> Result<u32, TooLarge> {
        let text = Size::of_text(node.texts().map(|text| text.map(AsRef::as_ref)));
        self.size.add(Size { nodes: 1, branches: node.branches.len(), ..text })?;
        self.nodes.push(node);
        // The limit on nodes is far below `u32::MAX`.
        Ok(self.nodes.len() as u32 - 1)
    }
}

impl Serialize for NodeList<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.nodes.iter().map(|node| InDocument(node, self.has_details)))
    }
}

const BLANK: Outgoing<'static> = WireNode {
    message: None,
    kind: None,
    frames: FramesOf(None),
    tail: None,
    branches: Vec::new(),
    cut: false,
    backtrace: None,
    field: None,
    help: None,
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
