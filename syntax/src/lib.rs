//! What errframe's macros and its tool both read from Rust source.
