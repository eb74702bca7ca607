//! From records, which nobody vouches for, to an error.

use alloc::vec::Vec;

use serde::{Deserialize, Deserializer, de};

use super::bounded::{Bounded, Measured, Sink, Text};
use super::limits::Size;
use super::schema::{Document, Frame, Record};
use crate::error::{DecodedMessage, DecodedNode, DecodedSite, Error};

/// Reads an error that prints the same report as the one that was written, and takes new frames
/// like any other. It has no typed cause to downcast to.
///
/// ```
/// use errframe::{Error, ErrorKind, format_err};
///
/// let sent = format_err!(kind: ErrorKind::TimedOut, "no reply");
/// let received: Error = serde_json::from_str(&serde_json::to_string(&sent).unwrap()).unwrap();
///
/// assert_eq!(received.kind(), ErrorKind::TimedOut);
/// assert_eq!(format!("{received:?}"), format!("{sent:?}"));
/// assert_eq!(received.context("asking the worker").frames().len(), 2);
/// ```
///
/// The input need not be trusted. Time and memory are linear in its length, and it is refused if it
/// has another version, a bad reference, over 4,000,000 nodes, frames or branches, or over 512 MiB
/// of text.
impl<'de> Deserialize<'de> for Error {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Nodes(mut nodes) = Document::<Bounded<Nodes>>::deserialize(deserializer)?.nodes.items;
        let last = nodes.pop().ok_or_else(|| de::Error::custom("the error has no nodes"))?;
        match nodes.iter().position(|node| !node.is_used) {
            Some(index) => Err(refusal(index, "is not the last, and no node refers to it")),
            None => Ok(last.error),
        }
    }
}

type Incoming = Record<Text, Bounded<Vec<Frame<Text>>>, Bounded<Vec<u32>>>;

/// The nodes so far. Since each can refer only to these, there is no way to make a cycle.
#[derive(Default)]
struct Nodes(Vec<Built>);

struct Built {
    error: Error,
    is_used: bool,
}

impl Sink for Nodes {
    type Item = Incoming;

    fn least(nodes: usize) -> Size {
        Size { nodes, ..Size::NONE }
    }

    fn size(record: &Incoming) -> Size {
        let own = Size::of_text([&record.message, &record.backtrace].map(as_str));
        let Size { frames, text, .. } = record.frames.size;
        Size { nodes: 1, frames, branches: record.branches.size.branches, text: text + own.text }
    }

    fn accept<E: de::Error>(&mut self, record: Incoming) -> Result<(), E> {
        if let Some(fault) = fault(&record) {
            return Err(refusal(self.0.len(), fault));
        }
        let tail = record.tail.map(|index| self.refer(index)).transpose()?;
        let branches = record.branches.items.into_iter().map(|index| self.refer(index));
        let branches = branches.collect::<Result<Vec<_>, E>>()?;
        let mut sites: Vec<_> = record.frames.items.into_iter().map(site).collect();
        sites.shrink_to_fit();

        let backtrace = record.backtrace.map(|text| text.0);
        let cut = record.cut;
        let message = record.message.map(|Text(text)| DecodedMessage { text, cut, backtrace });
        let kind = record.kind.map(|kind| kind.0);
        let error = Error::decoded(DecodedNode { message, kind, sites, branches }, tail);
        self.0.push(Built { error, is_used: false });
        Ok(())
    }
}

impl Nodes {
    fn refer<E: de::Error>(&mut self, index: u32) -> Result<Error, E> {
        let from = self.0.len();
        let node = usize::try_from(index).ok().and_then(|index| self.0.get_mut(index));
        let node = node.ok_or_else(|| {
            refusal(from, format_args!("refers to node {index}, which does not come before it"))
        })?;
        node.is_used = true;
        Ok(node.error.clone())
    }
}

/// Says how a record differs from any node that an error can have.
fn fault(record: &Incoming) -> Option<&'static str> {
    let (has_message, has_tail) = (record.message.is_some(), record.tail.is_some());
    Some(match record.branches.items.len() {
        _ if !has_message && !has_tail => "has neither a message nor a tail",
        _ if !has_message && record.cut => "is cut, but has no message",
        _ if has_tail && record.backtrace.is_some() => "has both a tail and a backtrace",
        1.. if has_tail => "has both a tail and branches",
        1 => "has one branch, and a join needs two",
        _ => return None,
    })
}

fn refusal<E: de::Error>(node: usize, fault: impl core::fmt::Display) -> E {
    E::custom(format_args!("node {node} of the error {fault}"))
}

fn site(frame: Frame<Text>) -> DecodedSite {
    DecodedSite {
        file: frame.file.0,
        line: frame.line,
        column: frame.column,
        function: frame.function.map(|text| text.0),
        code: frame.code.map(|text| text.0),
    }
}

fn as_str(text: &Option<Text>) -> Option<&str> {
    text.as_ref().map(|text| &*text.0)
}

impl Measured for Frame<Text> {
    fn least(frames: usize) -> Size {
        Size { frames, ..Size::NONE }
    }

    fn size(&self) -> Size {
        let texts = [Some(&*self.file.0), as_str(&self.function), as_str(&self.code)];
        Size { frames: 1, ..Size::of_text(texts) }
    }
}

/// The index of a branch.
impl Measured for u32 {
    fn least(branches: usize) -> Size {
        Size { branches, ..Size::NONE }
    }
}
