//! Where a thread keeps freed memory for its next failures.

/// Declares a thread-local of spares, and the function `with_spares`, which visits it. That does
/// nothing once the thread is ending, or without `std`.
///
/// The spares are freed by their own destructor. One in another thread-local would not do: on some
/// targets these can be gone before it runs.
macro_rules! thread_spares {
    ($spares:ty) => {
        #[cfg(feature = "std")]
        #[inline]
        fn with_spares<R>(visit: impl FnOnce(&$spares) -> R) -> Option<R> {
            std::thread_local!(static SPARES: $spares = const { <$spares>::new() });
            SPARES.try_with(visit).ok()
        }

        #[cfg(not(feature = "std"))]
        fn with_spares<R>(_: impl FnOnce(&$spares) -> R) -> Option<R> {
            None
        }
    };
}

pub(crate) use thread_spares;
