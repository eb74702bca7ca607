//! Values to fail with.

use std::error::Error;
use std::fmt;

pub type Boxed = Box<dyn Error + Send + Sync>;

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("status {0}")]
pub struct Status(pub u16);

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("request failed")]
pub struct Request(#[source] pub Status);

/// Printable, but no standard error.
#[derive(Debug, PartialEq)]
pub struct Note(pub &'static str);

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0)
    }
}

pub fn texts<'a>(links: impl Iterator<Item = &'a (dyn Error + 'static)>) -> Vec<String> {
    links.map(ToString::to_string).collect()
}

/// Returns the messages that code which knows only `source()` finds.
pub fn sources(error: &(dyn Error + 'static)) -> Vec<String> {
    texts(std::iter::successors(Some(error), |&link| link.source()))
}
