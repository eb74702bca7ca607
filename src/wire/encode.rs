//! From an error to a flat list of nodes.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use serde::ser::{self, SerializeSeq, SerializeStruct};
use serde::{Serialize, Serializer};

use super::document;
use super::limits::{Size, TooLarge};
use super::schema::{NODE, PLAIN_NODE, kind_name};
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

/// A node as it is written.
#[derive(Default)]
struct WireNode<'a> {
    message: Option<String>,
    /// The node whose kind and frames this one has.
    own: Option<&'a Node>,
    tail: Option<u32>,
    branches: Vec<u32>,
    cut: bool,
    backtrace: Option<String>,
    detail: Option<Detail<'a>>,
}

/// The nodes are all listed before any is written, because binary formats need their number first.
#[derive(Default)]
struct NodeList<'a> {
    nodes: Vec<WireNode<'a>>,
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
        let over = |tail| WireNode { tail, ..WireNode::default() };
        if let detail @ Some(_) = node.detail() {
            self.has_details = true;
            tail = Some(self.push(WireNode { detail, ..over(tail) })?);
        } else if node.is_cache_mark() {
            // Two blank nodes in a row, which readers that know of no mark pass over.
            let first = self.push(over(tail))?;
            tail = Some(self.push(over(Some(first)))?);
        }
        let mut messages = node.messages();
        if let Some(tail) = tail
            && messages.texts.is_empty()
            && node.adds_no_frame_or_kind()
        {
            // Nothing more of this node crosses the wire. It may hold an attachment.
            return Ok(tail);
        }
        let backtrace = node.native_stack().map(|stack| stack.to_string());
        let mut next = WireNode { branches, cut: messages.cut, backtrace, ..over(tail) };
        loop {
            next.message = messages.texts.pop().map(|text| Lenient(text).to_string());
            if messages.texts.is_empty() {
                break;
            }
            next = over(Some(self.push(next)?));
        }
        for frame in node.frames() {
            let text = Size::of_text([Some(frame.file()), frame.function(), frame.code()]);
            self.size.add(Size { frames: 1, ..text })?;
        }
        self.push(WireNode { own: Some(node), ..next })
    }

    fn push(&mut self, node: WireNode<'a>) -> Result<u32, TooLarge> {
        let (name, value) = node.field().map(|Field { name, value }| (name, value)).unzip();
        let texts = [node.message.as_deref(), node.backtrace.as_deref(), name, value, node.help()];
        self.size.add(Size { nodes: 1, branches: node.branches.len(), ..Size::of_text(texts) })?;
        self.nodes.push(node);
        // The limit on nodes is far below `u32::MAX`.
        Ok(self.nodes.len() as u32 - 1)
    }
}

impl WireNode<'_> {
    fn field(&self) -> Option<Field<'_>> {
        let Detail::Field { name, value } = self.detail? else { return None };
        Some(Field { name, value })
    }

    fn help(&self) -> Option<&str> {
        let Detail::Help(help) = self.detail? else { return None };
        Some(help)
    }
}

impl Serialize for NodeList<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let has_details = self.has_details;
        serializer.collect_seq(self.nodes.iter().map(|node| InDocument { node, has_details }))
    }
}

struct InDocument<'a> {
    node: &'a WireNode<'a>,
    has_details: bool,
}

impl Serialize for InDocument<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { node, has_details } = *self;
        let layout = if has_details { NODE } else { PLAIN_NODE };
        let mut written = serializer.serialize_struct(layout.name, layout.fields.len())?;
        written.serialize_field("message", &node.message)?;
        written.serialize_field("kind", &node.own.and_then(Node::kind).map(kind_name))?;
        written.serialize_field("frames", &FramesOf(node.own))?;
        written.serialize_field("tail", &node.tail)?;
        written.serialize_field("branches", &node.branches)?;
        written.serialize_field("cut", &node.cut)?;
        written.serialize_field("backtrace", &node.backtrace)?;
        if has_details {
            written.serialize_field("field", &node.field())?;
            written.serialize_field("help", &node.help())?;
        }
        written.end()
    }
}

#[derive(Serialize)]
struct Field<'a> {
    name: &'a str,
    value: &'a str,
}

#[derive(Serialize)]
struct Frame<'a> {
    file: &'a str,
    line: u32,
    column: u32,
    function: Option<&'a str>,
    code: Option<&'a str>,
}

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
