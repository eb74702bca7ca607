//! [`Report`] and its options.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt::{self, Debug, Display};

use super::condition;
use super::options::Options;
use super::outline::Outline;
use super::render::{Renderer, Snippets};
use super::style::{self, Painter};
#[cfg(feature = "std")]
use super::{snippet, stderr};
use crate::error::{Error, Trace};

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
/// Each message heads its fields, its help and the frames that carried it. Lines that repeat fold
/// into a count, and a tail that several branches share is shown once. Control characters in users'
/// text are escaped. The layout is for people, and may improve; programs should use
/// [`Error::frames`], [`Error::chain`] or [`Error::record`].
///
/// Printing does not recurse, and visits each node once.
#[derive(Clone, Copy)]
#[must_use = "a report does nothing until it is printed"]
pub struct Report<'a> {
    trace: &'a Trace,
    options: Options,
    /// `color(false)` was called, so `eprint` does not choose.
    #[cfg_attr(not(feature = "std"), expect(dead_code))]
    refuses_color: bool,
    // These are functions and not flags, so that a program links only the code that it asks for.
    painter: Painter,
    read_snippets: Option<ReadSnippets>,
}

type ReadSnippets = for<'a> fn(&Outline<'a>, Options, Painter) -> Box<dyn Snippets + 'a>;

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
            options: Options::default(),
            refuses_color: false,
            painter: style::plain,
            read_snippets: None,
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
        Self { options: Options { origin_first, ..self.options }, ..self }
    }

    /// With `false`, shows only what the program's user can act on: every message, cause and help,
    /// in the branches of a join too.
    ///
    /// ```
    /// # use errframe::{ErrorKind, format_err};
    /// let error = format_err!(kind: ErrorKind::NotFound, "no such file").context("reading a.txt");
    /// let report = error.report().frames(false).to_string();
    /// assert_eq!(report, "reading a.txt\nCaused by: no such file");
    /// ```
    ///
    /// There are then no frames, kinds, fields or native backtrace, and a message of several lines has
    /// no margin. Control characters are still escaped.
    pub fn frames(self, frames: bool) -> Self {
        Self { options: Options { frames, ..self.options }, ..self }
    }

    /// With `false`, leaves out lines and columns, so that a snapshot test survives an edit.
    ///
    /// ```
    /// # use errframe::Error;
    /// let report = Error::msg("disk full").report().positions(false).to_string();
    /// assert_eq!(report, format!("disk full\n    at {}", file!()));
    /// ```
    ///
    /// Snippets then have no line numbers. A native backtrace is left out too, so the text does not
    /// depend on `RUST_BACKTRACE`.
    pub fn positions(self, positions: bool) -> Self {
        Self { options: Options { positions, ..self.options }, ..self }
    }

    /// With `false`, leaves out source text: each frame's expression, snippets, and the condition in
    /// the message that an [`ensure!`](crate::ensure) made.
    ///
    /// ```
    /// # use errframe::{Maybe, try_};
    /// let port: Maybe<u16> = try_!("http".parse());
    /// let report = port.unwrap_err().report().code(false).to_string();
    /// assert!(!report.contains(".parse()"));
    /// ```
    ///
    /// Values stay, such as the operands of a failed comparison. To keep source text out of the
    /// executable too, build with `--cfg errframe_no_source`.
    pub fn code(self, code: bool) -> Self {
        let without_code = (!code).then_some(condition::remove as _);
        Self { options: Options { without_code, ..self.options }, ..self }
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
        let painter = if color { style::colored } else { style::plain };
        Self { painter, refuses_color: !color, ..self }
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
    /// once. A frame gets no snippet if the program was not built in that workspace, if its file is
    /// missing or newer than the program, or if the frame was decoded. A snippet shows the file as
    /// it is, string literals included.
    #[cfg(feature = "std")]
    pub fn snippets(self, snippets: bool) -> Self {
        Self { read_snippets: snippets.then_some(snippet::read as _), ..self }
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
        let color = !self.refuses_color && stderr::wants_color();
        stderr::write(&alloc::format!("{}\n", self.color(color)));
    }
}

impl Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { trace, options, painter, read_snippets, .. } = *self;
        let outline = &Outline::new(trace.head(), options);
        let read_snippets = read_snippets.filter(|_| options.without_code.is_none());
        let snippets = read_snippets.map(|read| read(outline, options, painter));
        let snippets = snippets.as_deref();
        Renderer { f, outline, painter, options, snippets, labelled: Vec::new() }.write()
    }
}

/// The same as `Display`.
impl Debug for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}
