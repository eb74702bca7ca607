//! Finds the source text in the message that `ensure!` makes when it is given none.

use core::ops::Range;

const START: &str = "Condition failed";

/// Returns the bytes of ``: `a < b` `` in ``Condition failed: `a < b` (2 vs 1)``. Without them, the
/// message is that of a build with `--cfg errframe_no_source`.
///
/// It goes by the text, so that it works on a decoded message too. The condition can hold backticks
/// of its own, so the search for its end runs backwards.
pub(super) fn find(message: &str) -> Option<Range<usize>> {
    let rest = message.strip_prefix(START).filter(|rest| rest.starts_with(": `"))?;
    let len = if rest.ends_with('`') { rest.len() } else { rest.rfind("` (")? + 1 };
    Some(START.len()..START.len() + len)
}
