//! An error's call sites, in order.

use alloc::vec::Vec;
use core::fmt::{self, Debug, Display};
use core::iter::FusedIterator;
use core::panic::Location;

use super::Error;
use super::layer::Node;
use super::sources::echoed;
use crate::payload::Payload;
#[cfg(feature = "serde")]
use crate::site::DecodedSite;
use crate::site::Site;

/// One call site that an error passed. It borrows from the [`Error`].
///
/// ```
/// # use errframe::{Maybe, try_};
/// let port: Maybe<u16> = try_!("http".parse(), "reading the port");
/// let error = port.unwrap_err();
/// let frame = error.frames().next().unwrap();
///
/// assert_eq!(frame.file(), file!());
/// assert_eq!(frame.message().unwrap().to_string(), "reading the port");
/// ```
///
/// The text of [`function`](Self::function) and [`code`](Self::code) is for people, and may improve.
#[derive(Clone, Copy)]
pub struct ErrorFrame<'a> {
    pub(crate) place: Place<'a>,
    payload: Option<Payload<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) enum Place<'a> {
    Site(&'static Site),
    Caller(&'a Location<'static>),
    #[cfg(feature = "serde")]
    Decoded(&'a DecodedSite),
}

impl<'a> ErrorFrame<'a> {
    /// Returns the source file, as `file!()` names it.
    #[must_use]
    pub fn file(&self) -> &'a str {
        self.position().0
    }

    /// Returns the line, counted from 1.
    #[must_use]
    pub fn line(&self) -> u32 {
        self.position().1
    }

    /// Returns the column, counted in characters from 1.
    #[must_use]
    pub fn column(&self) -> u32 {
        self.position().2
    }

    /// Returns the path of the enclosing function, such as `app::config::load`. Only the frames of
    /// macros have one.
    #[must_use]
    pub fn function(&self) -> Option<&'a str> {
        match self.place {
            Place::Site(site) => site.function(),
            Place::Caller(_) => None,
            #[cfg(feature = "serde")]
            Place::Decoded(site) => site.function.as_deref(),
        }
    }

    /// Returns the source text of the expression that failed, on one line. The frames of `just!`,
    /// `try_!`, `ensure!` and `#[traced]` have one, unless built with `--cfg errframe_no_source`.
    #[must_use]
    pub fn code(&self) -> Option<&'a str> {
        match self.place {
            Place::Site(site) => site.code(),
            Place::Caller(_) => None,
            #[cfg(feature = "serde")]
            Place::Decoded(site) => site.code.as_deref(),
        }
    }

    /// Returns the message that was added here: a context, or the failure itself. An `io::Error`
    /// around an [`Error`] adds none.
    #[must_use]
    pub fn message(&self) -> Option<&'a (dyn Display + Send + Sync)> {
        match self.payload? {
            // It would repeat our tail, and a long run of them would walk it each time.
            Payload::Error(error) if echoed(error).is_some() => None,
            payload => Some(payload.text()),
        }
    }

    /// Returns whether the frame lies in another program's source.
    #[cfg(feature = "std")]
    pub(crate) fn is_decoded(&self) -> bool {
        !matches!(self.place, Place::Site(_) | Place::Caller(_))
    }

    /// Returns whether both frames name one place, by what they say of it.
    pub(crate) fn same_site(&self, other: &Self) -> bool {
        if let (Place::Site(ours), Place::Site(theirs)) = (self.place, other.place)
            && core::ptr::eq(ours, theirs)
        {
            return true;
        }
        self.line() == other.line()
            && self.position() == other.position()
            && self.code() == other.code()
            && self.function() == other.function()
    }

    fn position(&self) -> (&'a str, u32, u32) {
        match self.place {
            Place::Site(site) => (site.file, site.line, site.column),
            Place::Caller(caller) => (caller.file(), caller.line(), caller.column()),
            #[cfg(feature = "serde")]
            Place::Decoded(site) => (&site.file, site.line, site.column),
        }
    }
}

impl Node {
    /// Returns this node's own frames, outermost first.
    pub(crate) fn frames(&self) -> impl DoubleEndedIterator<Item = ErrorFrame<'_>> {
        (0..self.frame_count()).rev().filter_map(|index| self.frame(index))
    }

    pub(crate) fn frame_count(&self) -> usize {
        self.first_item_index() + self.items().len()
    }

    /// Counts the frames that come before the items.
    fn first_item_index(&self) -> usize {
        #[cfg(feature = "serde")]
        if let Some(extras) = self.label.extras.as_ref().filter(|extras| !extras.decoded.is_empty())
        {
            return extras.decoded.len();
        }
        usize::from(self.label.caller.is_some())
    }

    /// Returns a frame by its distance from the innermost.
    fn frame(&self, index: usize) -> Option<ErrorFrame<'_>> {
        let place = match index.checked_sub(self.first_item_index()) {
            Some(item) => Place::Site(self.items().get(item)?),
            #[cfg(feature = "serde")]
            None if self.label.caller.is_none() => {
                Place::Decoded(self.label.extras.as_ref()?.decoded.get(index)?)
            }
            None => Place::Caller(self.label.caller?),
        };
        let payload = if index == 0 { self.label.payload() } else { None };
        Some(ErrorFrame { place, payload })
    }
}

/// The call sites of an error, outermost caller first. See [`Error::frames`].
#[derive(Clone)]
pub struct Frames<'a> {
    len: usize,
    front: &'a Node,
    /// How many frames of `front` have not been given from the front.
    front_left: usize,
    /// The nodes from `front` on, staged by the first step from the back.
    back: Vec<&'a Node>,
    /// How many frames of the last node in `back` have been given from the back.
    back_taken: usize,
}

impl Error {
    /// Returns the call sites that this error passed, outermost caller first and origin last.
    ///
    /// ```
    /// # use errframe::{Maybe, try_};
    /// let port: Maybe<u16> = try_!(try_!("http".parse()));
    /// assert_eq!(port.unwrap_err().frames().len(), 2);
    /// ```
    ///
    /// Walking forwards allocates nothing. The frames stop at a [join](Self::join).
    pub fn frames(&self) -> Frames<'_> {
        let front = self.trace.head();
        Frames {
            len: front.nodes().map(Node::frame_count).sum(),
            front,
            front_left: front.frame_count(),
            back: Vec::new(),
            back_taken: 0,
        }
    }
}

impl<'a> Iterator for Frames<'a> {
    type Item = ErrorFrame<'a>;

    fn next(&mut self) -> Option<ErrorFrame<'a>> {
        self.len = self.len.checked_sub(1)?;
        while self.front_left == 0 {
            self.front = self.front.tail()?.head();
            self.front_left = self.front.frame_count();
        }
        self.front_left -= 1;
        self.front.frame(self.front_left)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len, Some(self.len))
    }
}

impl DoubleEndedIterator for Frames<'_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.len = self.len.checked_sub(1)?;
        if self.back.is_empty() {
            self.back.extend(self.front.nodes());
        }
        while self.back.last()?.frame_count() == self.back_taken {
            self.back.pop();
            self.back_taken = 0;
        }
        self.back_taken += 1;
        self.back.last()?.frame(self.back_taken - 1)
    }
}

impl ExactSizeIterator for Frames<'_> {}

impl FusedIterator for Frames<'_> {}

impl Debug for Frames<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}
