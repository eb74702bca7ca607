//! Rewrites one source file so that its functions tell the runtime about their failures.
//!
//! No token of a body moves. Each item that changes gets one attribute, whose arguments are its edits, and
//! the runtime's procedural macro splices those in. So lines, columns and panic locations stay the user's.
//!
//! | module | job |
//! |---|---|
//! | `parse`, `patterns`, `known`, `names` | reading: items, what the file declares, and what usual names mean |
//! | `items`, `attributes`, `macro_rules`, `returns` | which functions there are, and which can fail |
//! | `body`, `walk`, `leaves`, `sites`, `closures`, `adaptors` | one function, closure or `async` block, and its ways out |
//! | `source`, `results`, `callees`, `iterators`, `bindings`, `subjects`, `errors`, `helpers`, `mentions`, `macro_calls` | where the path of each value is |
//! | `unread`, `calls` | which of the functions that stay untraced could be taken for traced ones |
//! | `edits`, `template`, `placement` | the edits, their form in the attribute, and its place in the file |

mod adaptors;
mod attributes;
mod bindings;
mod body;
mod callees;
mod calls;
mod closures;
mod edits;
mod errors;
mod helpers;
mod items;
mod iterators;
mod known;
mod leaves;
mod macro_calls;
mod macro_rules;
mod mentions;
mod names;
mod parse;
mod patterns;
mod placement;
mod results;
mod returns;
mod sites;
mod source;
mod subjects;
mod template;
mod unread;
mod walk;

use std::collections::HashSet;

use proc_macro2::TokenStream;

pub use self::callees::usual_name;
pub use self::calls::GIVEN_NAME;
pub use self::unread::{Unread, suspects};

/// What the rewriter needs to know beside a file's text.
#[derive(Clone, Copy, Default)]
pub struct Facts<'a> {
    /// The year of the crate's edition.
    pub edition: u16,
    /// The file's name in a frame.
    pub shown_path: &'a str,
    pub in_workspace: bool,
    /// The number by which the tool knows the program that the crate is linked as, or 0 for a library.
    pub program: u32,
    /// The compiler leaves out what is under `#[cfg(test)]`.
    pub skips_tests: bool,
}

/// What has become of a file.
#[derive(Default)]
pub struct Rewritten {
    /// The text to compile in its place, unless it has nothing to trace.
    pub text: Option<String>,
    pub unread: Unread,
}

pub fn rewrite(text: &str, facts: &Facts<'_>) -> Rewritten {
    let (preamble, code) = parse::split_preamble(text);
    with_tokens(code, facts.edition, |tokens| {
        let used = if facts.skips_tests { parse::without_tests(&tokens) } else { tokens.clone() };
        let mut items = parse::items(used.clone());
        let known = known::Known::in_file(&mut items, facts);
        let items::Found { units, read, macro_calls } = items::find(&mut items, &known);
        let mut unread = Unread::in_file(used, &read);
        unread.macro_calls = macro_calls;
        let code = placement::apply(code, tokens, units, facts.edition);
        Rewritten { text: code.map(|code| format!("{preamble}{code}")), unread }
    })
}

/// Is [`rewrite`] for a file that must stay as it is.
pub fn leave(text: &str, edition: u16) -> Rewritten {
    with_tokens(parse::split_preamble(text).1, edition, |tokens| Rewritten {
        text: None,
        unread: Unread::in_file(tokens, &HashSet::new()),
    })
}

fn with_tokens(code: &str, edition: u16, work: impl FnOnce(TokenStream) -> Rewritten) -> Rewritten {
    let rewritten = parse::tokens(code, edition).map(work);
    // Spans keep the text of each file that the thread has read.
    proc_macro2::extra::invalidate_current_thread_spans();
    rewritten.unwrap_or_default()
}
