//! The calls that the rewriter puts around expressions. Each gives back its value, whatever its type.
//!
//! The `()` that several take first is the place for an assignment that must come before the value.

use std::any::type_name;
use std::future::IntoFuture;
use std::task::Poll;

use super::endings::{CAUGHT, RESUMED};
use super::failing::{forget, keep_inside, note_panic};
use super::function::Function;
use super::journal::Journal;
use super::raw::{is_err, polled};
use super::returned;
use super::source::{NONE, Source, now};
use super::type_names::{is_result, may_hold_result};

/// One run of a [`Function`].
#[derive(Clone, Copy)]
pub struct Call {
    pub(super) function: &'static Function,
    pub(super) entered_at: u32,
}

/// Begins `main`. The journal tells the tool that this `program` has started, even if nothing fails.
pub fn start(program: u32) {
    if let Some(journal) = Journal::own() {
        journal.set_program(program);
    }
}

/// Begins a body.
#[inline]
pub fn enter(function: &'static Function) -> Call {
    Call { function, entered_at: returned::height() }
}

/// Is [`enter`] for a method that its standard namesake may call again after a failure, before it fails
/// with an error of its own. `BufWriter::write` does so after `Interrupted`.
#[inline]
pub fn enter_again(function: &'static Function) -> Call {
    let call = enter(function);
    if call.entered_at != 0 {
        returned::pass_over(function.key);
    }
    call
}

/// Runs statements before a value, as a block would, but keeps the value's temporaries alive.
#[inline]
pub fn second<T>(_: (), value: T) -> T {
    value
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

/// Wraps a call of `catch_unwind`.
#[inline]
pub fn caught<T>(value: T) -> T {
    if is_err(&value) {
        note_panic(CAUGHT);
    }
    value
}

/// Wraps the argument of a `resume_unwind`, in a function that also catches.
#[inline]
pub fn resumed<T>(panic: T) -> T {
    note_panic(RESUMED);
    panic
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
            self.fail_if_recorded(source, site, type_name::<T>());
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

    /// As [`keep`](Self::keep), but a success gives the source of the result inside it.
    #[inline]
    pub fn keep_nested<T>(
        self,
        _: (),
        value: T,
        source: Source,
        site: u64,
        slot: &mut Source,
    ) -> T {
        if !is_err(&value) && source.has_records() {
            *slot = keep_inside(source, site, "");
        } else {
            self.keep_place(&value, source, site, slot);
        }
        value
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
}

#[inline]
fn keep_layered(source: Source, site: u64, name: &'static str) -> Source {
    if may_hold_result(name) { keep_inside(source, site, name) } else { NONE }
}
