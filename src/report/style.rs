//! The colours of a report.

use core::fmt::{self, Display};

/// A part of a report. The styles are those that read on both light and dark backgrounds.
#[derive(Clone, Copy)]
pub(super) enum Style {
    Message,
    /// What leads into a message, and the underline in a snippet.
    Accent,
    /// A kind, a count of repeats, or a pointer to a shared tail.
    Note,
    Function,
    /// Margins, and other text that the eye may skip.
    Faint,
}

/// Whether to write styles.
#[derive(Clone, Copy)]
pub(super) struct Palette {
    pub(super) color: bool,
}

impl Palette {
    pub(super) fn paint(self, style: Style, text: impl Display) -> impl Display {
        let parameters = self.color.then_some(match style {
            Style::Message => "1",
            Style::Accent => "1;31",
            Style::Note => "35",
            Style::Function => "94",
            Style::Faint => "2",
        });
        Painted { parameters, text }
    }
}

struct Painted<T> {
    /// Those of the terminal's "select graphic rendition" sequence.
    parameters: Option<&'static str>,
    text: T,
}

impl<T: Display> Display for Painted<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.parameters {
            Some(parameters) => write!(f, "\x1b[{parameters}m{}\x1b[0m", self.text),
            // Not `fmt`, which would pad each part to a width that was meant for the whole.
            None => write!(f, "{}", self.text),
        }
    }
}
