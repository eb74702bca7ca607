//! The colours of a report.

use core::fmt::{self, Display, Write};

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

/// Writes one part of a report: `plain` or `colored`.
pub(super) type Painter = fn(&mut dyn Write, Style, &dyn Display) -> fmt::Result;

pub(super) fn plain(output: &mut dyn Write, _: Style, text: &dyn Display) -> fmt::Result {
    write!(output, "{text}")
}

pub(super) fn colored(output: &mut dyn Write, style: Style, text: &dyn Display) -> fmt::Result {
    let ansi_parameters = match style {
        Style::Message => "1",
        Style::Accent => "1;31",
        Style::Note => "35",
        Style::Function => "94",
        Style::Help => "1;36",
        Style::Plain => return plain(output, style, text),
        Style::Faint => "2",
    };
    write!(output, "\x1b[{ansi_parameters}m{text}\x1b[0m")
}
