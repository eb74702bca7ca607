//! The parts of an error that came from another process, and so are only text.
#![cfg_attr(not(feature = "serde"), expect(dead_code, reason = "only the decoder makes these"))]

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt::{self, Debug, Display};

use super::Error;
use super::node::Draft;
use crate::kind::ErrorKind;
use crate::payload::AsMessage;

/// All that the wire format says of one node.
pub(crate) struct DecodedNode {
    pub(crate) message: Option<DecodedMessage>,
    pub(crate) kind: Option<ErrorKind>,
    /// Innermost first.
    pub(crate) sites: Vec<DecodedSite>,
    pub(crate) branches: Vec<Error>,
}

/// A call site in another program's source.
pub(crate) struct DecodedSite {
    pub(crate) file: Box<str>,
    pub(crate) line: u32,
    pub(crate) column: u32,
    pub(crate) function: Option<Box<str>>,
    pub(crate) code: Option<Box<str>>,
}

/// The type is private, so that no downcast finds it.
pub(crate) struct DecodedMessage {
    pub(crate) text: Box<str>,
    /// The message had sources that the encoder did not follow.
    pub(crate) cut: bool,
    pub(crate) backtrace: Option<Box<str>>,
}

impl Error {
    /// Puts a decoded node in front of `tail`, or makes it an origin.
    pub(crate) fn decoded(node: DecodedNode, tail: Option<Self>) -> Self {
        let DecodedNode { message, kind, sites, branches } = node;
        let mut draft = Draft::new();
        if let Some(message) = message {
            draft = draft.holding::<_, AsMessage>(message);
        }
        draft.label().kind = kind;
        if !(sites.is_empty() && branches.is_empty()) {
            let rare = draft.label().rare.get_or_insert_default();
            (rare.decoded_sites, rare.branches) = (sites, branches);
        }
        match tail {
            Some(tail) => draft.in_front_of(tail),
            // Not `originate`: the stack of this process is not where the failure happened.
            None => Self { trace: draft.alone() },
        }
    }
}

impl Display for DecodedMessage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

impl Debug for DecodedMessage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Debug::fmt(&self.text, f)
    }
}
