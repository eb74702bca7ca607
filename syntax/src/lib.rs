//! What errframe's macros and its tool read from Rust source.
//!
//! It is no public API: depend on `errframe` instead.

mod break_targets;
pub mod exits;
pub mod fallible;
pub mod futures;
pub mod macro_arguments;
pub mod position;
pub mod source_text;
mod spliced;
pub mod tokens;
pub mod types;
