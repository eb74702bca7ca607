//! Facts that travel with an error without being its message: attachments, fields and help.
//!
//! Each is the value of a node of its own, in front of the list, so no other handle can see it. The
//! types that hold them are private, which keeps them out of downcasts.

use alloc::boxed::Box;
use alloc::string::String;
use core::fmt::Display;

use super::Error;
use super::node::{Draft, Node};
use crate::lenient;
use crate::payload::AsDetail;

/// A detail that is printed, and crosses the wire.
#[derive(Clone, Copy)]
pub(crate) enum Detail<'a> {
    Field { name: &'a str, value: &'a str },
    Help(&'a str),
}

pub(super) struct Attachment<A>(pub(super) A);

/// The name and then the value, in one allocation.
struct Field {
    text: Box<str>,
    name_len: usize,
}

struct Help(String);

impl Error {
    /// Attaches a value for code further up to find. It is not printed, and is not serialized.
    ///
    /// ```
    /// # use errframe::Error;
    /// struct Status(u16);
    ///
    /// let error = Error::msg("no such user").attach(Status(404)).context("showing a profile");
    /// assert_eq!(error.attachment::<Status>().unwrap().0, 404);
    /// ```
    ///
    /// Like a [field](Self::with_field) and [help](Self::with_help), it adds no frame, changes no
    /// message, and does not show through an earlier clone. Each costs one node. To add them to a
    /// `Result`, use [`Annotate`](crate::Annotate).
    #[cold]
    #[must_use]
    pub fn attach<A: Send + Sync + 'static>(self, value: A) -> Self {
        self.with_detail_value(Attachment(value))
    }

    /// Returns the outermost attachment of type `A`.
    #[must_use]
    pub fn attachment<A: Send + Sync + 'static>(&self) -> Option<&A> {
        self.attachments().next()
    }

    /// Returns every attachment of type `A`, outermost first.
    ///
    /// ```
    /// # use errframe::Error;
    /// let error = Error::msg("no reply").attach(1_u8).attach("other").attach(2_u8);
    /// assert!(error.attachments::<u8>().eq(&[2, 1]));
    /// ```
    ///
    /// It stops at a [join](Self::join), whose branches each have their own.
    pub fn attachments<A: Send + Sync + 'static>(&self) -> impl Iterator<Item = &A> {
        self.nodes().filter_map(Node::attachment)
    }

    /// Adds a named fact for logs. The value is formatted now.
    ///
    /// ```
    /// # use errframe::Error;
    /// let error = Error::msg("no reply").with_field("request_id", 7);
    /// assert_eq!(error.to_string(), "no reply");
    /// assert!(error.fields().eq([("request_id", "7")]));
    /// ```
    ///
    /// The report shows it under the message that was outermost when it was added.
    #[cold]
    #[must_use]
    pub fn with_field(self, name: &'static str, value: impl Display) -> Self {
        self.with_field_dyn(name, &value)
    }

    /// Returns the names and values of the fields, outermost first. A name may come more than once.
    ///
    /// It stops at a [join](Self::join), whose branches each have their own.
    pub fn fields(&self) -> impl Iterator<Item = (&str, &str)> {
        self.nodes().filter_map(Node::value).map(Field::split)
    }

    /// Adds advice for the person who reads the report. The text is formatted now.
    ///
    /// ```
    /// # use errframe::Error;
    /// let error = Error::msg("no such file").with_help("run `app init` first");
    /// assert!(error.help().eq(["run `app init` first"]));
    /// ```
    #[cold]
    #[must_use]
    pub fn with_help(self, text: impl Display) -> Self {
        self.with_detail_value(Help(lenient::format(format_args!("{text}"))))
    }

    /// Returns each text that was given to [`with_help`](Self::with_help), outermost first.
    ///
    /// It stops at a [join](Self::join), whose branches each have their own.
    pub fn help(&self) -> impl Iterator<Item = &str> {
        self.nodes().filter_map(Node::value).map(|Help(text)| text.as_str())
    }

    /// Adds a copy of `detail`.
    #[cfg(feature = "serde")]
    pub(crate) fn with_detail(self, detail: Detail<'_>) -> Self {
        match detail {
            Detail::Field { name, value } => self.with_field_dyn(name, &value),
            Detail::Help(text) => self.with_detail_value(Help(text.into())),
        }
    }

    fn with_field_dyn(self, name: &str, value: &dyn Display) -> Self {
        let text = lenient::format(format_args!("{name}{value}")).into_boxed_str();
        self.with_detail_value(Field { text, name_len: name.len() })
    }

    #[inline]
    pub(super) fn with_detail_value<D: Send + Sync + 'static>(self, detail: D) -> Self {
        Draft::new().holding::<D, AsDetail>(detail).in_front_of(self)
    }
}

impl Field {
    fn split(&self) -> (&str, &str) {
        self.text.split_at(self.name_len)
    }
}

impl Node {
    pub(crate) fn attachment<A: 'static>(&self) -> Option<&A> {
        self.value().map(|Attachment(value)| value)
    }

    /// Returns the field or the help that this node holds. Such a node has no message.
    #[inline(never)]
    pub(crate) fn detail(&self) -> Option<Detail<'_>> {
        match self.value().map(Field::split) {
            Some((name, value)) => Some(Detail::Field { name, value }),
            None => self.value().map(|Help(text)| Detail::Help(text)),
        }
    }
}
