//! An error for its readers: a person, a log, or a counter.
//!
//! A report is made in three steps: `outline` turns the nodes into a flat list of lines, `fold` finds
//! the lines that repeat, and `render` writes the rest.

mod brief;
mod code_match;
mod condition;
mod dump;
mod escape;
#[cfg(feature = "std")]
mod exit;
mod fingerprint;
mod fold;
#[cfg(feature = "std")]
mod monitor;
mod options;
mod outline;
mod record;
mod render;
#[expect(clippy::module_inception, reason = "the file is named for its type")]
mod report;
#[cfg(feature = "std")]
mod snippet;
#[cfg(feature = "std")]
mod source_file;
#[cfg(feature = "std")]
mod stderr;
mod style;

use core::fmt::{self, Debug, Display};

#[cfg(feature = "std")]
pub use self::exit::exit_code;
pub use self::record::LogRecord;
pub use self::report::Report;
use crate::error::{Error, Trace, probe};

impl Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(answer) = probe::answer_display(self) {
            return f.write_str(answer);
        }
        // Whoever holds a `dyn Error` walks its sources, and would print them twice.
        brief::write_outermost(self, f)
    }
}

impl Debug for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if f.alternate() { dump::write(self, f) } else { Display::fmt(&Report::new(self), f) }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if f.alternate() {
            brief::write_all(self.trace(), f)
        } else {
            Display::fmt(self.trace(), f)
        }
    }
}

impl Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Debug::fmt(self.trace(), f)
    }
}
