//! The one way to find one of our errors inside a foreign one.
//!
//! All that a foreign error offers is `source()` and `Display`. We set a thread-local and call them.
//! If the call reaches one of our errors, that sees the thread-local and shows itself:
//!
//! | the wrapper | calls on our error | which then |
//! |---|---|---|
//! | has it as its source, as `#[source]` does | `deref` or `as_ref` | gives its list, not its typed value |
//! | is transparent, as `#[error(transparent)]`, `Arc`, `io::Error` and `Traced` are | `source()` | leaves its list in a thread-local |
//! | | `Display` | writes a mark, which proves that the wrapper adds no text |
//!
//! Each answer takes constant time, so a long run of wrappers is never followed by recursion.

use core::any::Any;
use core::cell::Cell;
use core::error::Error as StdError;
use core::fmt::{self, Write};
use core::mem::ManuallyDrop;
use core::ptr;
use std::io;

use super::node::{Node, Trace};
use super::sources::Link;

/// What this thread is asking a wrapper, or what one of our errors has answered.
#[derive(Clone, Copy, PartialEq)]
enum Probe {
    Off,
    /// What is the source?
    Source,
    /// Is `source()` forwarded to one of ours?
    WhetherForwarded,
    /// To which one is it forwarded?
    WhereForwarded,
    /// The answer to either: it is.
    Forwarded,
    /// Is `Display` forwarded to the error with this head?
    Display(*const Node),
}

std::thread_local! {
    static PROBE: Cell<Probe> = const { Cell::new(Probe::Off) };
    // With no destructor, this works while a thread ends. It is empty between probes.
    static ANSWER: ManuallyDrop<Cell<Option<Trace>>> =
        const { ManuallyDrop::new(Cell::new(None)) };
}

/// What an error writes under a probe. Only its address matters, which a copy does not have.
static MARK: u8 = b'?';

/// Puts the earlier state back, even if the wrapper's code panics.
struct Restore(Probe);

impl Drop for Restore {
    #[inline]
    fn drop(&mut self) {
        PROBE.set(self.0);
    }
}

/// Returns `false` if `error` has no source and forwards to none of our errors. For most types
/// the compiler works this out, and leaves no code.
#[inline]
pub(super) fn may_hold_ours(error: &(impl StdError + 'static)) -> bool {
    // The commonest error of all has a `source()` that the compiler cannot see into.
    if let Some(error) = (error as &dyn Any).downcast_ref::<io::Error>() {
        return error.get_ref().is_some();
    }
    let _restore = Restore(PROBE.replace(Probe::WhetherForwarded));
    error.source().is_some() || PROBE.get() == Probe::Forwarded
}

/// Returns the source of `wrapper`. If that is one of our errors, it comes as a [`Trace`].
pub(super) fn source_of(wrapper: Link<'_>) -> Option<Link<'_>> {
    let _restore = Restore(PROBE.replace(Probe::Source));
    wrapper.source()
}

/// Returns the error of ours to which `wrapper` forwards `source()`.
pub(super) fn source_forwarded_to(wrapper: &(impl StdError + ?Sized)) -> Option<Trace> {
    let _restore = Restore(PROBE.replace(Probe::WhereForwarded));
    let has_own_source = wrapper.source().is_some();
    ANSWER.with(|answer| answer.take()).filter(|_| !has_own_source)
}

/// Returns the error of ours inside `wrapper`, if the wrapper adds no text or source to it.
pub(super) fn behind_transparent(wrapper: &dyn StdError) -> Option<Trace> {
    /// Accepts the mark once, and nothing else.
    struct OnlyMark(bool);

    impl Write for OnlyMark {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            if text.is_empty() {
                return Ok(());
            }
            self.0 = !self.0 && ptr::eq(text.as_ptr(), &MARK);
            if self.0 { Ok(()) } else { Err(fmt::Error) }
        }
    }

    let trace = source_forwarded_to(wrapper)?;
    let _restore = Restore(PROBE.replace(Probe::Display(trace.head())));
    let mut output = OnlyMark(false);
    (write!(output, "{wrapper}").is_ok() && output.0).then_some(trace)
}

/// For our `deref`: tells whether it must give the list, and not the typed value.
pub(super) fn wants_list() -> bool {
    PROBE.get() != Probe::Off
}

/// For our `source()`: answers a probe if there is one, and tells whether there was.
pub(super) fn answer_source(trace: &Trace) -> bool {
    match PROBE.get() {
        Probe::Off | Probe::Source | Probe::Display(_) => return false,
        Probe::WhereForwarded => ANSWER.with(|answer| answer.set(Some(trace.clone()))),
        Probe::WhetherForwarded | Probe::Forwarded => {}
    }
    PROBE.set(Probe::Forwarded);
    true
}

/// For our `Display`: returns what to write in answer to a probe, if there is one.
pub(crate) fn answer_display(trace: &Trace) -> Option<&'static str> {
    let is_asked = PROBE.get() == Probe::Display(trace.head());
    is_asked.then(|| str::from_utf8(core::slice::from_ref(&MARK)).unwrap_or_default())
}
