//! A log record as one line of `key=value` pairs. Users' text is always between quotes.

use core::fmt::{self, Display, Write};

use super::contents::{Contents, EscapedText, Field, Frame, quoted_form};

impl Display for Contents<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "message={}", self.message)?;
        list(f, " causes=[", &self.causes, ",", "]")?;
        write!(f, " kind={:?}", self.kind)?;
        list(f, " fields={", &self.fields, ",", "}")?;
        list(f, " help=[", &self.help, ",", "]")?;
        list(f, " frames=[", &self.frames, ",", "]")?;
        list(f, " branches=[{", &self.branches, "},{", "}]")?;
        write!(f, " fingerprint={:016x}", self.fingerprint)?;
        f.write_str(if self.cached { " cached=true" } else { "" })?;
        f.write_str(if self.truncated { " truncated=true" } else { "" })
    }
}

/// Writes nothing for an empty list.
fn list(
    f: &mut fmt::Formatter<'_>,
    open: &str,
    items: &[impl Display],
    separator: &str,
    close: &str,
) -> fmt::Result {
    for (index, item) in items.iter().enumerate() {
        f.write_str(if index == 0 { open } else { separator })?;
        item.fmt(f)?;
    }
    f.write_str(if items.is_empty() { "" } else { close })
}

impl Display for Field<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, value) = (self.name.as_str(), &self.value);
        let in_word = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
        if !name.is_empty() && name.bytes().all(in_word) {
            write!(f, "{name}={value}")
        } else {
            write!(f, "{}={value}", self.name)
        }
    }
}

impl Display for Frame<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (file, line, column) = (InQuotes(&self.file), self.line, self.column);
        match &self.function {
            Some(function) => write!(f, "\"{} ({file}:{line}:{column})\"", InQuotes(function)),
            None => write!(f, "\"{file}:{line}:{column}\""),
        }
    }
}

impl Display for EscapedText<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", InQuotes(self))
    }
}

/// A text as it is written between quotes, without the quotes themselves.
struct InQuotes<'a>(&'a EscapedText<'a>);

impl Display for InQuotes<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.0.as_str();
        if self.0.quoted_len() == text.len() {
            return f.write_str(text);
        }
        text.chars().try_for_each(|character| match quoted_form(character) {
            Some(form) => f.write_str(form),
            None => f.write_char(character),
        })
    }
}
