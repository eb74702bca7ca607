//! `{:#?}`, and the `Debug` of a frame.

use core::fmt::{self, Debug, DebugList};

use super::brief;
use crate::error::{Error, ErrorFrame, Trace};

/// Shows a branch by its message alone: nested dumps would recurse, and repeat what is shared.
pub(super) fn write(trace: &Trace, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let error = Error::from_trace(trace.clone());
    let chain = |list: &mut DebugList<'_, '_>| {
        for node in error.nodes() {
            for text in &node.messages().texts {
                list.entry(&brief::text_of(text));
            }
        }
    };
    let mut dump = f.debug_struct("Error");
    dump.field("kind", &error.kind())
        .field("chain", &List(&chain))
        .field("frames", &error.frames());
    if error.fields().next().is_some() {
        dump.field("fields", &Fields(&error));
    }
    if error.help().next().is_some() {
        dump.field("help", &List(&|list| _ = list.entries(error.help())));
    }
    if let Some(origin) = trace.head().last().foreign_error() {
        dump.field("origin", &format_args!("{}", brief::text_of(&format_args!("{origin:#?}"))));
    }
    if !error.branches().is_empty() {
        let branches = |list: &mut DebugList<'_, '_>| {
            // The list remembers a failure of the output, and `finish` returns it.
            _ = brief::for_each_branch(error.branches(), &mut |message| {
                list.entry(&message);
                Ok(())
            });
        };
        dump.field("branches", &List(&branches));
    }
    dump.finish()
}

/// A list whose entries a function adds.
struct List<'a>(&'a dyn Fn(&mut DebugList<'_, '_>));

impl Debug for List<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut list = f.debug_list();
        self.0(&mut list);
        list.finish()
    }
}

struct Fields<'a>(&'a Error);

impl Debug for Fields<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.0.fields()).finish()
    }
}

impl Debug for ErrorFrame<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut dump = f.debug_struct("ErrorFrame");
        dump.field("file", &self.file()).field("line", &self.line());
        dump.field("column", &self.column());
        if let Some(function) = self.function() {
            dump.field("function", &function);
        }
        if let Some(code) = self.code() {
            dump.field("code", &code);
        }
        if let Some(message) = self.message() {
            dump.field("message", &brief::text_of(message));
        }
        dump.finish()
    }
}
