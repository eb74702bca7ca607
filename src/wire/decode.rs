//! From a list of nodes, which may come from anyone, to an error.

use alloc::vec::Vec;

use serde::{Deserialize, Deserializer, de};

use super::bounded::{BoundedList, BoundedText, Measured, Sink};
use super::document;
use super::limits::Size;
use super::schema::{Field, Frame, PlainNodeDeserializer, WireNode};
use crate::error::{DecodedMessage, DecodedNode, DecodedSite, Detail, Error};

/// Reads an error that prints the same report as the one that was written, and takes new frames
/// like any other. It has no typed cause to downcast to, and no attachments.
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
/// Input is refused if it has an unknown version, a bad reference, over 4,000,000 nodes, frames or
/// branches, or over 512 MiB of text. errframe's own time and memory are linear in its length.
///
/// For input that is not trusted, give the format a limit too, since it reads each string before
/// errframe sees it. bincode allocates whatever length a string claims, unless it is configured
/// `with_limit`.
impl<'de> Deserialize<'de> for Error {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let from_plain = |plain: BoundedList<Nodes<false>>| BoundedList {
            items: Nodes::<true>(plain.items.0),
            size: plain.size,
        };
        let Nodes(mut nodes) = document::read(deserializer, from_plain)?.items;
        let last = nodes.pop().ok_or_else(|| de::Error::custom("the error has no nodes"))?;
        match nodes.iter().position(|node| !node.is_used) {
            Some(index) => Err(refusal(index, "is not the last, and no node refers to it")),
            None => Ok(last.error),
        }
    }
}

type OwnedNode = WireNode<BoundedText, BoundedList<Vec<Frame<BoundedText>>>, BoundedList<Vec<u32>>>;

/// A node that has been read, and not yet checked.
struct Incoming<const MAY_HAVE_DETAILS: bool>(OwnedNode);

impl<'de, const MAY_HAVE_DETAILS: bool> Deserialize<'de> for Incoming<MAY_HAVE_DETAILS> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if MAY_HAVE_DETAILS {
            OwnedNode::deserialize(deserializer).map(Self)
        } else {
            OwnedNode::deserialize(PlainNodeDeserializer(deserializer)).map(Self)
        }
    }
}

/// The nodes so far. Since a new one can refer only to these, there is no way to make a cycle.
#[derive(Default)]
struct Nodes<const MAY_HAVE_DETAILS: bool>(Vec<Built>);

/// The error that starts at a node.
struct Built {
    error: Error,
    /// A later node has this one as its tail or as a branch.
    is_used: bool,
}

impl<const MAY_HAVE_DETAILS: bool> Sink for Nodes<MAY_HAVE_DETAILS> {
    type Item = Incoming<MAY_HAVE_DETAILS>;

    fn least_size(nodes: usize) -> Size {
        Size { nodes, ..Size::NONE }
    }

    fn size(Incoming(node): &Self::Item) -> Size {
        let Size { frames, text, .. } = node.frames.size;
        let text = text + Size::of_text(node.texts().map(as_str)).text;
        Size { nodes: 1, frames, branches: node.branches.size.branches, text }
    }

    fn accept<E: de::Error>(&mut self, Incoming(node): Self::Item) -> Result<(), E> {
        if let Some(fault) = fault(&node) {
            return Err(refusal(self.0.len(), fault));
        }
        let WireNode { message, kind, frames, tail, branches, cut, backtrace, field, help } = node;
        let tail = tail.map(|index| self.refer_to(index)).transpose()?;
        let branches = branches.items.into_iter().map(|index| self.refer_to(index));
        let branches = branches.collect::<Result<Vec<_>, E>>()?;
        let mut sites: Vec<_> = frames.items.into_iter().map(site).collect();
        sites.shrink_to_fit();
        let backtrace = backtrace.map(|text| text.0);
        let message = message.map(|BoundedText(text)| DecodedMessage { text, cut, backtrace });

        let mut error = match tail {
            // The node has at most details, which make nodes of their own.
            Some(tail) if message.is_none() && kind.is_none() && sites.is_empty() => tail,
            _ => {
                let kind = kind.map(|kind| kind.0);
                Error::decoded(DecodedNode { message, kind, sites, branches }, tail)
            }
        };
        if let Some(Field { name, value }) = field {
            error = error.with_detail(Detail::Field { name: &name.0, value: &value.0 });
        }
        if let Some(BoundedText(help)) = help {
            error = error.with_detail(Detail::Help(&help));
        }
        self.0.push(Built { error, is_used: false });
        Ok(())
    }
}

impl<const MAY_HAVE_DETAILS: bool> Nodes<MAY_HAVE_DETAILS> {
    fn refer_to<E: de::Error>(&mut self, index: u32) -> Result<Error, E> {
        let from = self.0.len();
        let node = usize::try_from(index).ok().and_then(|index| self.0.get_mut(index));
        let node = node.ok_or_else(|| {
            refusal(from, format_args!("refers to node {index}, which does not come before it"))
        })?;
        node.is_used = true;
        Ok(node.error.clone())
    }
}

/// Says why no error can have this node, if none can.
fn fault(node: &OwnedNode) -> Option<&'static str> {
    let (has_message, has_tail) = (node.message.is_some(), node.tail.is_some());
    Some(match node.branches.items.len() {
        _ if !has_message && !has_tail => "has neither a message nor a tail",
        _ if !has_message && node.cut => "is cut, but has no message",
        _ if has_tail && node.backtrace.is_some() => "has both a tail and a backtrace",
        1.. if has_tail => "has both a tail and branches",
        1 => "has one branch, and a join needs two",
        _ => return None,
    })
}

fn refusal<E: de::Error>(node: usize, fault: impl core::fmt::Display) -> E {
    E::custom(format_args!("node {node} of the error {fault}"))
}

fn site(frame: Frame<BoundedText>) -> DecodedSite {
    DecodedSite {
        file: frame.file.0,
        line: frame.line,
        column: frame.column,
        function: frame.function.map(|text| text.0),
        code: frame.code.map(|text| text.0),
    }
}

fn as_str(text: Option<&BoundedText>) -> Option<&str> {
    text.map(|text| &*text.0)
}

impl Measured for Frame<BoundedText> {
    fn least_size(frames: usize) -> Size {
        Size { frames, ..Size::NONE }
    }

    fn size(&self) -> Size {
        let texts = [Some(&self.file), self.function.as_ref(), self.code.as_ref()];
        Size { frames: 1, ..Size::of_text(texts.map(as_str)) }
    }
}

/// The index of a branch.
impl Measured for u32 {
    fn least_size(branches: usize) -> Size {
        Size { branches, ..Size::NONE }
    }
}
