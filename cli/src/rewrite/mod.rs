//! Rewrites one source file so that its functions tell the runtime about their failures.
//!
//! No token of a body moves. Each item that changes gets one attribute, whose arguments are its edits, and
//! the runtime's procedural macro splices those in. So lines, columns and panic locations stay the user's.
//!
//! | module | job |
//! |---|---|
//! | `parse`, `known`, `names` | reading: items, what the file declares, and what usual names mean |
//! | `items`, `macro_rules`, `returns` | which functions there are, and which can fail |
//! | `body`, `walk`, `leaves`, `closures` | one function, closure or `async` block, and its ways out |
//! | `source`, `results`, `callees`, `bindings`, `subjects`, `errors`, `macro_calls` | where the path of each value is |
//! | `edits`, `template`, `placement` | the edits, their form in the attribute, and its place in the file |

mod bindings;
mod body;
mod callees;
mod closures;
mod edits;
mod errors;
mod items;
mod known;
mod leaves;
mod macro_calls;
mod macro_rules;
mod names;
mod parse;
mod placement;
mod results;
mod returns;
mod source;
mod subjects;
mod template;
mod walk;

/// What the rewriter needs to know beside a file's text.
pub struct Facts<'a> {
    /// The year of the crate's edition.
    pub edition: u16,
    /// The file's name in a frame.
    pub shown_path: &'a str,
    pub in_workspace: bool,
}

/// Returns the text to compile in place of `text`, or `None` if that has nothing to trace.
pub fn rewrite(text: &str, facts: &Facts<'_>) -> Option<String> {
    let (preamble, code) = parse::split_preamble(text);
    let rewritten = parse::tokens(code, facts.edition).and_then(|tokens| {
        let mut items = parse::items(tokens.clone());
        let known = known::Known::in_file(&mut items, facts);
        let units = items::units(&mut items, &known);
        placement::apply(code, tokens, units, facts.edition)
    });
    // Spans keep the text of each file that the thread has read.
    proc_macro2::extra::invalidate_current_thread_spans();
    Some(format!("{preamble}{}", rewritten?))
}
