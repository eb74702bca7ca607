//! A box of any type that can be downcast without a virtual call.

use alloc::boxed::Box;
use core::any::{Any, TypeId};

/// A `Box<dyn Any>` that keeps its type's id beside it, so that a cache's hit makes no call.
///
/// Invariant: `id` is that of the value in the box. Neither field is ever replaced.
pub(crate) struct Tagged<A: ?Sized = dyn Any> {
    id: TypeId,
    value: Box<A>,
}

impl Tagged {
    pub(crate) fn local<T: Any>(value: T) -> Self {
        Self { id: TypeId::of::<T>(), value: Box::new(value) }
    }
}

impl Tagged<dyn Any + Send + Sync> {
    pub(crate) fn shared<T: Any + Send + Sync>(value: T) -> Self {
        Self { id: TypeId::of::<T>(), value: Box::new(value) }
    }
}

impl<A: ?Sized> Tagged<A> {
    #[inline]
    pub(crate) fn downcast_ref<T: Any>(&self) -> Option<&T> {
        // SAFETY: the box holds a `T`, since the ids are equal.
        (self.id == TypeId::of::<T>()).then(|| unsafe { &*(&raw const *self.value).cast::<T>() })
    }
}
