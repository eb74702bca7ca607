//! Keeps an event under the megabyte past which Sentry drops it.

use std::fmt::{Display, Write};

pub const MAX_EXCEPTIONS: usize = 64;
pub const MAX_FRAMES: usize = 1000;

/// The most bytes of a message, a field's value or a help.
pub const MAX_TEXT: usize = 2048;

/// The most bytes of a name, a path or a frame's code.
pub const MAX_NAME: usize = 256;

/// The most fields and help lines of an event, its branches included.
const MAX_DETAILS: usize = 64;

/// Cuts the parts of one event, and remembers whether it had to.
pub struct Limits {
    pub has_cut: bool,
    details_left: usize,
}

impl Limits {
    pub fn new() -> Self {
        Self { has_cut: false, details_left: MAX_DETAILS }
    }

    /// Returns whether there is room for one more field or help, and takes it.
    pub fn take_detail(&mut self) -> bool {
        let has_room = self.details_left > 0;
        self.details_left -= usize::from(has_room);
        self.has_cut |= !has_room;
        has_room
    }

    pub fn text(&mut self, value: impl Display, max: usize) -> String {
        const ELLIPSIS: char = '…';
        let mut text = String::new();
        // A `Display` that fails gives what it wrote. `to_string` would panic.
        let _ = write!(text, "{value}");
        if text.len() > max {
            let end = (0..=max - ELLIPSIS.len_utf8()).rfind(|end| text.is_char_boundary(*end));
            text.truncate(end.unwrap_or(0));
            text.push(ELLIPSIS);
            self.has_cut = true;
        }
        text
    }

    /// Leaves the two ends of a list that is too long, and returns the indexes that it removed.
    pub fn list<T>(&mut self, list: &mut Vec<T>, max: usize) -> Option<(usize, usize)> {
        let (start, end) = (max / 2, list.len().checked_sub(max.div_ceil(2))?);
        (start < end).then(|| {
            list.drain(start..end);
            self.has_cut = true;
            (start, end)
        })
    }
}
