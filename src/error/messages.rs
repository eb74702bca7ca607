//! What a node says, as text. Reports and the wire format both start from this.

use core::fmt::Display;

use smallvec::SmallVec;

use super::decoded::Decoded;
use super::node::Node;
use super::sources::{End, Link, Sources};

/// What one node says, outermost first. A message that the tail repeats is left to the tail.
pub(crate) struct Messages<'a> {
    pub(crate) texts: SmallVec<[Link<'a>; 4]>,
    /// The last message has sources that were not followed.
    pub(crate) cut: bool,
}

impl Node {
    pub(crate) fn messages(&self) -> Messages<'_> {
        let Some(Sources { mut links, end }) = Sources::of(self) else {
            let mut texts = SmallVec::new();
            self.link().into_iter().for_each(|link| texts.push(link));
            let cut = !texts.is_empty() && self.decoded().is_some_and(Decoded::is_cut);
            return Messages { texts, cut };
        };
        if matches!(end, End::Transparent(_)) {
            links.pop();
        }
        Messages { texts: links, cut: matches!(end, End::Cut) }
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
