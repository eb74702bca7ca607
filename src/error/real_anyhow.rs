//! Conversions to and from the real `anyhow::Error`.
//!
//! That holds one value for each message, and downcasts only to those. So our typed values must move
//! into it, and our frames can go along only in the place of a string. An error that has no typed value,
//! or has more than anyhow could hold, goes as a single value.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Debug, Display};

use super::Error;
use super::node::{Draft, Node, Step, Trace};
use crate::kind::ErrorKind;
use crate::payload::{AsPointee, Payload};
use crate::raw::Value;

/// anyhow drops its messages by recursion, so an error with more goes as a single value.
const MAX_MESSAGES: usize = 1024;

/// Stands in anyhow's error for one string message, and keeps the frames until it comes back.
struct Carrier {
    message: Value,
    emptied: Option<Emptied>,
}

/// A list whose values have all moved out.
struct Emptied {
    error: Error,
    /// How many nodes lie above the one that held the innermost value.
    depth: usize,
}

impl Display for Carrier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(text_of(&self.message).unwrap_or_default(), f)
    }
}

impl Debug for Carrier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Debug::fmt(text_of(&self.message).unwrap_or_default(), f)
    }
}

fn text_of(value: &Value) -> Option<&str> {
    value.downcast_ref::<&str>().copied().or_else(|| value.downcast_ref().map(String::as_str))
}

impl Error {
    /// Makes an error from anyhow's, whose values stay open to downcasts. If it was made from an
    /// `Error`, the kind comes back, and [so do most frames](crate::manual::from_anyhow#moving-a-single-crate).
    ///
    /// ```
    /// # use errframe::{Error, ErrorKind};
    /// let ours = Error::msg("no reply").with_kind(ErrorKind::TimedOut);
    /// let theirs = anyhow::Error::from(ours).context("calling billing");
    ///
    /// let back = Error::from_anyhow(theirs);
    /// assert_eq!(format!("{back:#}"), "calling billing: no reply");
    /// assert_eq!(back.kind(), ErrorKind::TimedOut);
    /// ```
    #[cold]
    #[must_use]
    #[track_caller]
    pub fn from_anyhow(error: anyhow::Error) -> Self {
        Self::from_anyhow_at(error, Step::caller())
    }

    pub(crate) fn from_anyhow_at(mut error: anyhow::Error, step: Step) -> Self {
        // anyhow's own downcast would see through context, and lose it.
        if let Some(trace) = (*error).downcast_ref::<Trace>().cloned() {
            drop(error);
            return Self { trace }.with_frame(step);
        }
        if let Some(mut emptied) = error.downcast_mut::<Carrier>().and_then(|it| it.emptied.take())
            && let Some(place) = emptied.error.unshared_at(emptied.depth)
        {
            *place = Some(Value::new::<anyhow::Error, AsPointee>(error));
            return emptied.error.with_frame(step);
        }
        Self::finish_foreign(Draft::at(step).holding::<anyhow::Error, AsPointee>(error))
    }

    /// Returns the depth of the innermost value, if the values are to move into anyhow's error.
    fn depth_to_move(&self) -> Option<usize> {
        let (mut list, mut depth, mut messages, mut is_typed) = (&self.trace, 0, 0, false);
        loop {
            let node = list.head();
            messages += usize::from(node.held().is_some());
            if list.is_shared() || !anyhow_could_hold(node) || messages > MAX_MESSAGES {
                return None;
            }
            is_typed |= node.held().is_some_and(|value| text_of(value).is_none());
            // The tail of a foreign error is inside it, and goes along.
            match node.tail().filter(|_| node.foreign_error().is_none()) {
                Some(tail) => (list, depth) = (tail, depth + 1),
                None => return is_typed.then_some(depth),
            }
        }
    }

    /// Takes the values out of the nodes down to `depth`, outermost first.
    fn take_values(&mut self, depth: usize) -> Vec<Value> {
        let (mut values, mut list) = (Vec::new(), Some(&mut self.trace));
        for _ in 0..=depth {
            let Some(node) = list.and_then(Trace::head_mut) else { break };
            if node.foreign_error().is_some() && node.has_wrapped() {
                node.let_go_of_tail();
            }
            values.extend(node.label.value.take());
            list = node.tail_mut();
        }
        values
    }
}

/// Tells whether `node` has only frames and a message of its own. A `None` under a context counts as
/// such, though it has a kind.
fn anyhow_could_hold(node: &Node) -> bool {
    let was_none = node.tail().is_none() && matches!(node.payload(), Some(Payload::Context(_)));
    node.kind().is_none_or(|kind| was_none && kind == ErrorKind::NotFound)
        && node.held().is_some() == node.payload().is_some()
        && node.branches().is_empty()
        && node.copied_from().is_none()
        && !node.label.is_decoded
}

/// Gives the error that anyhow would have made, so that its downcasts find the typed values.
///
/// ```
/// # use errframe::Error;
/// let theirs = anyhow::Error::from(Error::new(std::fmt::Error).context("printing"));
/// assert!(theirs.is::<std::fmt::Error>());
/// ```
impl From<Error> for anyhow::Error {
    fn from(mut error: Error) -> Self {
        let Some(depth) = error.depth_to_move() else { return Self::new(error.trace) };
        let values = error.take_values(depth);
        let outermost_string = values.iter().position(|value| text_of(value).is_some());
        let mut theirs: Option<Self> = None;
        for (position, message) in values.into_iter().enumerate().rev() {
            theirs = if Some(position) == outermost_string {
                let carrier = Carrier { message, emptied: None };
                Some(match theirs {
                    Some(beneath) => beneath.context(carrier),
                    None => Self::msg(carrier),
                })
            } else {
                message.into_anyhow(theirs)
            };
        }
        let Some(mut theirs) = theirs else { return Self::new(error.trace) };
        // With no string of its own, the error may still have the carrier of an earlier trip.
        if let Some(carrier) = theirs.downcast_mut::<Carrier>() {
            carrier.emptied = Some(Emptied { error, depth });
        }
        theirs
    }
}
