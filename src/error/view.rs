//! An error as a `dyn Error`.
//!
//! A typed value stands for itself. For any other error, and to a probe, a [`Trace`] is the view of
//! the whole, and is recognised when it comes back. A [`Node`] is the view of one message in a chain.
//! It is not recognised, since it stands for only a part of the path.

use core::error::Error as StdError;
use core::fmt::{self, Debug, Display};
use core::ops::Deref;

use super::node::{Node, Trace};
use super::sources::Link;
use super::{Error, probe};
use crate::lenient::Lenient;
use crate::payload::Payload;

/// Transparent wrappers forward `source()` to each other by recursion. Around this many, `deref` gives
/// the list, which steps over them in a loop.
const MAX_FORWARDS: usize = 64;

impl Node {
    /// Returns this node's message, if it has one. A foreign error stands for itself.
    pub(super) fn link(&self) -> Option<Link<'_>> {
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
            _ => Debug::fmt(&alloc::format!("{}", Lenient::<&dyn Display>(self)), f),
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
        if probe::answer_source(self) {
            return None;
        }
        let mut with_own_message = self.head().nodes().filter(|node| !node.repeats_tail());
        with_own_message.find_map(Node::link)?.source()
    }
}

/// The standard error that this one was made from, so `*error` downcasts and prints as that does.
///
/// Under a context, for a message and without `std`, it is an opaque error with the outermost message
/// and its sources.
impl Deref for Error {
    type Target = dyn StdError + Send + Sync + 'static;

    fn deref(&self) -> &Self::Target {
        if probe::wants_list() {
            return &self.trace;
        }
        let with_message = || self.nodes().filter(|node| node.payload().is_some());
        let wrappers = with_message().take_while(|node| node.repeats_tail());
        match with_message().next().and_then(Node::foreign_error) {
            Some(typed) if wrappers.take(MAX_FORWARDS).count() < MAX_FORWARDS => typed,
            _ => &self.trace,
        }
    }
}

impl AsRef<dyn StdError + Send + Sync> for Error {
    fn as_ref(&self) -> &(dyn StdError + Send + Sync + 'static) {
        &**self
    }
}

impl AsRef<dyn StdError> for Error {
    fn as_ref(&self) -> &(dyn StdError + 'static) {
        &**self
    }
}
