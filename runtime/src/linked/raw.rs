//! All the `unsafe`: mapping a file, reading a variable without allocating, telling an `Err` of any type,
//! and polling a future in place.

use std::any::type_name;
use std::ffi::c_void;
use std::fs::File;
use std::future::{Future, IntoFuture};
use std::mem;
use std::pin::Pin;
use std::sync::atomic::AtomicU64;
use std::task::{Context, Poll};

use super::claim::after_timeout;
use super::source::{Source, now};
use super::type_names::{is_known_timeout, is_result};

/// Tells whether `value` is a `Result`, and an `Err`.
#[inline(always)]
pub fn is_err<T>(value: &T) -> bool {
    if !is_result::<T>() || mem::size_of::<mem::Discriminant<T>>() != mem::size_of::<isize>() {
        return false;
    }
    let variant = mem::discriminant(value);
    // SAFETY: the discriminant of a `Result` is an integer, of the size that was just checked.
    unsafe { *(&variant as *const mem::Discriminant<T> as *const isize) == 1 }
}

/// A future that notes the height of the stack before each poll, since other tasks run between two.
/// `TIMEOUT` is the key of the `timeout` that made it, or 0.
pub struct Polled<'a, F, const TIMEOUT: u32> {
    future: F,
    before: &'a mut Source,
}

/// Wraps the operand of an `.await`.
#[inline]
pub fn polled<F: IntoFuture>(future: F, before: &mut Source) -> Polled<'_, F::IntoFuture, 0> {
    polled_timeout(future, before)
}

/// Is [`polled`] for the call of a `timeout` with this key, whose site names the future inside it.
#[inline]
pub fn polled_timeout<const KEY: u32, F: IntoFuture>(
    future: F,
    before: &mut Source,
) -> Polled<'_, F::IntoFuture, KEY> {
    Polled { future: future.into_future(), before }
}

impl<F: Future, const TIMEOUT: u32> Future for Polled<'_, F, TIMEOUT> {
    type Output = F::Output;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        // SAFETY: `future` is never moved out, and `Polled` has no `Drop` or `Unpin` of its own.
        let (future, before) = unsafe {
            let this = self.get_unchecked_mut();
            (Pin::new_unchecked(&mut this.future), &mut *this.before)
        };
        *before = now();
        if TIMEOUT == 0 || is_known_timeout(type_name::<F>()) {
            return future.poll(context);
        }
        future.poll(context).map(|output| {
            if before.has_records() {
                *before =
                    after_timeout(*before, TIMEOUT, is_err(&output).then(type_name::<F::Output>));
            }
            output
        })
    }
}

/// A file as memory that other processes see, and that outlasts a crash of this one.
pub struct Mapping<const WORDS: usize> {
    start: *mut c_void,
}

// SAFETY: the memory is reached only as atomics.
unsafe impl<const WORDS: usize> Send for Mapping<WORDS> {}
// SAFETY: as above.
unsafe impl<const WORDS: usize> Sync for Mapping<WORDS> {}

impl<const WORDS: usize> Mapping<WORDS> {
    /// Returns `None` if the file does not have so many words, or the system refuses.
    pub fn of(file: &File) -> Option<Self> {
        if file.metadata().ok()?.len() < WORDS as u64 * 8 {
            return None;
        }
        system::map(file, WORDS * 8).map(|start| Self { start })
    }

    pub fn words(&self) -> &[AtomicU64; WORDS] {
        // SAFETY: these words are mapped, from the start of a page, until `self` is dropped.
        unsafe { &*self.start.cast() }
    }
}

impl<const WORDS: usize> Drop for Mapping<WORDS> {
    fn drop(&mut self) {
        // SAFETY: this is what `map` gave, and nothing borrows it any longer.
        unsafe { system::unmap(self.start, WORDS * 8) };
    }
}

pub use self::system::with_variable;

#[cfg(unix)]
mod system {
    use std::ffi::{CStr, c_char, c_int, c_void};
    use std::fs::File;
    use std::io::Write;
    use std::os::unix::io::AsRawFd;

    #[cfg(any(target_env = "gnu", target_os = "android"))]
    type Offset = std::ffi::c_long;
    #[cfg(not(any(target_env = "gnu", target_os = "android")))]
    type Offset = i64;

    const READ_AND_WRITE: c_int = 3;
    const SHARED: c_int = 1;

    extern "C" {
        fn getenv(name: *const c_char) -> *const c_char;
        fn mmap(
            at: *mut c_void,
            bytes: usize,
            access: c_int,
            flags: c_int,
            file: c_int,
            offset: Offset,
        ) -> *mut c_void;
        fn munmap(at: *mut c_void, bytes: usize) -> c_int;
    }

    pub fn map(file: &File, bytes: usize) -> Option<*mut c_void> {
        let anywhere = std::ptr::null_mut();
        // SAFETY: a new mapping, at an address that the system chooses, touches no memory in use.
        let start = unsafe { mmap(anywhere, bytes, READ_AND_WRITE, SHARED, file.as_raw_fd(), 0) };
        (start as isize != -1).then_some(start)
    }

    pub unsafe fn unmap(start: *mut c_void, bytes: usize) {
        munmap(start, bytes);
    }

    /// Allocates nothing, since the program may count its allocations, or be inside its allocator.
    pub fn with_variable<T>(name: &str, read: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let mut terminated = [0_u8; 64];
        (&mut terminated[..63]).write_all(name.as_bytes()).ok()?;
        // SAFETY: the name ends in a zero. Who changes the environment must see that no thread reads it.
        let value =
            unsafe { getenv(terminated.as_ptr().cast()).as_ref().map(|it| CStr::from_ptr(it)) };
        read(value?.to_str().ok()?)
    }
}

#[cfg(windows)]
mod system {
    use std::ffi::c_void;
    use std::fs::File;
    use std::os::windows::io::AsRawHandle;
    use std::ptr::null;

    const PAGE_READWRITE: u32 = 4;
    const FILE_MAP_WRITE: u32 = 2;

    #[link(name = "kernel32")]
    extern "system" {
        fn CreateFileMappingW(
            file: *mut c_void,
            security: *const c_void,
            access: u32,
            size_high: u32,
            size_low: u32,
            name: *const u16,
        ) -> *mut c_void;
        fn MapViewOfFile(
            mapping: *mut c_void,
            access: u32,
            offset_high: u32,
            offset_low: u32,
            bytes: usize,
        ) -> *mut c_void;
        fn UnmapViewOfFile(start: *const c_void) -> i32;
        fn CloseHandle(handle: *mut c_void) -> i32;
    }

    pub fn map(file: &File, bytes: usize) -> Option<*mut c_void> {
        // SAFETY: the file is open, and a view keeps its mapping alive after that handle is closed.
        unsafe {
            let file = file.as_raw_handle().cast();
            let mapping = CreateFileMappingW(file, null(), PAGE_READWRITE, 0, 0, null());
            if mapping.is_null() {
                return None;
            }
            let start = MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, bytes);
            CloseHandle(mapping);
            (!start.is_null()).then_some(start)
        }
    }

    pub unsafe fn unmap(start: *mut c_void, _: usize) {
        UnmapViewOfFile(start);
    }

    pub fn with_variable<T>(name: &str, read: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        read(&std::env::var(name).ok()?)
    }
}

#[cfg(not(any(unix, windows)))]
compile_error!("failures are recorded in a mapped file, which this target does not have");
