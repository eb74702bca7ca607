//! What a node of an error's list holds, and how one is added.
//!
//! Only `error/` can see the fields. The rest of the crate reads a node through its methods.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::error::Error as StdError;
use core::mem;
use core::panic::Location;

use super::Error;
use super::details::Attachment;
use super::late_tail::LateTail;
#[cfg(feature = "backtrace")]
use crate::backtrace::Backtrace;
use crate::kind::ErrorKind;
use crate::list::{self, Label, List, Spares};
use crate::payload::{Payload, Role};
use crate::raw::Value;
use crate::site::Site;
use crate::thread_spares::thread_spares;

/// An error's list. This is also what foreign code holds as a `dyn Error`, and what we look for
/// when a foreign error comes back.
pub(crate) type Trace = List<ErrorLabel>;

pub(crate) type Node = list::Node<ErrorLabel>;

pub(super) type Draft = list::Draft<ErrorLabel>;

/// All that a node holds besides its sites.
///
/// The node's frames are, innermost first: the decoded sites or the caller, and then its sites.
#[derive(Default)]
pub(crate) struct ErrorLabel {
    /// A detail, or else the message of the node's innermost frame.
    pub(super) value: Option<Value>,
    /// Where a function such as `context` was called.
    pub(super) caller: Option<&'static Location<'static>>,
    pub(super) kind: Option<ErrorKind>,
    /// Whether the value is a `Decoded`. Readers of frames ask this far more often than it is so.
    pub(super) is_decoded: bool,
    pub(super) rare: Option<Box<RareLabel>>,
}

/// The part of a label that few nodes have, boxed so that the others stay small.
#[derive(Default)]
pub(super) struct RareLabel {
    pub(super) branches: Vec<Error>,
    #[cfg(feature = "backtrace")]
    pub(super) backtrace: Option<Backtrace>,
    /// In a copy for a cache, the node that holds this one's value and backtrace.
    pub(super) original: Option<Trace>,
    pub(super) late_tail: Option<LateTail>,
    /// The copy of the tail that was made for a cache.
    pub(super) tail_without_fields: Option<Trace>,
}

impl RareLabel {
    fn take_list(&mut self) -> Option<Trace> {
        let branch = self.branches.pop().map(|branch| branch.trace);
        let copy = || self.original.take().or_else(|| self.tail_without_fields.take());
        branch.or_else(copy).or_else(|| self.late_tail.take()?.into_found())
    }
}

impl Node {
    /// Returns the kind that was set at this node.
    pub(crate) fn kind(&self) -> Option<ErrorKind> {
        self.label.kind
    }

    /// Returns the errors that were joined at this node.
    pub(crate) fn branches(&self) -> &[Error] {
        self.label.rare.as_ref().map_or(&[], |rare| &rare.branches)
    }

    /// Returns the standard error that this node holds.
    #[inline(never)]
    pub(crate) fn foreign_error(&self) -> Option<&(dyn StdError + Send + Sync + 'static)> {
        self.original().label.foreign_error()
    }

    /// Returns the node that this one is a copy of, or else this one.
    pub(super) fn original(&self) -> &Self {
        self.copied_from().map_or(self, Trace::head)
    }

    pub(super) fn copied_from(&self) -> Option<&Trace> {
        self.label.rare.as_ref()?.original.as_ref()
    }

    /// Returns the node's value, whatever its type.
    pub(super) fn held(&self) -> Option<&Value> {
        self.original().label.value.as_ref()
    }

    #[cfg(any(feature = "cache", feature = "serde"))]
    pub(crate) fn adds_no_frame_or_kind(&self) -> bool {
        self.frame_count() == 0 && self.kind().is_none()
    }

    #[inline(never)]
    pub(super) fn payload(&self) -> Option<Payload<'_>> {
        self.held()?.payload()
    }

    /// Returns the node's value, if it is a `V`.
    pub(super) fn value<V: 'static>(&self) -> Option<&V> {
        self.held()?.downcast_ref()
    }

    #[cfg(feature = "backtrace")]
    pub(super) fn backtrace(&self) -> Option<&Backtrace> {
        self.original().label.rare.as_ref()?.backtrace.as_ref()
    }
}

impl ErrorLabel {
    pub(super) fn foreign_error(&self) -> Option<&(dyn StdError + Send + Sync + 'static)> {
        match self.value.as_ref()?.payload()? {
            Payload::Error(error) => Some(error),
            Payload::Context(_) | Payload::Message(_) => None,
        }
    }

    /// Without `std`, returns the value if it is itself an error. With it, `raw/nested_drops.rs` sees
    /// to these and to every other value that owns one.
    #[inline]
    fn held_error(&self) -> Option<&Error> {
        let value = self.value.as_ref().filter(|_| cfg!(not(feature = "std")))?;
        value.downcast_ref().or_else(|| value.downcast_ref().map(|Attachment(error)| error))
    }

    #[cfg(feature = "backtrace")]
    #[cold]
    #[inline(never)]
    fn capture_backtrace(&mut self) {
        if let Some(backtrace) = Backtrace::capture() {
            self.rare.get_or_insert_default().backtrace = Some(backtrace);
        }
    }
}

impl Label for ErrorLabel {
    type Item = Site;

    const VACANT: Site = Site::NOWHERE;

    #[inline]
    fn may_own_lists(&self) -> bool {
        self.rare.is_some() || self.held_error().is_some()
    }

    #[inline]
    fn give_up_lists(node: &mut Node, orphans: &mut Vec<Trace>) {
        // With these handles waiting, the value's own is not the last.
        orphans.extend(node.label.held_error().map(|error| error.trace.clone()));
        if cfg!(not(feature = "std")) {
            node.late_tail();
        }
        if let Some(rare) = &mut node.label.rare {
            while let Some(list) = rare.take_list() {
                orphans.push(list);
            }
            node.label.rare = None;
        }
    }

    #[inline]
    fn held_tail(node: &Node) -> Option<&Trace> {
        node.late_tail()
    }

    #[inline]
    fn clear(&mut self) {
        // Every field is named, so that a new one does not compile until it is handled. A field that
        // stayed would show in the next failure that reuses the node. `give_up_lists` took `rare`.
        let Self { value, caller, kind, is_decoded, rare: _ } = self;
        *caller = None;
        *kind = None;
        *is_decoded = false;
        *value = None;
    }

    #[inline]
    fn take_spare() -> Option<Draft> {
        take_spare(Spares::take)
    }

    #[inline]
    fn keep_spare(node: Draft) {
        keep_spare(|spares| spares.keep(node));
    }
}

thread_spares!(Spares<ErrorLabel>);

/// The frame that an operation adds to an error.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    /// The site of a macro.
    Site(Site),
    /// The caller of a function, which has no function name or source text.
    Caller(&'static Location<'static>),
    /// No frame. A detail adds none, and a failure under a context leaves the frame to the context.
    NoFrame,
}

impl Step {
    #[inline]
    #[track_caller]
    pub(crate) fn caller() -> Self {
        Self::Caller(Location::caller())
    }
}

impl From<Option<Site>> for Step {
    #[inline]
    fn from(site: Option<Site>) -> Self {
        site.map_or(Self::NoFrame, Self::Site)
    }
}

impl Draft {
    #[inline]
    pub(super) fn at(step: Step) -> Self {
        let mut draft = Self::new();
        match step {
            Step::Site(site) => return draft.with_item(site),
            Step::Caller(caller) => draft.label().caller = Some(caller),
            Step::NoFrame => {}
        }
        draft
    }

    #[inline]
    pub(super) fn holding<V: Send + Sync + 'static, R: Role<V>>(mut self, value: V) -> Self {
        // A draft has no value to drop, which the compiler cannot see.
        mem::forget(self.label().value.replace(Value::new::<V, R>(value)));
        self
    }

    /// Makes this node the origin of a new error.
    #[inline]
    #[cfg_attr(not(feature = "backtrace"), expect(unused_mut))]
    pub(super) fn originate(mut self) -> Error {
        #[cfg(feature = "backtrace")]
        if !Backtrace::is_off() {
            self.label().capture_backtrace();
        }
        Error { trace: self.alone() }
    }

    /// Makes this node the new head of `error`.
    #[inline]
    pub(super) fn in_front_of(self, error: Error) -> Error {
        Error { trace: self.over(error.trace) }
    }
}
