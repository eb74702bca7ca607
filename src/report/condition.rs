//! Takes the source text out of the message that `ensure!` makes when it is given none.

use alloc::string::String;

const WORDS: &str = "Condition failed";
const OPENING: &str = "Condition failed: `";

/// Turns each ``Condition failed: `a < b` (2 vs 1)`` in `text[from..]` into `Condition failed (2 vs 1)`,
/// which is the message of a build with `--cfg errframe_no_source`.
///
/// It goes by the text, so that it works on a decoded message, and on one that quotes another, as
/// `#[error("job failed: {0}")]` does.
pub(super) fn remove(text: &mut String, from: usize) {
    // Looking for one byte is the quickest way to rule most messages out.
    if !text[from..].contains('`') {
        return;
    }
    let message = text.split_off(from);
    let mut pieces = message.split(OPENING);
    text.extend(pieces.next());
    text.extend(pieces.flat_map(|piece| [WORDS, after_condition(piece)]));
}

/// Returns what follows the condition that `piece` starts with. The condition can hold backticks of
/// its own, so the search for its end runs backwards, and errs towards removing too much.
fn after_condition(piece: &str) -> &str {
    let before_values = piece.rfind("` (").filter(|_| !piece.ends_with('`'));
    before_values.or_else(|| piece.rfind('`')).map_or("", |end| &piece[end + 1..])
}
