//! A foreign error's sources, which may loop or never end.

use core::error::Error as StdError;
use core::ptr;

use smallvec::SmallVec;

use super::node::{Node, Trace};
use super::probe;

/// The most links that are followed from one foreign error.
const MAX_LINKS: usize = 1024;

/// One item of a chain of sources.
pub(super) type Link<'a> = &'a (dyn StdError + 'static);

/// A foreign error and its sources, outermost first.
pub(super) struct Sources<'a> {
    pub(super) links: SmallVec<[Link<'a>; 4]>,
    pub(super) end: End<'a>,
}

/// Why a walk stopped.
pub(super) enum End<'a> {
    /// The last link has no source.
    Root,
    /// The links loop, or there are more than `MAX_LINKS`.
    Cut,
    /// The last link's source is one of our errors.
    Source(&'a Trace),
    /// The last link is a transparent wrapper around one of our errors, and repeats its message.
    Transparent(Trace),
}

/// Which of our errors a walk stops at. It goes through any other as through a foreign one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum StopAt {
    None,
    /// One that is a source, and so can be borrowed.
    Source,
    /// One behind a transparent wrapper too.
    Any,
}

impl<'a> Sources<'a> {
    /// Walks from the foreign error in `node`, if it holds one, up to where its tail takes over.
    pub(super) fn of(node: &'a Node) -> Option<Self> {
        let error = node.foreign_error()?;
        Some(Self::walk(error, if node.tail().is_some() { StopAt::Any } else { StopAt::None }))
    }

    pub(super) fn walk(mut link: Link<'a>, stop_at: StopAt) -> Self {
        let mut links = SmallVec::<[Link<'a>; 4]>::new();
        let end = loop {
            if stop_at != StopAt::None
                && let Some(trace) = link.downcast_ref()
            {
                break End::Source(trace);
            }
            // The vtable counts too: an error shares its address with its first field.
            if links.len() == MAX_LINKS || links.iter().any(|seen| ptr::eq(*seen, link)) {
                break End::Cut;
            }
            links.push(link);
            if stop_at == StopAt::Any
                && let Some(trace) = probe::behind_transparent(link)
            {
                break End::Transparent(trace);
            }
            match if stop_at == StopAt::None { link.source() } else { probe::source_of(link) } {
                Some(source) => link = source,
                None => break End::Root,
            }
        };
        Self { links, end }
    }

    /// Returns the error of ours that the walk stopped at.
    pub(super) fn ours(&self) -> Option<&Trace> {
        match &self.end {
            End::Source(trace) => Some(trace),
            End::Transparent(trace) => Some(trace),
            End::Root | End::Cut => None,
        }
    }
}

impl Node {
    /// Returns whether this node holds a transparent wrapper, whose message is that of the tail.
    /// Readers skip it: asking it would walk the tail, and a long run of them would recurse.
    pub(super) fn repeats_tail(&self) -> bool {
        let wrapper = self.tail().and_then(|_| self.foreign_error());
        wrapper.is_some_and(|wrapper| probe::behind_transparent(wrapper).is_some())
    }
}

/// Returns the errors nested in an `io::Error`, which its `source()` skips.
pub(super) fn io_contents(link: Link<'_>) -> impl Iterator<Item = Link<'_>> {
    core::iter::successors(io_content(link), |link| io_content(*link))
}

#[cfg(feature = "std")]
fn io_content(link: Link<'_>) -> Option<Link<'_>> {
    Some(link.downcast_ref::<std::io::Error>()?.get_ref()?)
}

#[cfg(not(feature = "std"))]
fn io_content(_: Link<'_>) -> Option<Link<'_>> {
    None
}
