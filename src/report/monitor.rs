//! What `errframe-sentry` reads. The public iterators cannot say which item of the chain is the typed
//! origin, or which frames belong to a message that has none of its own.

use alloc::vec::Vec;
use core::fmt::Display;
use core::mem;

use super::outline::is_part_of;
use crate::error::{Error, ErrorFrame};

/// One message of an error, as the report heads its frames with it.
pub struct Heading<'a> {
    pub message: &'a dyn Display,
    /// The type of the value, if this is the origin's.
    pub type_name: Option<&'static str>,
    /// Outermost first.
    pub frames: Vec<ErrorFrame<'a>>,
    /// The message came from the store of a cache.
    pub is_cached: bool,
}

impl Error {
    /// Returns the messages up to the origin, outermost first. This is not public API.
    #[doc(hidden)]
    #[must_use]
    pub fn __headings(&self) -> Vec<Heading<'_>> {
        let (mut headings, mut frames) = (Vec::new(), Vec::new());
        let (mut outer, mut is_cached) = (None, false);
        for node in self.nodes() {
            for frame in node.frames() {
                if !outer.replace(frame).is_some_and(|outer| is_part_of(outer, frame)) {
                    frames.push(frame);
                }
            }
            is_cached |= node.is_cache_mark();
            // The frames and the type go to the node's own message, and its sources have neither.
            let mut type_name = node.tail().map_or_else(|| self.type_name(), |_| None);
            for message in node.messages().texts {
                let (type_name, frames) = (type_name.take(), mem::take(&mut frames));
                headings.push(Heading { message, type_name, frames, is_cached });
                outer = None;
            }
        }
        headings
    }
}
