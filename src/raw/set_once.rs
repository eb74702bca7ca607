//! A place that is filled through a shared reference, without a lock, with or without `std`.

use alloc::boxed::Box;
use core::marker::PhantomData;
use core::ptr;
use core::sync::atomic::{AtomicPtr, Ordering};

/// Invariant: `value` is null, or comes from a box that this owns. Once it is not null, only `take`
/// changes it.
pub(crate) struct SetOnce<T> {
    value: AtomicPtr<T>,
    /// An `Arc`, since any thread may put a value in, and any may read or drop it.
    owns: PhantomData<triomphe::Arc<T>>,
}

impl<T> SetOnce<T> {
    pub(crate) const fn new() -> Self {
        Self { value: AtomicPtr::new(ptr::null_mut()), owns: PhantomData }
    }

    pub(crate) fn get(&self) -> Option<&T> {
        // SAFETY: by the invariant, and `take` cannot be called while `self` is borrowed.
        unsafe { self.value.load(Ordering::Acquire).as_ref() }
    }

    /// Puts `value` in, unless another thread was first.
    pub(crate) fn set(&self, value: T) {
        let (empty, new) = (ptr::null_mut(), Box::into_raw(Box::new(value)));
        if self.value.compare_exchange(empty, new, Ordering::AcqRel, Ordering::Acquire).is_err() {
            // SAFETY: no other thread has seen `new`.
            drop(unsafe { Box::from_raw(new) });
        }
    }

    pub(crate) fn take(&mut self) -> Option<T> {
        let value = ptr::NonNull::new(core::mem::replace(self.value.get_mut(), ptr::null_mut()))?;
        // SAFETY: by the invariant, and `self` no longer has the pointer.
        Some(*unsafe { Box::from_raw(value.as_ptr()) })
    }
}

impl<T> Drop for SetOnce<T> {
    fn drop(&mut self) {
        self.take();
    }
}
