//! A future that changes the output of another.
//!
//! An `async` block could, but it is never `Unpin`, and it takes room for the other future twice.

use alloc::boxed::Box;
use core::mem;
use core::pin::Pin;
use core::task::{Context, Poll};

/// Invariant: `future` is pinned whenever this is. There is no `Drop` and no `Unpin` of our own.
pub(crate) struct MapOutput<F, Map> {
    future: F,
    map: Map,
}

impl<F, Map> MapOutput<F, Map> {
    #[inline]
    pub(crate) fn new(future: F, map: Map) -> Self {
        Self { future, map }
    }
}

impl<F: Future, Map: Copy + FnOnce(F::Output) -> F::Output> Future for MapOutput<F, Map> {
    type Output = F::Output;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        let map = self.map;
        // SAFETY: by the invariant.
        unsafe { self.map_unchecked_mut(|this| &mut this.future) }.poll(context).map(map)
    }
}

/// A `Pin<Box<dyn Future>>`.
pub trait BoxedFuture: Future {
    /// Puts a [`MapOutput`] around the future, in a new box.
    fn map_output<With: Copy + Send + Sync + 'static>(
        self,
        map: fn(Self::Output, With) -> Self::Output,
        with: With,
    ) -> Self;
}

macro_rules! boxed_futures {
    ($([$($bounds:tt)*]),*) => {$(
        impl<'a, T> BoxedFuture for Pin<Box<dyn Future<Output = T> $($bounds)* + 'a>> {
            #[inline]
            fn map_output<With: Copy + Send + Sync + 'static>(
                self,
                map: fn(T, With) -> T,
                with: With,
            ) -> Self {
                let mapped: Pin<Box<dyn Future<Output = T> $($bounds)* + '_>> =
                    Box::pin(MapOutput::new(self, move |output| map(output, with)));
                // SAFETY: only a lifetime changes. The compiler would ask that `T` outlives `'a`, but the
                // box holds no `T`: just the future, which lasts for `'a`, and two values that borrow nothing.
                unsafe { mem::transmute(mapped) }
            }
        }
    )*};
}

boxed_futures!([], [+ Send], [+ Send + Sync]);
