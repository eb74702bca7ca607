//! A set in a `static`, which threads add to without a lock, with or without `std`.

use alloc::boxed::Box;
use core::ptr;
use core::sync::atomic::{AtomicPtr, Ordering};

/// Keeps each value until the process ends, so it suits only values whose number the program's text
/// bounds, such as one for each type.
///
/// Invariant: `newest` is null, or points to a leaked entry that is never written again.
pub(crate) struct AppendOnly<T: 'static> {
    newest: AtomicPtr<Entry<T>>,
}

struct Entry<T: 'static> {
    value: T,
    older: Option<&'static Entry<T>>,
}

impl<T: Send + Sync> AppendOnly<T> {
    pub(crate) const fn new() -> Self {
        Self { newest: AtomicPtr::new(ptr::null_mut()) }
    }

    #[inline]
    pub(crate) fn find(&self, is_wanted: impl Fn(&T) -> bool) -> Option<&'static T> {
        // SAFETY: by the invariant.
        let newest = unsafe { self.newest.load(Ordering::Acquire).as_ref() };
        core::iter::successors(newest, |entry| entry.older)
            .map(|entry| &entry.value)
            .find(|value| is_wanted(value))
    }

    /// Adds `value`. Threads that both fail to find a value may both add it.
    #[cold]
    pub(crate) fn add(&self, value: T) -> &'static T {
        let entry = Box::into_raw(Box::new(Entry { value, older: None }));
        _ = self.newest.fetch_update(Ordering::AcqRel, Ordering::Acquire, |older| {
            // SAFETY: no other thread can see `entry` yet, and `older` is as the invariant says.
            unsafe { (*entry).older = older.as_ref() };
            Some(entry)
        });
        // SAFETY: the entry is never freed or written again.
        unsafe { &(*entry).value }
    }
}
