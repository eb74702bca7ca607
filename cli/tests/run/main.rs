//! `cargo errframe run` and `test`, on tiny packages, against what cargo itself does.

mod builds;
mod endings;
mod same_program;
#[cfg(unix)]
mod signals;
mod support;
