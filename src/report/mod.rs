//! An error as text.

use core::fmt::{self, Debug, Display};

use crate::error::layer::Trace;
use crate::error::{Chain, Error, ErrorFrame};

impl Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = if f.alternate() { usize::MAX } else { 1 };
        for (index, link) in Chain::new(self).take(shown).enumerate() {
            write!(f, "{}{link}", if index == 0 { "" } else { ": " })?;
        }
        Ok(())
    }
}

impl Debug for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:#}")?;
        let mut frames = self.head().nodes().flat_map(|node| node.frames());
        frames.try_for_each(|frame| write!(f, "\n    at {frame:?}"))
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(&self.trace, f)
    }
}

impl Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Debug::fmt(&self.trace, f)
    }
}

impl Debug for ErrorFrame<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file(), self.line(), self.column())
    }
}
