//! An error's call sites, in order.

use alloc::vec::Vec;
use core::fmt::{self, Debug, Display};
use core::iter::FusedIterator;
use core::panic::Location;

use super::Error;
use super::decoded::Document;
use super::node::Node;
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
    place: Place<'a>,
    /// The node whose message was added at this frame, if any.
    message_of: Option<&'a Node>,
}

/// Where a frame lies, as one of the three things that can record it.
#[derive(Clone, Copy)]
enum Place<'a> {
    Site(Site),
    Caller(&'a Location<'static>),
    /// The index of a site in the document.
    Decoded(&'a Document, u32),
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
    #[inline(never)]
    pub fn function(&self) -> Option<&'a str> {
        match self.place {
            Place::Site(site) => site.function(),
            Place::Caller(_) => None,
            Place::Decoded(from, site) => from.text_at(from.sites[site as usize].function),
        }
    }

    /// Returns the source text of the expression that failed, on one line. The frames of `just!`,
    /// `try_!`, `ensure!` and `#[traced]` have one, unless built with `--cfg errframe_no_source`.
    #[must_use]
    #[inline(never)]
    pub fn code(&self) -> Option<&'a str> {
        match self.place {
            Place::Site(site) => site.code(),
            Place::Caller(_) => None,
            Place::Decoded(from, site) => from.text_at(from.sites[site as usize].code),
        }
    }

    /// Returns the message that was added here: a context, or the failure itself. A transparent
    /// wrapper around an [`Error`], such as an `io::Error`, adds none.
    #[must_use]
    pub fn message(&self) -> Option<&'a (dyn Display + Send + Sync)> {
        Some(self.message_of.filter(|node| !node.repeats_tail())?.payload()?.text())
    }

    /// Returns whether the frame lies in another program's source.
    #[cfg(feature = "std")]
    pub(crate) fn is_decoded(&self) -> bool {
        matches!(self.place, Place::Decoded(..))
    }

    /// Returns whether both frames name one place, by what they say of it.
    pub(crate) fn same_site(&self, other: &Self) -> bool {
        if let (Place::Site(ours), Place::Site(theirs)) = (self.place, other.place)
            && ours == theirs
        {
            return true;
        }
        self.line() == other.line()
            && self.position() == other.position()
            && self.code() == other.code()
            && self.function() == other.function()
    }

    #[inline(never)] // As are `function` and `code`: each reader would get several copies.
    fn position(&self) -> (&'a str, u32, u32) {
        match self.place {
            Place::Site(site) => site.position(),
            Place::Caller(caller) => (caller.file(), caller.line(), caller.column()),
            Place::Decoded(from, site) => {
                let site = &from.sites[site as usize];
                (from.text_at(site.file).unwrap_or_default(), site.line, site.column)
            }
        }
    }
}

impl Node {
    /// Returns this node's own frames, outermost first.
    pub(crate) fn frames(&self) -> impl DoubleEndedIterator<Item = ErrorFrame<'_>> {
        (0..self.frame_count()).rev().filter_map(|index| self.frame(index))
    }

    #[inline(never)]
    pub(crate) fn frame_count(&self) -> usize {
        self.first_item_index() + self.items().len()
    }

    /// Counts the frames that come before the items.
    fn first_item_index(&self) -> usize {
        let decoded = self.decoded().map_or(0, |decoded| decoded.sites().1.len());
        decoded + usize::from(self.caller().is_some())
    }

    /// Returns a frame by its distance from the innermost.
    fn frame(&self, index: usize) -> Option<ErrorFrame<'_>> {
        let place = match (index.checked_sub(self.first_item_index()), self.caller()) {
            (Some(item), _) => Place::Site(*self.items().get(item)?),
            (None, Some(caller)) => Place::Caller(caller),
            (None, None) => {
                let (document, mut sites) = self.decoded()?.sites();
                Place::Decoded(document, sites.nth(index)?)
            }
        };
        Some(ErrorFrame { place, message_of: (index == 0).then_some(self) })
    }

    /// In `.map_err(Error::from)`, or at a `?` that returns a `Poll`, the caller is a line of the
    /// standard library, which tells a reader nothing. It is left out here, not when the error is
    /// made, so that failing does not pay for the comparison.
    #[inline(never)]
    fn caller(&self) -> Option<&'static Location<'static>> {
        let in_library = |file: &str| standard_library().is_some_and(|root| file.starts_with(root));
        self.label.caller.filter(|caller| !in_library(caller.file()))
    }
}

/// Returns the folder of the standard library's source, as this build names it.
fn standard_library() -> Option<&'static str> {
    // A `#[track_caller]` function that is passed as a value is called from this file of `core`.
    const FILE: &str = "core/src/ops/function.rs";

    fn call<R>(function: impl FnOnce() -> R) -> R {
        function()
    }

    let path = call(Location::caller).file();
    let (root, file) = path.split_at_checked(path.len().checked_sub(FILE.len())?)?;
    (file.starts_with("core") && file.ends_with("function.rs") && !root.is_empty()).then_some(root)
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
        let front = self.head();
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
