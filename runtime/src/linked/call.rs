//! The calls that the rewriter puts around expressions. Each gives back its value, whatever its type.
//!
//! The `()` that several take first is the place for an assignment that must come before the value.

use std::any::type_name;
use std::future::IntoFuture;
use std::task::Poll;

use super::claim::{path_of, recorded_path};
use super::endings;
use super::journal::{Journal, PASSED, RECEIVED};
use super::raw::{is_err, polled};
use super::returned::{self, Record};
use super::site::{
    self, ASYNC, CONVERTS, ENDS_MAIN, ENDS_TEST, GIVES_UP, HANDS_ERROR, HANDS_ITEM, HIDES_ITEM,
    OWN, RECEIVES, ROW,
};
use super::source::{LOST, NONE, Source, now};
use super::type_names::{is_result, may_hold_result};

/// A function, a closure or an `async` block.
pub struct Function {
    /// The path of its module.
    pub module: &'static str,
    /// Lines, after an empty one: its name, its file, `workspace` or nothing, and `line:column:code` for
    /// each site.
    pub table: &'static str,
    /// What a site that calls it says: see [`key`](super::site::key).
    pub key: u32,
    /// Gives the name of its return type.
    pub returns: fn() -> &'static str,
}

/// Stands for the name of a return type that is not written.
pub fn unnamed() -> &'static str {
    ""
}

/// One run of a [`Function`].
#[derive(Clone, Copy)]
pub struct Call {
    function: &'static Function,
    entered_at: u32,
}

/// Begins `main`. The journal tells the tool that the program has started, even if nothing fails.
pub fn start() {
    Journal::own();
}

/// Begins a body.
#[inline]
pub fn enter(function: &'static Function) -> Call {
    Call { function, entered_at: returned::height() }
}

/// Wraps the last operand of a call, so that what failed in the operands is not taken for the call's.
#[inline]
pub fn mark<T>(value: T, before: &mut Source) -> T {
    *before = now();
    value
}

/// Wraps a result whose error is dropped unseen.
#[inline]
pub fn handled<T>(before: Source, value: T) -> T {
    if is_err(&value) {
        forget(before);
    }
    value
}

#[cold]
#[inline(never)]
fn forget(before: Source) {
    let newest = before.height().and_then(|height| returned::pop_to(height).next());
    if let Some((record, journal)) = newest.and_then(|it| Some((it, Journal::own()?))) {
        journal.mark_handled(record.path.entry());
    }
}

/// An `Option` or a `Poll`.
pub trait Layer {
    /// What it may hold.
    type Inner;

    /// Returns what it holds.
    fn inner(&self) -> Option<&Self::Inner>;
}

impl<T> Layer for Option<T> {
    type Inner = T;

    #[inline]
    fn inner(&self) -> Option<&T> {
        self.as_ref()
    }
}

impl<T> Layer for Poll<T> {
    type Inner = T;

    #[inline]
    fn inner(&self) -> Option<&T> {
        if let Poll::Ready(inner) = self { Some(inner) } else { None }
    }
}

impl Call {
    /// Wraps the operand of a `?`, or a value that is returned.
    #[inline]
    pub fn leave<T>(self, _: (), value: T, source: Source, site: u64) -> T {
        if is_err(&value) {
            self.fail(source, site, type_name::<T>());
        }
        value
    }

    /// Wraps an `Option` or a `Poll` that is returned.
    #[inline]
    pub fn leave_in_one<T: Layer>(self, _: (), value: T, source: Source, site: u64) -> T {
        if matches!(value.inner(), Some(inner) if is_err(inner)) {
            self.fail(source, site, type_name::<T>());
        }
        value
    }

    /// Wraps a `Poll` of an `Option` that is returned.
    #[inline]
    pub fn leave_in_two<T>(
        self,
        _: (),
        value: Poll<Option<T>>,
        source: Source,
        site: u64,
    ) -> Poll<Option<T>> {
        if matches!(&value, Poll::Ready(Some(inner)) if is_err(inner)) {
            self.fail(source, site, type_name::<T>());
        }
        value
    }

    /// Wraps the operand of a `?` that may be a `Poll`, whose inside only a record can tell.
    #[inline]
    pub fn leave_polled<T>(self, _: (), value: T, source: Source, site: u64) -> T {
        if is_err(&value) {
            self.fail(source, site, type_name::<T>());
        } else if !is_result::<T>() && (source.is_path() || source.has_records()) {
            if let Some(path) = recorded_path(source, site, type_name::<T>()) {
                self.may_fail(path, site);
            }
        }
        value
    }

    /// Wraps a value that is kept or looked into, and puts its source in `slot`.
    #[inline]
    pub fn keep<T>(self, _: (), value: T, source: Source, site: u64, slot: &mut Source) -> T {
        self.keep_place(&value, source, site, slot);
        value
    }

    /// As [`keep`](Self::keep), for a value that must not be moved.
    #[inline(always)]
    pub fn keep_place<T>(self, value: &T, source: Source, site: u64, slot: &mut Source) {
        *slot = if is_err(value) {
            self.keep_failure(source, site, type_name::<T>())
        } else if is_result::<T>() || source == NONE || source == now() {
            NONE
        } else {
            keep_layered(source, site, type_name::<T>())
        };
    }

    /// Wraps the argument of a `block_on`, and puts the source of its output in `slot`.
    pub async fn keep_output<F: IntoFuture>(
        self,
        future: F,
        site: u64,
        slot: &mut Source,
    ) -> F::Output {
        let mut before = NONE;
        let output = polled(future, &mut before).await;
        self.keep((), output, before, site, slot)
    }

    /// Wraps the receiver of an `unwrap` or an `expect`.
    #[inline]
    pub fn unwrap<T>(self, _: (), value: T, source: Source, site: u64) -> T {
        self.unwrap_place(&value, source, site);
        value
    }

    /// Comes before an `unwrap` or an `expect` whose receiver must not be moved.
    #[inline(always)]
    pub fn unwrap_place<T>(self, value: &T, source: Source, site: u64) {
        if is_err(value) {
            self.panic(source, site, type_name::<T>());
        }
    }

    /// Returns `site` with a key that a record can have.
    fn resolved(self, site: u64) -> u64 {
        let callee = site::callee(site);
        if callee & !ASYNC != OWN {
            return site;
        }
        site::calling(self.function.key & !ASYNC | callee & ASYNC, site as u32 as u64)
    }

    fn step(
        self,
        journal: &Journal,
        path: Source,
        kind: u32,
        site: u64,
        result: &'static str,
    ) -> u32 {
        let function = (self.function.module, self.function.table);
        journal.step(path.step(), (kind, (site & ROW) as u32), function, result)
    }

    /// Records that a failure leaves. `result` is the name of its type before any conversion.
    #[cold]
    #[inline(never)]
    pub(super) fn fail(self, source: Source, site: u64, result: &'static str) {
        let Some(journal) = Journal::own() else { return };
        let path = path_of(journal, source, self.resolved(site), result);
        let returns = match (self.function.returns)() {
            "" if site & CONVERTS == 0 => result,
            declared => declared,
        };
        let step = self.step(journal, path, PASSED, site, returns);
        self.push(
            Source::path(step, journal.announce(path.entry(), step, returned::thread())),
            returns,
        );
        if site & (ENDS_MAIN | ENDS_TEST) != 0 {
            let ending =
                if site & ENDS_MAIN != 0 { endings::LEFT_MAIN } else { endings::LEFT_TEST };
            endings::write(journal, ending, &[step]);
        }
    }

    /// Records the path of what may be a failure. It is announced when a caller sees that it is one.
    #[cold]
    #[inline(never)]
    pub(super) fn may_fail(self, source: Source, site: u64) {
        let Some(journal) = Journal::own() else { return };
        let (path, returns) =
            (path_of(journal, source, self.resolved(site), ""), (self.function.returns)());
        let step = self.step(journal, path, PASSED, site, returns);
        self.push(Source::path(step, path.entry()), returns);
        // The status will tell.
        if site & ENDS_MAIN != 0 {
            endings::write(journal, endings::LEFT_MAIN, &[step]);
        }
    }

    fn push(self, path: Source, returns: &'static str) {
        returned::push(Record {
            entered_at: self.entered_at,
            key: self.function.key,
            returns,
            path,
        });
    }

    #[cold]
    #[inline(never)]
    fn keep_failure(self, source: Source, site: u64, result: &'static str) -> Source {
        let Some(journal) = Journal::own() else { return NONE };
        let mut path = path_of(journal, source, self.resolved(site), result);
        let has_frames = !journal.has_only_begun(path.step());
        let shown = if site & RECEIVES != 0 && (has_frames || site & GIVES_UP != 0) {
            Some(self.step(journal, path, RECEIVED, site, result))
        } else {
            Some(path.step()).filter(|_| has_frames && path.entry() == 0)
        };
        if let Some(shown) = shown {
            path = Source::path(
                path.step(),
                journal.announce(path.entry(), shown, returned::thread()),
            );
        }
        if site & HANDS_ERROR != 0 {
            returned::hand(path);
        }
        path
    }

    #[cold]
    #[inline(never)]
    fn panic(self, source: Source, site: u64, result: &'static str) {
        let Some(journal) = Journal::own() else { return };
        let path = path_of(journal, source, self.resolved(site), result);
        let step = self.step(journal, path, PASSED, site, result);
        journal.announce(path.entry(), step, returned::thread());
        endings::write(journal, endings::UNWRAPPED, &[step]);
    }
}

#[inline]
fn keep_layered(source: Source, site: u64, name: &'static str) -> Source {
    if may_hold_result(name) { keep_inside(source, site, name) } else { NONE }
}

#[cold]
#[inline(never)]
fn keep_inside(source: Source, site: u64, name: &'static str) -> Source {
    let kept = if source.height().is_some() {
        recorded_path(source, site, name).unwrap_or(NONE)
    } else {
        source
    };
    if site & (HANDS_ITEM | HIDES_ITEM) == 0 || !kept.is_path() {
        return kept;
    }
    // The closure may handle the failure, so only its own record can carry the path on.
    if site & HANDS_ITEM != 0 {
        returned::hand(kept);
    }
    LOST
}
