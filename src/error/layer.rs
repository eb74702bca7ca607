//! What a node of an error's list holds, and how one is added.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::mem;
use core::panic::Location;

use super::Error;
#[cfg(feature = "backtrace")]
use crate::backtrace::Backtrace;
use crate::kind::ErrorKind;
use crate::list::{self, Draft, Label, List, Spares};
use crate::payload::{Payload, Role};
use crate::raw::Value;
#[cfg(feature = "serde")]
use crate::site::DecodedSite;
use crate::site::Site;

/// An error's list. This is also what foreign code holds as a `dyn Error`, and what we look for
/// when a foreign error comes back.
pub(crate) type Trace = List<Layer>;

pub(crate) type Node = list::Node<Layer>;

/// The label of a node. The node's frames are, innermost first: the decoded sites or the caller,
/// and then the items. The value is the message of the innermost.
#[derive(Default)]
pub(crate) struct Layer {
    pub(crate) value: Option<Value>,
    pub(crate) caller: Option<&'static Location<'static>>,
    pub(crate) kind: Option<ErrorKind>,
    pub(crate) extras: Option<Box<Extras>>,
}

/// What few nodes have, boxed so that the others stay small.
#[derive(Default)]
pub(crate) struct Extras {
    pub(crate) branches: Vec<Error>,
    /// Innermost first.
    #[cfg(feature = "serde")]
    pub(crate) decoded: Vec<DecodedSite>,
    #[cfg(feature = "backtrace")]
    pub(crate) backtrace: Option<Backtrace>,
}

impl Layer {
    pub(crate) fn payload(&self) -> Option<Payload<'_>> {
        self.value.as_ref().map(Value::payload)
    }

    pub(crate) fn branches(&self) -> &[Error] {
        self.extras.as_ref().map_or(&[], |extras| &extras.branches)
    }

    #[cfg(feature = "backtrace")]
    pub(crate) fn backtrace(&self) -> Option<&Backtrace> {
        self.extras.as_ref()?.backtrace.as_ref()
    }

    #[cfg(feature = "backtrace")]
    #[cold]
    #[inline(never)]
    fn capture_backtrace(&mut self) {
        if let Some(backtrace) = Backtrace::capture() {
            self.extras.get_or_insert_default().backtrace = Some(backtrace);
        }
    }
}

impl Label for Layer {
    type Item = &'static Site;

    const VACANT: &'static Site = &Site::new("", 0, 0, "", || "");

    #[inline(always)]
    fn clear(&mut self, orphans: &mut Vec<Trace>) {
        self.caller = None;
        self.kind = None;
        self.value = None;
        if let Some(extras) = self.extras.take() {
            orphans.extend(extras.branches.into_iter().map(|branch| branch.trace));
        }
    }

    #[inline(always)]
    fn try_clear(&mut self) -> bool {
        let is_plain = self.extras.is_none() && !self.value.as_ref().is_some_and(Value::needs_drop);
        if is_plain {
            mem::forget(mem::take(self));
        }
        is_plain
    }

    #[cfg(feature = "std")]
    #[inline(always)]
    fn with_spares<R>(visit: impl FnOnce(&Spares<Self>) -> R) -> Option<R> {
        std::thread_local!(static SPARES: Spares<Layer> = const { Spares::new() });
        SPARES.try_with(visit).ok()
    }

    #[cfg(not(feature = "std"))]
    fn with_spares<R>(_: impl FnOnce(&Spares<Self>) -> R) -> Option<R> {
        None
    }
}

/// The frame that a step adds.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    /// A macro's.
    Site(&'static Site),
    /// A function's, which knows only where it was called.
    Caller(&'static Location<'static>),
    /// None, because the context that goes on top of this node has the step's one frame.
    Silent,
}

impl Step {
    #[inline(always)]
    #[track_caller]
    pub(crate) fn caller() -> Self {
        Self::Caller(Location::caller())
    }
}

impl Draft<Layer> {
    #[inline(always)]
    pub(crate) fn at(step: Step) -> Self {
        let mut draft = Self::new();
        match step {
            Step::Site(site) => return draft.with_item(site),
            Step::Caller(caller) => draft.label().caller = Some(caller),
            Step::Silent => {}
        }
        draft
    }

    #[inline(always)]
    pub(crate) fn holding<V: Send + Sync + 'static, R: Role<V>>(mut self, value: V) -> Self {
        // A draft has no value to drop, which the compiler cannot see.
        mem::forget(self.label().value.replace(Value::new::<V, R>(value)));
        self
    }

    /// Makes this node the origin of a new error.
    #[inline(always)]
    #[cfg_attr(not(feature = "backtrace"), expect(unused_mut))]
    pub(crate) fn originate(mut self) -> Error {
        #[cfg(feature = "backtrace")]
        if !Backtrace::is_off() {
            self.label().capture_backtrace();
        }
        Error { trace: self.alone() }
    }

    /// Makes this node the new head of `error`.
    #[inline(always)]
    pub(crate) fn extend(self, error: Error) -> Error {
        Error { trace: self.over(error.trace) }
    }
}
