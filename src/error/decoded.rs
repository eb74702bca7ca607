//! The parts of an error that came from another process, and so are only text.
//!
//! All the nodes of a decoded error share one [`Document`], so that a node needs no allocation but
//! its own, however many strings it has.
#![cfg_attr(not(feature = "serde"), expect(dead_code, reason = "only the decoder makes these"))]

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt::{self, Debug, Display};
use core::num::NonZeroU32;
use core::ops::Range;

use super::Error;
use super::node::{Draft, Node};
use crate::kind::ErrorKind;
use crate::payload::{Payload, Role};

/// The messages and frames of a decoded error.
#[derive(Default)]
pub(crate) struct Document {
    /// All the strings, end to end.
    pub(crate) text: String,
    pub(crate) nodes: Vec<DecodedNode>,
    pub(crate) sites: Vec<DecodedSite>,
}

/// Where a string lies in a document's text.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    start: u32,
    /// Never zero, so that an `Option<Span>` is no larger.
    len_plus_one: NonZeroU32,
}

#[derive(Default)]
pub(crate) struct DecodedNode {
    pub(crate) message: Option<Span>,
    /// The message had sources that the encoder did not follow.
    pub(crate) cut: bool,
    pub(crate) backtrace: Option<Span>,
    /// Innermost first.
    pub(crate) sites: Range<u32>,
}

/// A call site in another program's source.
#[derive(Default)]
pub(crate) struct DecodedSite {
    pub(crate) file: Option<Span>,
    pub(crate) line: u32,
    pub(crate) column: u32,
    pub(crate) function: Option<Span>,
    pub(crate) code: Option<Span>,
}

impl Document {
    /// Appends `text`. The format's limit keeps the whole far below `u32::MAX` bytes.
    pub(crate) fn add_text(&mut self, text: &str) -> Span {
        let start = self.text.len() as u32;
        self.text.push_str(text);
        Span { start, len_plus_one: NonZeroU32::MIN.saturating_add(text.len() as u32) }
    }

    #[inline(never)]
    pub(crate) fn text_at(&self, span: Option<Span>) -> Option<&str> {
        let Span { start, len_plus_one } = span?;
        self.text.get(start as usize..(start + len_plus_one.get() - 1) as usize)
    }
}

/// The value of a decoded node. It prints as the message. The type is private, so that no downcast
/// finds it.
pub(super) struct Decoded(Entry);

/// One node of a document. It prints as the native stack.
struct Entry {
    document: Arc<Document>,
    index: usize,
}

impl Entry {
    fn node(&self) -> &DecodedNode {
        &self.document.nodes[self.index]
    }
}

impl Decoded {
    /// Returns the document, and where this node's sites lie in it.
    pub(super) fn sites(&self) -> (&Document, Range<u32>) {
        (&self.0.document, self.0.node().sites.clone())
    }

    pub(super) fn is_cut(&self) -> bool {
        self.0.node().cut
    }

    pub(super) fn native_stack(&self) -> Option<&dyn Display> {
        self.0.node().backtrace.map(|_| &self.0 as &dyn Display)
    }

    fn message(&self) -> &str {
        self.0.document.text_at(self.0.node().message).unwrap_or_default()
    }
}

impl Role<Self> for Decoded {
    #[cfg(feature = "anyhow")]
    type InAnyhow = crate::payload::AsDetail;

    fn payload(decoded: &Self) -> Option<Payload<'_>> {
        decoded.0.node().message.map(|_| Payload::Message(decoded))
    }
}

impl Node {
    pub(super) fn decoded(&self) -> Option<&Decoded> {
        (cfg!(feature = "serde") && self.original().label.is_decoded).then(|| self.value())?
    }
}

impl Error {
    /// Puts the node at `index` in `document` in front of `tail`, or makes it an origin.
    pub(crate) fn decoded(
        document: Arc<Document>,
        index: usize,
        kind: Option<ErrorKind>,
        tail: Option<Self>,
        branches: Vec<Self>,
    ) -> Self {
        let mut draft = Draft::new().holding::<_, Decoded>(Decoded(Entry { document, index }));
        (draft.label().is_decoded, draft.label().kind) = (true, kind);
        if !branches.is_empty() {
            draft.label().rare.get_or_insert_default().branches = branches;
        }
        match tail {
            Some(tail) => draft.in_front_of(tail),
            // Not `originate`: the stack of this process is not where the failure happened.
            None => Self { trace: draft.alone() },
        }
    }
}

impl Display for Decoded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.message())
    }
}

impl Debug for Decoded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Debug::fmt(self.message(), f)
    }
}

impl Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.document.text_at(self.node().backtrace).unwrap_or_default())
    }
}
