//! What a report shows, and in which order.

use alloc::string::String;

use crate::error::Node;

/// Each flag is set by the method of `Report` with the same name.
#[derive(Clone, Copy)]
pub(super) struct Options {
    pub(super) origin_first: bool,
    pub(super) frames: bool,
    pub(super) positions: bool,
    /// `code(false)` sets this to `condition::remove`, which other programs then do not link.
    pub(super) without_code: Option<fn(&Node, &mut String, usize)>,
}

impl Default for Options {
    fn default() -> Self {
        Self { origin_first: false, frames: true, positions: true, without_code: None }
    }
}
