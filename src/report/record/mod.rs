//! An error as one entry of a log.
//!
//! `gather` reads the error into `Contents`, `cut` shortens those to the size limit, and `line` or
//! `serialize` writes them.

mod contents;
mod cut;
mod gather;
mod line;
#[cfg(feature = "serde")]
mod serialize;

use core::fmt::{self, Debug, Display};

use crate::error::Error;

/// An error for a log: one line through `Display`, and with the `serde` feature one object through
/// `Serialize`. See [`Error::record`].
///
/// ```
/// use errframe::{ErrorKind, format_err};
///
/// let error = format_err!(kind: ErrorKind::TimedOut, "no reply").context("calling billing");
/// let line = error.record().to_string();
/// assert!(line.starts_with(r#"message="calling billing" causes=["no reply"] kind=TimedOut "#));
///
/// # #[cfg(feature = "serde")] {
/// let json = serde_json::to_value(error.record()).unwrap();
/// assert_eq!(json["causes"][0], "no reply");
/// assert_eq!(json["frames"][0]["file"], file!());
/// # }
/// ```
///
/// | key | value |
/// |---|---|
/// | `message` | the outermost message |
/// | `causes` | the other messages, outermost first |
/// | `kind` | the name of the [kind](Error::kind), such as `NotFound` |
/// | `fields` | an object of strings; the outermost field of a name wins |
/// | `help` | strings, outermost first |
/// | `frames` | objects with `function` (or null), `file`, `line` and `column`, outermost first |
/// | `branches` | a record for each branch of a [join](Error::join) |
/// | `fingerprint` | the [fingerprint](Error::fingerprint), as 16 hex digits |
/// | `cached` | whether the failure came from the store of a cache |
/// | `truncated` | whether anything was cut, here or in a branch |
///
/// The object always has every key. The line leaves out those that are empty or `false`.
///
/// A record holds no source text: its frames have no code, and the message that an
/// [`ensure!`](crate::ensure) made lacks its condition. Control characters are spelled out as in the
/// [report](Error::report), except that the object keeps line feeds and tabs.
///
/// # Size
///
/// A record is at most 64 KiB, as a line or as compact JSON. Past that, long lists and long texts lose
/// their middles, so that the outermost caller and the origin stay. Where joins do not fit, or nest
/// more than 16 deep, `branches` skips the inner ones and lists the failures at their ends.
///
/// Time is linear in the error's distinct nodes, and the stack that it needs is bounded.
#[derive(Clone, Copy)]
#[must_use = "a record does nothing until it is printed or serialized"]
pub struct LogRecord<'a> {
    error: &'a Error,
}

impl Error {
    /// Returns this error as one entry for a log.
    ///
    /// ```
    /// # use errframe::Error;
    /// let error = Error::msg("bad input:\n2 + ").context("evaluating");
    /// assert_eq!(error.record().to_string().lines().count(), 1);
    /// ```
    ///
    /// Nothing is read until the record is written, so one that a logger filters out is free.
    pub fn record(&self) -> LogRecord<'_> {
        LogRecord { error: self }
    }
}

impl Display for LogRecord<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", gather::contents(self.error))
    }
}

/// The same as `Display`.
impl Debug for LogRecord<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

/// Writes one object. It cannot be read back as an error; for that, serialize the [`Error`] itself.
#[cfg(feature = "serde")]
impl serde::Serialize for LogRecord<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        gather::contents(self.error).serialize(serializer)
    }
}
