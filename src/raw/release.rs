//! A destructor that owns its value.

use core::mem::ManuallyDrop;
use core::ops::{Deref, DerefMut};

/// A destructor that takes its value, where `Drop` only borrows it.
pub(crate) trait Release {
    fn release(self);
}

/// Holds a `T` and releases it when dropped. An `Option<T>` could do this safely, but would use up
/// the niche that keeps `Maybe<()>` to one word.
#[derive(Clone)]
pub(crate) struct Releasing<T: Release>(ManuallyDrop<T>);

impl<T: Release> Releasing<T> {
    #[inline]
    pub(crate) fn new(value: T) -> Self {
        Self(ManuallyDrop::new(value))
    }

    #[inline]
    pub(crate) fn into_inner(self) -> T {
        let mut this = ManuallyDrop::new(self);
        // SAFETY: `this` is neither dropped nor used again, so the value is taken once.
        unsafe { ManuallyDrop::take(&mut this.0) }
    }
}

impl<T: Release> Drop for Releasing<T> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: nothing uses the field after `drop`, and it has no drop glue of its own.
        unsafe { ManuallyDrop::take(&mut self.0) }.release();
    }
}

impl<T: Release> Deref for Releasing<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Release> DerefMut for Releasing<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}
