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
    /// The word that leads into a help.
    Help,
    /// The terminal's own style.
    Plain,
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
        let parameters = match style {
            Style::Message => Some("1"),
            Style::Accent => Some("1;31"),
            Style::Note => Some("35"),
            Style::Function => Some("94"),
            Style::Help => Some("1;36"),
            Style::Plain => None,
            Style::Faint => Some("2"),
        };
        Painted { parameters: parameters.filter(|_| self.color), text }
    }
}

struct Painted<T> {
    /// The numbers in the ANSI sequence that sets the style.
    parameters: Option<&'static str>,
    text: T,
}

impl<T: Display> Display for Painted<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.parameters {
            Some(parameters) => write!(f, "\x1b[{parameters}m{}\x1b[0m", self.text),
            // Calling `fmt` would pad each part to a width that was meant for the whole report.
            None => write!(f, "{}", self.text),
        }
    }
}
