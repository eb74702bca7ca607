//! What a node says, as text. Reports and the wire format both start from this.

use core::fmt::Display;

use smallvec::SmallVec;

use super::decoded::Decoded;
use super::node::Node;
use super::sources::{End, Sources};

/// What one node says, outermost first. A message that the tail repeats is left to the tail.
#[derive(Default)]
pub(crate) struct Messages<'a> {
    pub(crate) texts: SmallVec<[&'a dyn Display; 2]>,
    /// The last message has sources that were not followed.
    pub(crate) cut: bool,
}

impl Node {
    pub(crate) fn messages(&self) -> Messages<'_> {
        let mut messages = Messages::default();
        if let Some(Sources { links, end }) = Sources::of(self) {
            let own = links.len().saturating_sub(matches!(end, End::Transparent(_)).into());
            links[..own].iter().for_each(|link| messages.texts.push(*link));
            messages.cut = matches!(end, End::Cut);
        } else if let Some(payload) = self.payload() {
            messages.texts.push(payload.text());
            messages.cut = self.decoded().is_some_and(Decoded::is_cut);
        }
        messages
    }

    /// Returns the native stack that was captured here, or that came with a decoded message.
    pub(crate) fn native_stack(&self) -> Option<&dyn Display> {
        #[cfg(feature = "backtrace")]
        if let Some(backtrace) = self.backtrace() {
            return Some(backtrace);
        }
        self.decoded()?.native_stack()
    }
}
