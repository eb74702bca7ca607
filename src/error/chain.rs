//! An error's messages and causes, in order.

use alloc::vec::{self, Vec};
use core::error::Error as StdError;
use core::fmt;
use core::iter::FusedIterator;
use core::mem;

use super::Error;
use super::node::Node;
use super::sources::{End, Link, Sources, StopAt};

/// The messages and causes of an error, outermost first. See [`Error::chain`].
#[derive(Clone, Default)]
pub struct Chain<'a>(vec::IntoIter<Link<'a>>);

impl Error {
    /// Returns the messages and causes, outermost first. Call sites are not causes.
    ///
    /// ```
    /// # use errframe::Context;
    /// let error = "http".parse::<u16>().context("reading the port").unwrap_err();
    /// let messages: Vec<_> = error.chain().map(|cause| cause.to_string()).collect();
    /// assert_eq!(messages, ["reading the port", "invalid digit found in string"]);
    /// ```
    ///
    /// The chain stops at a [join](Self::join). A foreign error's sources are followed until they
    /// loop, for at most 1,024 links.
    pub fn chain(&self) -> Chain<'_> {
        Chain::new(&self.trace)
    }

    /// Returns the last item of the [`chain`](Self::chain).
    #[must_use]
    pub fn root_cause(&self) -> &(dyn StdError + 'static) {
        self.chain().next_back().unwrap_or(&self.trace)
    }
}

impl<'a> Chain<'a> {
    /// Returns `head` and its sources, for any standard error.
    ///
    /// ```
    /// assert_eq!(errframe::Chain::new(&std::fmt::Error).len(), 1);
    /// ```
    #[must_use]
    pub fn new(head: &'a (dyn StdError + 'static)) -> Self {
        let mut chain = Links::default();
        let outer = Sources::walk(head, StopAt::Source);
        chain.add_sources(&outer);
        let ours = if let End::Source(trace) = outer.end { Some(trace.head()) } else { None };
        for node in ours.into_iter().flat_map(Node::nodes) {
            match Sources::of(node) {
                Some(sources) => chain.add_sources(&sources),
                None if node.payload().is_some() => chain.add(node),
                None => {}
            }
        }
        Self(chain.links.into_iter())
    }
}

#[derive(Default)]
struct Links<'a> {
    links: Vec<Link<'a>>,
    /// The last link was a transparent wrapper, which prints the next message and takes its place.
    skip_next: bool,
}

impl<'a> Links<'a> {
    fn add(&mut self, link: Link<'a>) {
        if !mem::take(&mut self.skip_next) {
            self.links.push(link);
        }
    }

    fn add_sources(&mut self, sources: &Sources<'a>) {
        sources.links.iter().for_each(|link| self.add(*link));
        self.skip_next |= matches!(sources.end, End::Transparent(_));
    }
}

impl<'a> Iterator for Chain<'a> {
    type Item = &'a (dyn StdError + 'static);

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl DoubleEndedIterator for Chain<'_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.0.next_back()
    }
}

impl ExactSizeIterator for Chain<'_> {}

impl FusedIterator for Chain<'_> {}

impl fmt::Debug for Chain<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.as_slice().fmt(f)
    }
}
