//! Takes the source text out of the message that `ensure!` makes when it is given none.

use alloc::string::String;

use super::code_match::match_len;
use crate::error::Node;

const WORDS: &str = "Condition failed";

/// Turns ``Condition failed: `a < b` (2 vs 1)`` into `Condition failed (2 vs 1)`, which is the message
/// of a build with `--cfg errframe_no_source`. The message is that of `node`, and is `text[from..]`.
///
/// `ensure!` made the message if it quotes the code of its own frame. That holds after decoding too.
/// Any other message is the user's, and stays whole.
pub(super) fn remove(node: &Node, text: &mut String, from: usize) {
    let operands_len = || {
        let quoted = text[from..].strip_prefix(WORDS)?.strip_prefix(": `")?;
        let code = node.frames().next_back()?.code()?;
        let operands = quoted[match_len(quoted, code)?..].strip_prefix('`')?;
        (operands.is_empty() || operands.starts_with(" (")).then_some(operands.len())
    };
    if let Some(len) = operands_len() {
        text.drain(from + WORDS.len()..text.len() - len);
    }
}
