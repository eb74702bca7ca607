//! Reads a list of nodes, which may come from anyone, into a few flat vectors, and checks it.
//!
//! No error is built until the whole list has passed, so input that goes past a limit is refused
//! before it has cost much memory.

use alloc::vec::Vec;
use core::fmt::Display;
use core::ops::Range;

use serde::de::{self, DeserializeSeed};
use serde::{Deserialize, Deserializer};

use super::limits::{MAX_TEXT, Size, TooLarge};
use super::schema::{self, FIELD, FRAME, NODE, PLAIN_NODE};
use super::seeds::{Layout, List, Optional, Parts, Struct, Text};
use crate::error::{DecodedNode, DecodedSite, Document, Span};
use crate::kind::ErrorKind;

/// How a document's nodes are written.
#[derive(Clone, Copy)]
pub(super) enum Form {
    ByName,
    ByPosition { has_details: bool },
}

/// The nodes so far. Since a new one can refer only to these, there is no way to make a cycle.
pub(super) struct NodeList {
    pub(super) document: Document,
    /// One for each of the document's nodes.
    pub(super) pending: Vec<PendingNode>,
    /// The branches of all joins, end to end.
    pub(super) branches: Vec<u32>,
    size: Size,
    form: Form,
}

/// What is needed of a node only while the error is built.
#[derive(Default)]
pub(super) struct PendingNode {
    pub(super) kind: Option<ErrorKind>,
    pub(super) tail: Option<u32>,
    pub(super) branches: Range<u32>,
    /// The name and the value.
    pub(super) field: [Option<Span>; 2],
    pub(super) help: Option<Span>,
    /// A later node has this one as its tail or as a branch.
    is_used: bool,
}

impl<'de> DeserializeSeed<'de> for Form {
    type Value = NodeList;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<NodeList, D::Error> {
        let (document, pending, branches, size) = Default::default();
        let mut list = NodeList { document, pending, branches, size, form: self };
        List(|nodes| Size { nodes, ..Size::NONE }, &mut list).deserialize(from)?;
        Ok(list)
    }
}

impl NodeList {
    /// Refuses a list in which some node is no part of the last one's error.
    pub(super) fn check_all_used<E: de::Error>(&self) -> Result<(), E> {
        let mut but_last = self.pending.iter().take(self.pending.len().saturating_sub(1));
        match but_last.position(|pending| !pending.is_used) {
            Some(index) => Err(refusal(index, "is not the last, and no node refers to it")),
            None => Ok(()),
        }
    }

    fn count<E: de::Error>(&mut self, more: Size) -> Result<(), E> {
        self.size.add(more).map_err(E::custom)
    }

    fn text(&mut self) -> Text<impl FnOnce(&str) -> Result<Span, TooLarge>> {
        let borrow = matches!(self.form, Form::ByPosition { .. });
        let take = |text: &str| {
            self.size.add(Size { text: text.len(), ..Size::NONE })?;
            let all = &mut self.document.text;
            if self.size.text > all.capacity() {
                // Doubling by itself could reserve twice the limit.
                all.reserve_exact((2 * self.size.text).min(MAX_TEXT) - all.len());
            }
            Ok(self.document.add_text(text))
        };
        Text { expecting: "a string", borrow, take }
    }

    fn node_layout(&self) -> &'static Layout {
        match self.form {
            Form::ByPosition { has_details: false } => &PLAIN_NODE,
            Form::ByPosition { has_details: true } | Form::ByName => &NODE,
        }
    }
}

impl Parts for NodeList {
    fn read<'de, D: Deserializer<'de>>(&mut self, index: usize, from: D) -> Result<(), D::Error> {
        let layout = self.node_layout();
        let mut reader = NodeReader(self, DecodedNode::default(), PendingNode::default());
        Struct(layout, &mut reader).deserialize(from)?;
        let NodeReader(_, node, pending) = reader;

        if let Some(fault) = fault(&node, &pending) {
            return Err(refusal(index, fault));
        }
        let branches =
            &self.branches[pending.branches.start as usize..pending.branches.end as usize];
        for &earlier in pending.tail.iter().chain(branches) {
            let Some(earlier) = self.pending.get_mut(earlier as usize) else {
                return Err(refusal(
                    index,
                    format_args!("refers to node {earlier}, which does not come before it"),
                ));
            };
            earlier.is_used = true;
        }
        // A detail becomes a node of its own, which is how the encoder writes and counts it.
        let parts =
            [!pending.adds_only_details(&node), pending.field[0].is_some(), pending.help.is_some()];
        self.count(Size { nodes: parts.iter().filter(|has| **has).count().max(1), ..Size::NONE })?;
        self.document.nodes.push(node);
        self.pending.push(pending);
        Ok(())
    }
}

impl PendingNode {
    pub(super) fn adds_only_details(&self, node: &DecodedNode) -> bool {
        node.message.is_none() && node.sites.is_empty() && self.kind.is_none()
    }
}

/// Says why no error can have this node, if none can.
fn fault(node: &DecodedNode, pending: &PendingNode) -> Option<&'static str> {
    let (has_message, has_tail) = (node.message.is_some(), pending.tail.is_some());
    Some(match pending.branches.len() {
        _ if !has_message && !has_tail => "has neither a message nor a tail",
        _ if !has_message && node.cut => "is cut, but has no message",
        _ if has_tail && node.backtrace.is_some() => "has both a tail and a backtrace",
        1.. if has_tail => "has both a tail and branches",
        1 => "has one branch, and a join needs two",
        _ => return None,
    })
}

fn refusal<E: de::Error>(node: usize, fault: impl Display) -> E {
    E::custom(format_args!("node {node} of the error {fault}"))
}

struct NodeReader<'a>(&'a mut NodeList, DecodedNode, PendingNode);

impl Parts for NodeReader<'_> {
    fn read<'de, D: Deserializer<'de>>(&mut self, index: usize, from: D) -> Result<(), D::Error> {
        let Self(list, node, pending) = self;
        // The limits keep these lengths far below `u32::MAX`.
        let lengths =
            |list: &NodeList| (list.document.sites.len() as u32, list.branches.len() as u32);
        let (sites, branches) = lengths(list);
        match NODE.fields[index] {
            "message" => node.message = Optional(list.text()).deserialize(from)?,
            "kind" => {
                let take = |name: &str| Ok(schema::kind_named(name));
                let name =
                    Text { expecting: "the name of a kind", borrow: list.text().borrow, take };
                pending.kind = Optional(name).deserialize(from)?;
            }
            "frames" => {
                List(|frames| Size { frames, ..Size::NONE }, &mut Frames(list))
                    .deserialize(from)?;
                node.sites = sites..lengths(list).0;
            }
            "tail" => pending.tail = Option::deserialize(from)?,
            "branches" => {
                let least_size = |branches| Size { branches, ..Size::NONE };
                List(least_size, &mut Branches(list)).deserialize(from)?;
                pending.branches = branches..lengths(list).1;
            }
            "cut" => node.cut = bool::deserialize(from)?,
            "backtrace" => node.backtrace = Optional(list.text()).deserialize(from)?,
            "field" => {
                let mut reader = FieldReader(list, &mut pending.field);
                Optional(Struct(&FIELD, &mut reader)).deserialize(from)?;
            }
            _ => pending.help = Optional(list.text()).deserialize(from)?,
        }
        Ok(())
    }
}

struct Frames<'a>(&'a mut NodeList);

impl Parts for Frames<'_> {
    fn read<'de, D: Deserializer<'de>>(&mut self, _: usize, from: D) -> Result<(), D::Error> {
        self.0.count(Size { frames: 1, ..Size::NONE })?;
        let mut site = DecodedSite::default();
        Struct(&FRAME, &mut FrameReader(self.0, &mut site)).deserialize(from)?;
        self.0.document.sites.push(site);
        Ok(())
    }
}

struct FrameReader<'a>(&'a mut NodeList, &'a mut DecodedSite);

impl Parts for FrameReader<'_> {
    fn read<'de, D: Deserializer<'de>>(&mut self, index: usize, from: D) -> Result<(), D::Error> {
        let Self(list, site) = self;
        match FRAME.fields[index] {
            "file" => site.file = Some(list.text().deserialize(from)?),
            "line" => site.line = u32::deserialize(from)?,
            "column" => site.column = u32::deserialize(from)?,
            "function" => site.function = Optional(list.text()).deserialize(from)?,
            _ => site.code = Optional(list.text()).deserialize(from)?,
        }
        Ok(())
    }
}

struct Branches<'a>(&'a mut NodeList);

impl Parts for Branches<'_> {
    fn read<'de, D: Deserializer<'de>>(&mut self, _: usize, from: D) -> Result<(), D::Error> {
        self.0.count(Size { branches: 1, ..Size::NONE })?;
        self.0.branches.push(u32::deserialize(from)?);
        Ok(())
    }
}

struct FieldReader<'a>(&'a mut NodeList, &'a mut [Option<Span>; 2]);

impl Parts for FieldReader<'_> {
    fn read<'de, D: Deserializer<'de>>(&mut self, index: usize, from: D) -> Result<(), D::Error> {
        self.1[index] = Some(self.0.text().deserialize(from)?);
        Ok(())
    }
}
