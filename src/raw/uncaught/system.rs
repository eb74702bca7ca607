//! For the systems on which no frame is known to be uncaught.

use core::ops::Range;

/// Returns the addresses of the innermost frames that are sure to catch no panic from here. It need not look
/// past the frame that holds the address `last`.
pub(crate) fn uncaught_frames(_last: usize) -> Range<usize> {
    0..0
}
