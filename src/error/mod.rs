//! [`Error`]: how one is made, and what it says of itself.
//!
//! This folder alone knows what a node holds. The rest of the crate makes and reads errors through
//! the operations that are `pub(crate)` here.

mod cache_mark;
mod chain;
mod convert;
mod decoded;
mod details;
mod downcast;
mod frames;
mod join;
mod late_tail;
mod messages;
mod node;
mod node_numbers;
#[cfg_attr(not(feature = "std"), path = "probe_without_std.rs")]
pub(crate) mod probe;
#[cfg(feature = "anyhow")]
mod real_anyhow;
mod sites;
mod sources;
#[cfg(feature = "cache")]
mod stored;
mod traced;
mod view;
mod walk;

use core::error::Error as StdError;
use core::fmt::{Debug, Display};
use core::panic::{RefUnwindSafe, UnwindSafe};
use core::ptr;

pub use self::chain::Chain;
#[cfg(feature = "serde")]
pub(crate) use self::decoded::{DecodedNode, DecodedSite, Document, Span};
pub(crate) use self::details::Detail;
pub use self::frames::{ErrorFrame, Frames};
pub use self::join::collect_all;
use self::node::Draft;
pub(crate) use self::node::{Node, Step, Trace};
pub(crate) use self::node_numbers::NodeNumbers;
use self::sources::{Sources, StopAt};
#[cfg(feature = "cache")]
pub(crate) use self::stored::copy_for_store;
pub use self::traced::Traced;
#[cfg(any(feature = "std", feature = "serde"))]
pub(crate) use self::walk::fold_outwards;
pub(crate) use self::walk::{BranchNumber, Segment, SegmentEnd, Walk, outermost_in_each};
#[cfg(feature = "backtrace")]
use crate::backtrace::Backtrace;
use crate::kind::ErrorKind;
use crate::payload::{AsContext, AsError, AsMessage};
use crate::raw::lifetime_free;
use crate::site::Site;

/// A `Result` that fails with an [`Error`]. `Maybe<()>` is one word.
///
/// ```
/// use errframe::{Maybe, just};
///
/// fn port(text: &str) -> Maybe<u16> {
///     Ok(just!(text.parse()))
/// }
/// assert_eq!(port("8080").unwrap(), 8080);
/// ```
pub type Maybe<T = (), E = Error> = Result<T, E>;

/// A failure, with the call sites that it has passed.
///
/// An `Error` is one pointer to a persistent list. Clones share the list, and nothing done to one
/// shows through another, so a failure can be stored and rethrown for ever.
///
/// ```
/// use errframe::format_err;
///
/// let stored = format_err!("disk full");
/// let mine = stored.clone().context("saving the draft");
///
/// assert_eq!(format!("{mine:#}"), "saving the draft: disk full");
/// assert_eq!(format!("{stored:#}"), "disk full");
/// ```
///
/// | format | prints |
/// |---|---|
/// | `{}` | the outermost message |
/// | `{:#}` | every message, joined by `: ` |
/// | `{:?}` | the [report](Error::report), which is what `main` and `unwrap` print |
/// | `{:#?}` | a struct-like dump |
///
/// | operation | cost |
/// |---|---|
/// | `clone` | one atomic increment |
/// | a frame or a context | O(1), however long the trace; at most one 168-byte node |
/// | `kind`, `frames`, `chain`, downcasts | linear in the nodes; one holds up to 11 call sites |
/// | drop | linear in the nodes freed, without recursion |
pub struct Error {
    trace: Trace,
}

lifetime_free!(Error);

impl Clone for Error {
    #[inline]
    fn clone(&self) -> Self {
        #[cfg(feature = "cache")]
        if let Some(copier) = stored::copier() {
            return stored::copy_with(copier, self);
        }
        Self { trace: self.trace.clone() }
    }
}

// A panic cannot leave the list half-written: a node changes only while it has one owner.
impl UnwindSafe for Error {}
impl RefUnwindSafe for Error {}

impl Error {
    /// Makes an error from a typed one, which stays open to downcasts.
    ///
    /// ```
    /// # use errframe::Error;
    /// let error = Error::new(std::fmt::Error);
    /// assert!(error.is::<std::fmt::Error>());
    /// ```
    ///
    /// If an `Error` is among the sources of `error`, the new one goes on from its frames and kind.
    #[cold]
    #[must_use]
    #[track_caller]
    pub fn new<E: StdError + Send + Sync + 'static>(error: E) -> Self {
        Self::new_at(error, Step::caller())
    }

    /// Makes an error from anything printable. For a standard error use [`new`](Self::new), which
    /// keeps its sources.
    ///
    /// ```
    /// # use errframe::{Error, Maybe};
    /// let outcome: Result<(), String> = Err("no route".to_owned());
    /// let outcome: Maybe = outcome.map_err(Error::msg);
    /// assert_eq!(outcome.unwrap_err().to_string(), "no route");
    /// ```
    #[cold]
    #[must_use]
    #[track_caller]
    pub fn msg<M: Display + Debug + Send + Sync + 'static>(message: M) -> Self {
        Self::msg_at(message, Step::caller())
    }

    /// Adds a message that says what was being done, and a frame for the caller.
    ///
    /// ```
    /// # use errframe::Error;
    /// let error = Error::msg("disk full").context("saving the draft");
    /// assert_eq!(error.to_string(), "saving the draft");
    /// assert_eq!(error.root_cause().to_string(), "disk full");
    /// ```
    #[cold]
    #[must_use]
    #[track_caller]
    pub fn context<C: Display + Send + Sync + 'static>(self, context: C) -> Self {
        self.with_context_at(context, Step::caller())
    }

    /// Returns the kind that was set last, or [`ErrorKind::Other`].
    #[must_use]
    pub fn kind(&self) -> ErrorKind {
        self.nodes().find_map(Node::kind).unwrap_or(ErrorKind::Other)
    }

    /// Sets the kind. It adds no frame.
    ///
    /// ```
    /// # use errframe::{Error, ErrorKind};
    /// let error = Error::msg("no reply").with_kind(ErrorKind::TimedOut);
    /// assert_eq!(error.kind(), ErrorKind::TimedOut);
    /// ```
    #[must_use]
    pub fn with_kind(mut self, kind: ErrorKind) -> Self {
        if let Some(head) = self.trace.head_mut() {
            head.label.kind = Some(kind);
            return self;
        }
        let mut draft = Draft::new();
        draft.label().kind = Some(kind);
        draft.in_front_of(self)
    }

    /// Returns whether both errors come from one failure, whatever paths they took since.
    ///
    /// ```
    /// # use errframe::Error;
    /// let first = Error::msg("disk full");
    /// assert!(first.same_origin(&first.clone().context("saving")));
    /// assert!(!first.same_origin(&Error::msg("disk full")));
    /// ```
    #[must_use]
    pub fn same_origin(&self, other: &Self) -> bool {
        ptr::eq(self.head().last().original(), other.head().last().original())
    }

    /// Returns the name of the type of the standard error at the origin, as [`core::any::type_name`]
    /// gives it. A message, a join, a boxed error and a decoded one have none.
    ///
    /// ```
    /// # use errframe::Error;
    /// let error = Error::new(std::fmt::Error).context("printing");
    /// assert_eq!(error.type_name(), Some("core::fmt::Error"));
    /// assert_eq!(Error::msg("disk full").type_name(), None);
    /// ```
    #[must_use]
    pub fn type_name(&self) -> Option<&'static str> {
        self.head().last().held()?.type_name()
    }

    /// Returns the native stack at the origin, if one was captured. See
    /// [`with_backtraces`](crate::with_backtraces).
    #[cfg(feature = "backtrace")]
    #[must_use]
    pub fn backtrace(&self) -> Option<&Backtrace> {
        self.head().last().backtrace()
    }
}

/// For the rest of the crate. A method whose name has `_at` takes the frame to add.
impl Error {
    /// Returns the list, which is also the error's view as a `dyn Error`.
    pub(crate) fn trace(&self) -> &Trace {
        &self.trace
    }

    pub(crate) fn from_trace(trace: Trace) -> Self {
        Self { trace }
    }

    /// Returns the outermost node.
    pub(crate) fn head(&self) -> &Node {
        self.trace.head()
    }

    /// Returns the nodes, outermost first.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.head().nodes()
    }

    #[inline]
    pub(crate) fn msg_at<M: Display + Debug + Send + Sync + 'static>(
        message: M,
        step: Step,
    ) -> Self {
        Draft::at(step).holding::<M, AsMessage>(message).originate()
    }

    /// As `msg_at`, out of line, for a macro's site.
    #[cold]
    #[inline(never)]
    pub(crate) fn msg_at_site<M: Display + Debug + Send + Sync + 'static>(
        message: M,
        site: Site,
    ) -> Self {
        Self::msg_at(message, Step::Site(site))
    }

    /// Makes an error from a context that has no failure beneath it, as for a `None`.
    #[inline]
    pub(crate) fn bare_context_at<C: Display + Send + Sync + 'static>(
        context: C,
        step: Step,
    ) -> Self {
        Draft::at(step).holding::<C, AsContext>(context).originate()
    }

    #[inline]
    pub(crate) fn new_at<E: StdError + Send + Sync + 'static>(error: E, step: Step) -> Self {
        let Some(ours) = traced::untyped_clone(&error) else {
            return Self::holding_at(error, step);
        };
        // With one owner again, the head can take the frame in place.
        drop(error);
        ours.with_frame(step)
    }

    /// As `new_at`, but stores a `Traced` like any other value.
    #[inline]
    fn holding_at<E: StdError + Send + Sync + 'static>(error: E, step: Step) -> Self {
        let may_hold_ours = probe::may_hold_ours(&error);
        let draft = Draft::at(step).holding::<E, AsError>(error);
        if may_hold_ours { Self::finish_foreign(draft) } else { draft.originate() }
    }

    /// Finishes a node that holds a foreign error. An `Error` among its sources becomes the tail:
    /// that continues the frames and the kind, and lets the two be dropped without recursion.
    #[inline(never)]
    fn finish_foreign(mut draft: Draft) -> Self {
        let error = draft.label().foreign_error();
        match error.and_then(|error| Sources::walk(error, StopAt::Any).ours().cloned()) {
            Some(trace) => draft.in_front_of(Self { trace }),
            None => draft.originate(),
        }
    }

    #[inline]
    pub(crate) fn with_context_at<C: Display + Send + Sync + 'static>(
        self,
        context: C,
        step: Step,
    ) -> Self {
        Draft::at(step).holding::<C, AsContext>(context).in_front_of(self)
    }

    #[cfg_attr(not(debug_assertions), inline(always))] // As `List::push` is.
    pub(crate) fn with_site(self, site: Site) -> Self {
        Self { trace: self.trace.push(site) }
    }

    /// Adds the frame of `step`, with no message.
    #[inline]
    pub(crate) fn with_frame(self, step: Step) -> Self {
        match step {
            Step::Site(site) => self.with_site(site),
            Step::Caller(_) => Draft::at(step).in_front_of(self),
            Step::NoFrame => self,
        }
    }
}
