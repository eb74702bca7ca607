//! What `cargo errframe run` links into a program to follow its failures, and the reader of what that
//! program records.
//!
//! It is no public API. The tool writes out [`RUNTIME`] and [`SPLICE`], and compiles them with the user's
//! compiler.
#![deny(unsafe_code)]

extern crate proc_macro;

pub mod linked;
pub mod read;
// A crate of its own when it is used. Here it is a module only so that it is checked.
#[allow(dead_code)]
#[path = "splice/template.rs"]
mod splice_template;

pub use linked::journal::FOLDER_VARIABLE;

/// A crate that plain `rustc` can compile.
#[derive(Clone, Copy, Debug)]
pub struct Source {
    /// The name by which rewritten code refers to it.
    pub crate_name: &'static str,
    /// Its Rust edition.
    pub edition: &'static str,
    /// The name and the text of each file, the crate's root first.
    pub files: &'static [(&'static str, &'static str)],
}

macro_rules! files {
    ($folder:literal: $($name:literal),*) => {
        &[$(($name, include_str!(concat!($folder, "/", $name)))),*]
    };
}

/// The library that rewritten code calls: the module [`linked`], as a crate.
pub const RUNTIME: Source = Source {
    crate_name: "__errframe_runtime",
    edition: "2021",
    files: files!("linked": "mod.rs", "call.rs", "claim.rs", "derived.rs", "each.rs", "endings.rs", "failing.rs", "function.rs", "guards.rs",
        "journal/mod.rs", "journal/entries.rs", "journal/steps.rs", "journal/texts.rs",
        "mixers.rs", "name_set.rs", "raw.rs", "returned.rs", "site.rs", "source.rs", "type_names.rs", "upstream.rs"),
};

/// The procedural macro that puts the tool's edits into an item, and leaves each of the user's tokens its
/// line and column. In its edition a block does not drop the temporaries of its tail, so the blocks that
/// it adds change no order of drops.
pub const SPLICE: Source = Source {
    crate_name: "__errframe_splice",
    edition: "2021",
    files: files!("splice": "lib.rs", "template.rs"),
};
