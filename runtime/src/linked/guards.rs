//! Values that act when they are dropped, for the ways out that have no expression to wrap.

use std::{mem, thread};

use super::call::{Call, start};
use super::endings;
use super::journal::Journal;
use super::returned;
use super::site::FAILS;
use super::source::{LOST, Source};

/// Lives while a macro runs. It is dropped only if the macro jumps, as `bail!` does.
pub struct InMacro {
    call: Call,
    source: Source,
    site: u64,
    handed_back: u32,
}

impl Call {
    /// Comes before a macro that may return.
    #[inline]
    pub fn in_macro(self, source: Source, site: u64) -> InMacro {
        InMacro { call: self, source, site, handed_back: returned::handed_back() }
    }
}

/// Wraps a macro, which did not jump if it gave a value.
#[inline]
pub fn past<T>(guard: InMacro, value: T) -> T {
    mem::forget(guard);
    value
}

impl Drop for InMacro {
    #[inline]
    fn drop(&mut self) {
        jump(self.call, self.source, self.site, self.handed_back);
    }
}

#[cold]
#[inline(never)]
extern "C" fn jump(call: Call, source: Source, site: u64, handed_back: u32) {
    let is_sure = handed_back == returned::handed_back() || source.has_records();
    let source = if is_sure { source } else { LOST };
    match site & FAILS {
        _ if thread::panicking() => {}
        0 => call.may_fail(source, site),
        _ => call.fail(source, site, ""),
    }
}

/// Hides what fails in a body that runs while another failure is on its way: a destructor, a conversion, or
/// the test of a `filter`.
pub struct Hiding(u32);

/// Begins such a body.
#[inline]
pub fn hiding() -> Hiding {
    Hiding(returned::height())
}

impl Drop for Hiding {
    #[inline]
    fn drop(&mut self) {
        if returned::height() != self.0 {
            hide(self.0);
        }
    }
}

#[cold]
#[inline(never)]
extern "C" fn hide(height: u32) {
    let _ = returned::pop_to(height);
}

/// Reports a test that panics, with the last failures on its thread.
pub struct InTest {
    last_entry_before: u32,
}

/// Begins a test of this `program`.
pub fn in_test(program: u32) -> InTest {
    start(program);
    InTest { last_entry_before: Journal::own().map_or(0, Journal::last_entry) }
}

impl Drop for InTest {
    fn drop(&mut self) {
        const MOST: usize = 16;
        let Some(journal) = Journal::own().filter(|_| thread::panicking()) else { return };
        let entries =
            journal.last_entries(journal.last_entry().wrapping_sub(self.last_entry_before));
        let mut steps = Vec::new();
        for entry in entries.filter(|entry| entry.thread == returned::thread()) {
            if steps.len() < MOST && !steps.contains(&entry.step) {
                steps.push(entry.step);
            }
        }
        endings::write(journal, endings::TEST_PANICKED, &steps);
    }
}
