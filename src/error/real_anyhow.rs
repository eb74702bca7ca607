//! Conversions to and from the real `anyhow::Error`.
//!
//! That holds one value for each message, and downcasts only to those. So our typed values must move
//! into it, and our frames can go along only in the place of a string. An error that has no typed value,
//! or has more than anyhow could hold, goes as a single value.
//!
//! Only one value could be moved out of anyhow's error again. So on the way back the origin holds all of
//! it, for downcasts, and each context's node gets a copy of its text.

use alloc::string::String;
use alloc::vec::Vec;
use core::convert::identity;
use core::error::Error as StdError;
use core::fmt::{self, Debug, Display};
use core::ptr;

use super::Error;
use super::node::{Draft, Node, Step, Trace};
use crate::kind::ErrorKind;
use crate::lenient;
use crate::payload::{AsContext, AsPointee, Payload};
use crate::raw::Value;

/// anyhow drops its messages by recursion, so an error with more goes as a single value.
const MAX_MESSAGES: usize = 256;

/// Stands in anyhow's error for one string message, and keeps the frames until it comes back.
struct Carrier {
    message: Value,
    emptied: Option<Emptied>,
}

/// A list whose values have all moved out.
struct Emptied {
    error: Error,
    /// For each node that held a message, outermost first, how many lie above it.
    depths: Vec<usize>,
    /// Stores anyhow's error as the innermost of those values.
    way_back: fn(anyhow::Error) -> Value,
}

/// The text of a context whose value is inside the `anyhow::Error` at the origin.
struct CopiedText(String);

impl Display for CopiedText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(&self.0, f)
    }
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
    /// `Error`, a kind that you set comes back, and [so do most frames](crate::manual::from_anyhow#moving-a-single-crate).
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
        let emptied = error.downcast_mut::<Carrier>().and_then(|it| it.emptied.take());
        let mut value = Value::new::<anyhow::Error, AsPointee>(error);
        if let Some(emptied) = emptied {
            let origin = value.downcast().map_or_else(identity, emptied.way_back);
            if let Some(texts) = contexts_in(&origin) {
                return emptied.refill(origin, texts, step);
            }
            value = origin.downcast().map_or_else(identity, Value::new::<anyhow::Error, AsPointee>);
        }
        let mut draft = Draft::at(step);
        draft.label().value = Some(value);
        Self::finish_foreign(draft)
    }

    /// Returns the depths of the nodes whose values are to move into anyhow's error, if any are.
    fn depths_to_move(&self) -> Option<Vec<usize>> {
        let (mut list, mut depths, mut is_typed) = (&self.trace, Vec::new(), false);
        for depth in 0.. {
            let node = list.head();
            depths.extend(node.held().map(|_| depth));
            let inside =
                node.value::<anyhow::Error>().map_or(0, |it| it.chain().take(MAX_MESSAGES).count());
            if list.is_shared() || !anyhow_could_hold(node) || depths.len() + inside > MAX_MESSAGES
            {
                return None;
            }
            is_typed |= node.held().is_some_and(|value| text_of(value).is_none());
            // The tail of a foreign error is inside it, and goes along.
            let Some(tail) = node.tail().filter(|_| node.foreign_error().is_none()) else { break };
            list = tail;
        }
        is_typed.then_some(depths)
    }

    /// Calls `change` with the node at each of `depths`, which are in order and have no other owner.
    fn change_nodes(&mut self, depths: &[usize], mut change: impl FnMut(&mut Node)) {
        let (mut list, mut depths) = (Some(&mut self.trace), depths.iter().peekable());
        for depth in 0.. {
            let Some(node) = list.and_then(Trace::head_mut) else { return };
            if depths.next_if_eq(&&depth).is_some() {
                change(node);
            }
            list = node.tail_mut().filter(|_| depths.peek().is_some());
        }
    }
}

impl Emptied {
    /// Puts `origin` in the list, and beside it the `texts` of its contexts, of which the last are the list's.
    fn refill(mut self, origin: Value, mut texts: Vec<CopiedText>, step: Step) -> Error {
        let mut origin = Some(origin);
        let mut own =
            texts.split_off((texts.len() + 1).saturating_sub(self.depths.len())).into_iter();
        self.error.change_nodes(&self.depths, |node| {
            node.label.value = own.next().map(Value::new::<_, AsContext>).or_else(|| origin.take());
        });
        // What is left was added while the error was away.
        let mut added = texts.into_iter();
        let Some(outermost) = added.next() else { return self.error.with_frame(step) };
        let error =
            added.rfold(self.error, |error, text| error.with_context_at(text, Step::NoFrame));
        error.with_context_at(outermost, step)
    }
}

/// Returns the messages above the standard error that `origin` shows of anyhow's, outermost first.
fn contexts_in(origin: &Value) -> Option<Vec<CopiedText>> {
    let Payload::Error(shown) = origin.payload()? else { return None };
    let links = origin.downcast_ref::<anyhow::Error>()?.chain().take(2 * MAX_MESSAGES);
    // A context of the origin's type is found in its place, but is no link of its own size at that address.
    let is_shown = |link: &&dyn StdError| {
        ptr::addr_eq(*link, shown) && size_of_val(*link) == size_of_val(shown)
    };
    let count = links.clone().position(|link| is_shown(&link))?;
    Some(
        links.take(count).map(|link| CopiedText(lenient::format(format_args!("{link}")))).collect(),
    )
}

/// Tells whether `node` has only frames and a message of its own. The kinds that come unasked, from
/// `ensure!` and from a context on a `None`, do not count.
fn anyhow_could_hold(node: &Node) -> bool {
    let was_none = node.tail().is_none() && matches!(node.payload(), Some(Payload::Context(_)));
    let is_unasked =
        |kind| kind == ErrorKind::CheckFailed || was_none && kind == ErrorKind::NotFound;
    node.kind().is_none_or(is_unasked)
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
        let Some(depths) = error.depths_to_move() else { return Self::new(error.trace) };
        let mut values = Vec::new();
        error.change_nodes(&depths, |node| {
            if node.foreign_error().is_some() && node.has_wrapped() {
                node.let_go_of_tail();
            }
            values.extend(node.label.value.take().filter(|value| !value.is::<CopiedText>()));
        });
        let way_back = values.last().map(Value::way_back);
        let outermost_string = values.iter().position(|value| text_of(value).is_some());
        let mut theirs: Option<Self> = None;
        for (position, message) in values.into_iter().enumerate().rev() {
            // An origin that is a string cannot be shown alone, so its frames could not come back.
            theirs = match theirs {
                Some(beneath) if Some(position) == outermost_string => {
                    Some(beneath.context(Carrier { message, emptied: None }))
                }
                beneath => message.into_anyhow(beneath),
            };
        }
        let Some((mut theirs, way_back)) = theirs.zip(way_back) else {
            return Self::new(error.trace);
        };
        // With no string of its own, the error may still have the carrier of an earlier trip.
        if let Some(carrier) = theirs.downcast_mut::<Carrier>() {
            carrier.emptied = Some(Emptied { error, depths, way_back });
        }
        theirs
    }
}
