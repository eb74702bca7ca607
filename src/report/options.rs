//! What a report shows, and in which order.

/// Each field is set by the method of `Report` with the same name.
#[derive(Clone, Copy)]
pub(super) struct Options {
    pub(super) origin_first: bool,
    pub(super) frames: bool,
    pub(super) positions: bool,
    pub(super) code: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { origin_first: false, frames: true, positions: true, code: true }
    }
}
