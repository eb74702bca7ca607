//! [`Report`] and its options.

use alloc::vec::Vec;
use core::fmt::{self, Debug, Display};

use super::outline::Outline;
use super::render::Renderer;
use super::style::Palette;
#[cfg(feature = "std")]
use super::{snippet::Snippets, stderr};
use crate::error::Error;
use crate::error::Trace;

/// An error's messages and frames, laid out for people. See [`Error::report`].
///
/// ```
/// # use errframe::{Maybe, try_};
/// let port: Maybe<u16> = try_!("http".parse(), "reading the port");
/// let error = port.unwrap_err();
///
/// let report = error.report().to_string();
/// assert!(report.starts_with("reading the port\n    at "));
/// assert!(report.contains("\nCaused by: invalid digit found in string"));
/// ```
///
/// Each message heads the frames that carried it. Repeated runs fold into a count, and a tail that
/// several branches share is shown once. Control characters in messages are escaped. The layout is
/// for people, and may improve; programs should use [`Error::frames`] and [`Error::chain`].
///
/// Printing does not recurse, and visits each node once.
#[derive(Clone, Copy)]
#[must_use = "a report does nothing until it is printed"]
pub struct Report<'a> {
    trace: &'a Trace,
    origin_first: bool,
    /// Unset, it is off for `Display` and on for `eprint`.
    color: Option<bool>,
    #[cfg(feature = "std")]
    snippets: bool,
}

impl Error {
    /// Returns the report that `{:?}` prints, so that its options can be set.
    ///
    /// ```
    /// # use errframe::Error;
    /// let error = Error::msg("disk full").context("saving the draft");
    /// assert_eq!(error.report().to_string(), format!("{error:?}"));
    /// ```
    pub fn report(&self) -> Report<'_> {
        Report::new(self.trace())
    }
}

impl<'a> Report<'a> {
    pub(super) fn new(trace: &'a Trace) -> Self {
        Self {
            trace,
            origin_first: false,
            color: None,
            #[cfg(feature = "std")]
            snippets: false,
        }
    }

    /// Reads from the origin out to the last caller, instead of the other way.
    ///
    /// ```
    /// # use errframe::Error;
    /// let error = Error::msg("disk full").context("saving the draft");
    /// let report = error.report().origin_first(true).to_string();
    /// assert!(report.starts_with("disk full\n"));
    /// assert!(report.contains("\nWhich caused: saving the draft\n"));
    /// ```
    pub fn origin_first(self, origin_first: bool) -> Self {
        Self { origin_first, ..self }
    }

    /// Styles the text with ANSI escape sequences, wherever it is displayed.
    ///
    /// ```
    /// # use errframe::Error;
    /// let error = Error::msg("disk full");
    /// assert!(error.report().color(true).to_string().contains('\x1b'));
    /// ```
    ///
    /// `eprint` decides for itself, unless this is set to `false`.
    pub fn color(self, color: bool) -> Self {
        Self { color: Some(color), ..self }
    }

    /// Shows the source around each frame, with the expression underlined.
    ///
    /// ```
    /// # use errframe::Error;
    /// let error = Error::msg("disk full");
    /// println!("{}", error.report().snippets(true));
    /// ```
    ///
    /// Files are looked for in the Cargo workspace around the current directory, and each is read
    /// once. A frame gets no snippet if its file is missing, no longer matches or belongs to another
    /// project, or if the frame was decoded.
    #[cfg(feature = "std")]
    pub fn snippets(self, snippets: bool) -> Self {
        Self { snippets, ..self }
    }

    /// Writes the report and a newline to standard error, in one piece, and ignores a failure.
    ///
    /// ```
    /// # use errframe::Error;
    /// Error::msg("disk full").report().snippets(true).eprint();
    /// ```
    ///
    /// It uses colour on a terminal that shows it, a classic Windows console included. `NO_COLOR`
    /// and `CLICOLOR=0` turn colour off, and `CLICOLOR_FORCE` turns it on for a pipe or a file too.
    /// [`color(false)`](Self::color) overrides them all.
    #[cfg(feature = "std")]
    pub fn eprint(&self) {
        let color = self.color != Some(false) && stderr::wants_color();
        stderr::write(&alloc::format!("{}\n", self.color(color)));
    }
}

impl Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outline = &Outline::new(self.trace, self.origin_first);
        let palette = Palette { color: self.color == Some(true) };
        let renderer = Renderer {
            f,
            outline,
            palette,
            origin_first: self.origin_first,
            #[cfg(feature = "std")]
            snippets: self.snippets.then(|| Snippets::new(outline.frames(), palette)),
            targets: Vec::new(),
        };
        renderer.write()
    }
}

/// The same as `Display`.
impl Debug for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}
