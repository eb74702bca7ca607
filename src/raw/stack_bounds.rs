//! Asks the system where this thread's stack lies, which the standard library does not tell.
//!
//! Each `stack_bounds` returns the addresses of the stack, which grows toward the lowest, or else none.

use core::ops::Range;

#[cfg(all(target_os = "linux", not(miri)))]
pub(crate) fn stack_bounds() -> Range<usize> {
    // For the main thread, musl tells only the part that has been used so far.
    // SAFETY: it takes nothing and cannot fail.
    #[cfg(target_env = "musl")]
    if unsafe { libc::gettid() }.cast_unsigned() == std::process::id() {
        return 0..0;
    }
    let mut attributes = core::mem::MaybeUninit::uninit();
    let (mut lowest, mut bytes) = (core::ptr::null_mut(), 0);
    // SAFETY: the attributes are read and destroyed only if the first call has filled them in.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) == 0 {
            libc::pthread_attr_getstack(attributes.as_ptr(), &mut lowest, &mut bytes);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
        }
    }
    lowest.addr()..lowest.addr() + bytes
}

#[cfg(all(target_os = "macos", not(miri)))]
pub(crate) fn stack_bounds() -> Range<usize> {
    // SAFETY: these only read what the system knows of a living thread.
    let (highest, bytes) = unsafe {
        let thread = libc::pthread_self();
        (libc::pthread_get_stackaddr_np(thread).addr(), libc::pthread_get_stacksize_np(thread))
    };
    highest.saturating_sub(bytes)..highest
}

#[cfg(all(windows, not(miri)))]
pub(crate) fn stack_bounds() -> Range<usize> {
    // SAFETY: it only writes one word through each pointer.
    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn GetCurrentThreadStackLimits(lowest: &mut usize, highest: &mut usize);
    }
    let mut bounds = 0..0;
    GetCurrentThreadStackLimits(&mut bounds.start, &mut bounds.end);
    bounds
}

#[cfg(any(miri, not(any(target_os = "linux", target_os = "macos", windows))))]
pub(crate) fn stack_bounds() -> Range<usize> {
    0..0
}
