//! An error as a `dyn Error`.
//!
//! A [`Trace`] is the view of a whole error, and is recognised when it comes back. A [`Node`] is
//! the view of one message in a chain. It is not recognised, since it stands for only a part of the path.

use alloc::string::ToString;
use core::error::Error as StdError;
use core::fmt::{self, Debug, Display};
use core::ops::Deref;

use super::node::{Node, Trace};
use super::sources::Link;
use super::{Error, transparent};
use crate::lenient::Lenient;
use crate::payload::Payload;

impl Node {
    /// Returns this node's message, if it has one. A foreign error stands for itself.
    fn link(&self) -> Option<Link<'_>> {
        Some(match self.payload()? {
            Payload::Error(error) => error,
            Payload::Context(_) | Payload::Message(_) => self,
        })
    }
}

impl Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.payload().map_or(Ok(()), |payload| payload.text().fmt(f))
    }
}

impl Debug for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.payload() {
            Some(Payload::Message(message)) => Debug::fmt(message, f),
            // A context need not be `Debug`, so it is quoted and escaped as a string is.
            _ => Debug::fmt(&Lenient(self).to_string(), f),
        }
    }
}

impl StdError for Node {
    fn source(&self) -> Option<Link<'_>> {
        self.tail()?.head().nodes().find_map(Node::link)
    }
}

impl StdError for Trace {
    fn source(&self) -> Option<Link<'_>> {
        if transparent::answer_source(self) {
            return None;
        }
        let mut with_own_message = self.head().nodes().filter(|node| !node.repeats_tail());
        with_own_message.find_map(Node::link)?.source()
    }
}

/// An opaque view with the outermost message and its sources. Downcast the `Error`, not the view.
impl Deref for Error {
    type Target = dyn StdError + Send + Sync + 'static;

    fn deref(&self) -> &Self::Target {
        &self.trace
    }
}

impl AsRef<dyn StdError + Send + Sync> for Error {
    fn as_ref(&self) -> &(dyn StdError + Send + Sync + 'static) {
        &self.trace
    }
}

impl AsRef<dyn StdError> for Error {
    fn as_ref(&self) -> &(dyn StdError + 'static) {
        &self.trace
    }
}
