//! A foreign error's sources, which may loop or never end.

use core::error::Error as StdError;
use core::ptr;

use smallvec::SmallVec;

use super::layer::{Node, Trace};
use crate::payload::Payload;

/// The most links that are followed from one foreign error.
const MAX_LINKS: usize = 1024;

pub(crate) type Link<'a> = &'a (dyn StdError + 'static);

/// A foreign error and its sources, outermost first.
pub(crate) struct Sources<'a> {
    pub(crate) links: SmallVec<[Link<'a>; 4]>,
    pub(crate) end: End<'a>,
}

/// Why a walk stopped.
#[derive(Clone, Copy)]
pub(crate) enum End<'a> {
    /// The last link has no source.
    Root,
    /// The links loop, or there are more than `MAX_LINKS`.
    Cut,
    /// The last link's source is one of our errors.
    Wraps(&'a Trace),
    /// The last link is an `io::Error` around one of our errors, and repeats its first message.
    Echoes(&'a Trace),
}

impl<'a> Sources<'a> {
    /// Walks from `error` up to the first of our own errors.
    pub(crate) fn until_trace(error: Link<'a>) -> Self {
        Self::walk(error, true)
    }

    /// Walks from the foreign error in `node`, if it holds one, up to where its tail takes over.
    pub(crate) fn of(node: &'a Node) -> Option<Self> {
        match node.label.payload()? {
            Payload::Error(error) => Some(Self::walk(error, node.tail().is_some())),
            Payload::Context(_) | Payload::Message(_) => None,
        }
    }

    pub(crate) fn wrapped(&self) -> Option<&'a Trace> {
        match self.end {
            End::Wraps(trace) | End::Echoes(trace) => Some(trace),
            End::Root | End::Cut => None,
        }
    }

    fn walk(mut link: Link<'a>, stop_at_trace: bool) -> Self {
        let mut links = SmallVec::<[Link<'a>; 4]>::new();
        let end = loop {
            if stop_at_trace && let Some(trace) = link.downcast_ref() {
                break End::Wraps(trace);
            }
            // The vtable counts too: an error shares its address with its first field.
            if links.len() == MAX_LINKS || links.iter().any(|seen| ptr::eq(*seen, link)) {
                break End::Cut;
            }
            links.push(link);
            if stop_at_trace && let Some(trace) = echoed(link) {
                break End::Echoes(trace);
            }
            match link.source() {
                Some(source) => link = source,
                None => break End::Root,
            }
        };
        Self { links, end }
    }
}

/// Returns `false` where `error` cannot hold one of ours. For most types this is a constant.
#[inline(always)]
pub(crate) fn may_wrap(error: Link<'_>) -> bool {
    // In this order, since `source` may have to step over a long run of `io::Error`s.
    io_content(error).is_some() || error.source().is_some()
}

/// Returns the error of ours that `link` holds, if `link` is an `io::Error`.
pub(crate) fn echoed(link: Link<'_>) -> Option<&Trace> {
    io_contents(link).find_map(|content| content.downcast_ref())
}

/// Returns the errors nested in an `io::Error`, which its `source()` skips.
pub(crate) fn io_contents(link: Link<'_>) -> impl Iterator<Item = Link<'_>> {
    core::iter::successors(io_content(link), |link| io_content(*link))
}

#[cfg(feature = "std")]
#[inline(always)]
fn io_content(link: Link<'_>) -> Option<Link<'_>> {
    Some(link.downcast_ref::<std::io::Error>()?.get_ref()?)
}

#[cfg(not(feature = "std"))]
fn io_content(_: Link<'_>) -> Option<Link<'_>> {
    None
}
