//! With `std`: we set a thread-local, and call `source()` and `Display` on the wrapper. If those
//! calls reach one of our errors, it sees the thread-local and answers in constant time, instead of
//! doing its usual work.

use core::any::Any;
use core::cell::Cell;
use core::error::Error as StdError;
use core::fmt::{self, Write};
use core::mem::ManuallyDrop;
use core::ptr;
use std::io;

use crate::error::node::{Node, Trace};

/// What this thread is asking a wrapper, or what one of our errors has answered.
#[derive(Clone, Copy, PartialEq)]
enum Probe {
    Off,
    /// Does `source()` reach one of ours?
    AskingWhether,
    /// Which one does it reach?
    AskingWhich,
    Reached,
    /// Does `Display` reach the error with this head?
    Displaying(*const Node),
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
pub(crate) fn may_hold_ours(error: &(impl StdError + 'static)) -> bool {
    // The commonest error of all has a `source()` that the compiler cannot see into.
    if let Some(error) = (error as &dyn Any).downcast_ref::<io::Error>() {
        return error.get_ref().is_some();
    }
    let _restore = Restore(PROBE.replace(Probe::AskingWhether));
    error.source().is_some() || PROBE.get() == Probe::Reached
}

/// Returns the error of ours to which `wrapper` forwards `source()`.
pub(crate) fn source_forwarded_to(wrapper: &(impl StdError + ?Sized)) -> Option<Trace> {
    let _restore = Restore(PROBE.replace(Probe::AskingWhich));
    let has_own_source = wrapper.source().is_some();
    ANSWER.with(|answer| answer.take()).filter(|_| !has_own_source)
}

/// Returns the error of ours inside `wrapper`, if the wrapper adds no text or source to it.
pub(crate) fn content(wrapper: &dyn StdError) -> Option<Trace> {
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
    let _restore = Restore(PROBE.replace(Probe::Displaying(trace.head())));
    let mut output = OnlyMark(false);
    (write!(output, "{wrapper}").is_ok() && output.0).then_some(trace)
}

/// For our `source()`: answers a probe if there is one, and tells whether there was.
pub(crate) fn answer_source(trace: &Trace) -> bool {
    match PROBE.get() {
        Probe::Off | Probe::Displaying(_) => return false,
        Probe::AskingWhich => ANSWER.with(|answer| answer.set(Some(trace.clone()))),
        Probe::AskingWhether | Probe::Reached => {}
    }
    PROBE.set(Probe::Reached);
    true
}

/// For our `Display`: returns what to write in answer to a probe, if there is one.
pub(crate) fn answer_display(trace: &Trace) -> Option<&'static str> {
    let is_asked = PROBE.get() == Probe::Displaying(trace.head());
    is_asked.then(|| str::from_utf8(core::slice::from_ref(&MARK)).unwrap_or_default())
}
