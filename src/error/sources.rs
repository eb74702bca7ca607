//! What a node says: its message, and a foreign error's sources, which may loop or never end.

#[cfg(feature = "serde")]
use alloc::boxed::Box;
use core::error::Error as StdError;
use core::fmt::{self, Display, Write};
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

/// What one node says, outermost first. A message that the tail repeats is left to the tail.
#[derive(Default)]
pub(crate) struct Messages<'a> {
    pub(crate) texts: SmallVec<[&'a dyn Display; 2]>,
    /// The last message has sources that were not followed.
    pub(crate) cut: bool,
}

impl Node {
    pub(crate) fn messages(&self) -> Messages<'_> {
        let mut messages = Messages::default();
        if let Some(Sources { mut links, end }) = Sources::of(self) {
            if matches!(end, End::Echoes(_)) {
                links.pop();
            }
            messages.texts.extend(links.into_iter().map(|link| link as &dyn Display));
            messages.cut = matches!(end, End::Cut);
        } else if let Some(payload) = self.label.payload() {
            messages.texts.push(payload.text());
            #[cfg(feature = "serde")]
            if let Some(decoded) = self.decoded_message() {
                messages.cut = decoded.cut;
            }
        }
        messages
    }

    /// Returns the native stack that was captured here, or that came with a decoded message.
    pub(crate) fn native_stack(&self) -> Option<&dyn Display> {
        #[cfg(feature = "backtrace")]
        if let Some(backtrace) = self.label.backtrace() {
            return Some(backtrace);
        }
        #[cfg(feature = "serde")]
        if let Some(decoded) = self.decoded_message() {
            return Some(decoded.backtrace.as_ref()?);
        }
        None
    }

    #[cfg(feature = "serde")]
    fn decoded_message(&self) -> Option<&DecodedMessage> {
        self.label.value.as_ref()?.downcast_ref()
    }
}

/// A message that was decoded. The type is private, so that no downcast finds it.
#[cfg(feature = "serde")]
pub(crate) struct DecodedMessage {
    pub(crate) text: Box<str>,
    pub(crate) cut: bool,
    pub(crate) backtrace: Option<Box<str>>,
}

#[cfg(feature = "serde")]
impl Display for DecodedMessage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

#[cfg(feature = "serde")]
impl fmt::Debug for DecodedMessage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.text, f)
    }
}

/// A user's text that fails only if the output does: `to_string` panics on any other failure.
pub(crate) struct Lenient<T>(pub(crate) T);

impl<T: Display> Display for Lenient<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        struct Watched<W>(W, fmt::Result);

        impl<W: Write> Write for Watched<W> {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                self.1 = self.1.and_then(|()| self.0.write_str(text));
                self.1
            }
        }

        let mut output = Watched(f, Ok(()));
        match write!(output, "{}", self.0) {
            Ok(()) => output.1,
            Err(fmt::Error) => output.write_str("<formatting failed>"),
        }
    }
}
