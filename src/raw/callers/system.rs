//! For the systems on which no frame can be read.

use super::CallFrame;

/// Calls `goes_on` with each frame from the caller's outwards, until it returns `false` or a frame cannot be read.
/// A panic in `goes_on` aborts.
pub(crate) fn walk_callers(_goes_on: &mut dyn FnMut(CallFrame) -> bool) {}
