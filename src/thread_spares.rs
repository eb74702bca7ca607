//! Where a thread keeps freed memory for its next failures.

/// Whether a thread-local with no destructor is known to last until its thread is gone. Where
/// thread-locals use keys, as on Android, it may be gone before another's destructor can empty it. So
/// nothing is kept there.
#[cfg(feature = "std")]
pub(crate) const CAN_KEEP: bool = cfg!(any(
    all(target_os = "linux", not(target_env = "ohos")),
    target_os = "freebsd",
    target_vendor = "apple",
    all(target_vendor = "pc", target_env = "msvc"),
    all(target_family = "wasm", not(target_feature = "atomics")),
));

/// Declares a thread-local of spares, and the functions `take_spare` and `keep_spare`, which visit it.
///
/// Each use of a thread-local with a destructor checks, with a jump, that the destructor is registered
/// and has not run. So the spares have none. A second thread-local, which is used only once, calls their
/// method `free` when the thread ends.
#[cfg(feature = "std")]
macro_rules! thread_spares {
    ($spares:ty) => {
        std::thread_local! {
            static SPARES: core::mem::ManuallyDrop<$spares> =
                const { core::mem::ManuallyDrop::new(<$spares>::new()) };
            static WILL_BE_FREED: core::cell::Cell<bool> = const { core::cell::Cell::new(false) };
        }

        #[inline]
        fn take_spare<R>(take: impl FnOnce(&$spares) -> Option<R>) -> Option<R> {
            $crate::thread_spares::CAN_KEEP.then(|| SPARES.try_with(|spares| take(spares)).ok()?)?
        }

        /// Does not call `keep` once the thread is ending.
        #[inline]
        fn keep_spare(keep: impl FnOnce(&$spares)) {
            let is_ready = || WILL_BE_FREED.try_with(core::cell::Cell::get) == Ok(true);
            if $crate::thread_spares::CAN_KEEP && (is_ready() || free_spares_at_exit()) {
                _ = SPARES.try_with(|spares| keep(spares));
            }
        }

        /// Returns `false` if it is too late for that.
        #[cold]
        #[inline(never)]
        fn free_spares_at_exit() -> bool {
            struct FreeOnDrop;

            impl Drop for FreeOnDrop {
                fn drop(&mut self) {
                    _ = WILL_BE_FREED.try_with(|flag| flag.set(false));
                    _ = SPARES.try_with(|spares| spares.free());
                }
            }

            std::thread_local!(static OWNER: FreeOnDrop = const { FreeOnDrop });
            OWNER.try_with(|_| _ = WILL_BE_FREED.try_with(|flag| flag.set(true))).is_ok()
        }
    };
}

/// Without thread-locals, nothing is kept.
#[cfg(not(feature = "std"))]
macro_rules! thread_spares {
    ($spares:ty) => {
        fn take_spare<R>(_: impl FnOnce(&$spares) -> Option<R>) -> Option<R> {
            None
        }

        fn keep_spare(_: impl FnOnce(&$spares)) {}
    };
}

pub(crate) use thread_spares;
