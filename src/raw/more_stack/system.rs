//! For the systems on which a call stays on the stack that it has.

use core::ops::Range;

/// Returns the addresses of the stack that holds `here`, or else those of the thread's own, or none.
pub(super) fn bounds(_here: usize) -> Range<usize> {
    0..0
}

/// Returns how many bytes the process may map.
pub(super) fn address_space() -> usize {
    usize::MAX
}

/// Calls `f` on a new stack of so many bytes, if one can be had. A panic in `f` aborts.
pub(super) fn try_on_new_stack(_bytes: usize, _f: &mut dyn FnMut()) {}
