//! How large an encoded error may be. The encoder keeps to the same limits as the decoder.

use core::fmt::{self, Display};

/// The most nodes, the most frames and the most branches. A million nested joins have two million
/// of each.
const MAX_COUNT: usize = 4_000_000;

/// The most bytes of text, all strings together.
pub(super) const MAX_TEXT: usize = 512 << 20;

/// How much an error, or a part of one, holds.
#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    pub(super) nodes: usize,
    pub(super) frames: usize,
    pub(super) branches: usize,
    pub(super) text: usize,
}

impl Size {
    pub(super) const NONE: Self = Self { nodes: 0, frames: 0, branches: 0, text: 0 };

    pub(super) fn of_text<'a>(texts: impl IntoIterator<Item = Option<&'a str>>) -> Self {
        let text = texts.into_iter().flatten().map(str::len).fold(0, usize::saturating_add);
        Self { text, ..Self::NONE }
    }

    /// Adds `more`, and fails if the total is past a limit.
    pub(super) fn add(&mut self, more: Self) -> Result<(), TooLarge> {
        let add = |total: &mut usize, more, limit, unit| {
            *total = total.saturating_add(more);
            if *total > limit { Err(TooLarge { limit, unit }) } else { Ok(()) }
        };
        add(&mut self.nodes, more.nodes, MAX_COUNT, "nodes")?;
        add(&mut self.frames, more.frames, MAX_COUNT, "frames")?;
        add(&mut self.branches, more.branches, MAX_COUNT, "branches")?;
        add(&mut self.text, more.text, MAX_TEXT, "bytes of text")
    }

    pub(super) fn check(self) -> Result<(), TooLarge> {
        Self::default().add(self)
    }
}

pub(super) struct TooLarge {
    limit: usize,
    unit: &'static str,
}

impl Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the error is past the format's limit of {} {}", self.limit, self.unit)
    }
}
