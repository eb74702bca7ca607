//! An error as a `dyn Error`.
//!
//! A [`Trace`] is the view of a whole error, and is recognised when it comes back. A [`Node`] is
//! one message of a chain, and is not: half of a trace would mislead.

use core::error::Error as StdError;
use core::fmt::{self, Debug, Display};
use core::ops::Deref;

use super::Error;
use super::layer::{Node, Trace};
use super::sources::{Link, echoed};
use crate::payload::Payload;

impl Node {
    /// Returns this node's message, if it has one. A foreign error stands for itself.
    fn link(&self) -> Option<Link<'_>> {
        Some(match self.label.payload()? {
            Payload::Error(error) => error,
            Payload::Context(_) | Payload::Message(_) => self,
        })
    }
}

impl Trace {
    /// Returns the link that gives the outermost message. An `io::Error` around one of our errors
    /// would only ask that error, and a long run of them would recurse.
    pub(crate) fn first_speaker(&self) -> Option<Link<'_>> {
        self.head().nodes().filter_map(Node::link).find(|link| echoed(*link).is_none())
    }
}

impl Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.label.payload().map_or(Ok(()), |payload| payload.text().fmt(f))
    }
}

impl Debug for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.label.payload() {
            Some(Payload::Message(message)) => Debug::fmt(message, f),
            _ => write!(f, "\"{self}\""),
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
        self.first_speaker()?.source()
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
