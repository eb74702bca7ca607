//! `system.rs` for Linux and macOS, on x86-64 and AArch64.

use core::arch::naked_asm;
use core::cell::Cell;
use core::ops::Range;
use core::ptr;

use libc::{MAP_ANON, MAP_FAILED, MAP_NORESERVE, MAP_PRIVATE, PROT_NONE, PROT_READ, PROT_WRITE};

/// A whole number of pages, of any size that these systems use.
const GUARD_BYTES: usize = 64 << 10;

std::thread_local! {
    /// The bounds of the newest stack that was made here.
    static NEWEST: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
}

pub(super) fn bounds(here: usize) -> Range<usize> {
    let (lowest, end) = NEWEST.try_with(Cell::get).unwrap_or_default();
    if (lowest..end).contains(&here) { lowest..end } else { bounds_of_thread() }
}

#[cfg(target_os = "linux")]
fn bounds_of_thread() -> Range<usize> {
    // For the main thread, musl tells only the part that has been used so far.
    // SAFETY: it takes nothing and cannot fail.
    #[cfg(target_env = "musl")]
    if unsafe { libc::gettid() }.cast_unsigned() == std::process::id() {
        return 0..0;
    }
    let mut attributes = core::mem::MaybeUninit::uninit();
    let (mut lowest, mut bytes) = (ptr::null_mut(), 0);
    // SAFETY: the attributes are read and destroyed only if the first call has filled them in.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) == 0 {
            libc::pthread_attr_getstack(attributes.as_ptr(), &mut lowest, &mut bytes);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
        }
    }
    lowest.addr()..lowest.addr() + bytes
}

#[cfg(target_os = "macos")]
fn bounds_of_thread() -> Range<usize> {
    // SAFETY: these only read what the system knows of a living thread.
    let (highest, bytes) = unsafe {
        let thread = libc::pthread_self();
        (libc::pthread_get_stackaddr_np(thread).addr(), libc::pthread_get_stacksize_np(thread))
    };
    highest.saturating_sub(bytes)..highest
}

pub(super) fn address_space() -> usize {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
    // SAFETY: it only writes to `limit`.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    usize::try_from(limit.rlim_cur).unwrap_or(usize::MAX)
}

pub(super) fn try_on_new_stack(bytes: usize, mut f: &mut dyn FnMut()) {
    extern "C" fn start(f: &mut &mut dyn FnMut()) {
        f();
    }

    let (bytes, flags) = (bytes - bytes % GUARD_BYTES, MAP_PRIVATE | MAP_ANON | MAP_NORESERVE);
    // SAFETY: a mapping at an address of the system's choice touches no memory in use.
    let memory =
        unsafe { libc::mmap(ptr::null_mut(), bytes, PROT_READ | PROT_WRITE, flags, -1, 0) };
    if memory == MAP_FAILED {
        return;
    }
    // SAFETY: the mapping is ours alone, its end is aligned to a page, and an overflow hits the guard.
    // `start` cannot unwind, so nothing is left on the new stack when that is unmapped.
    unsafe {
        if libc::mprotect(memory, GUARD_BYTES, PROT_NONE) == 0 {
            let own = (memory.addr() + GUARD_BYTES, memory.addr() + bytes);
            let previous = NEWEST.try_with(|newest| newest.replace(own)).unwrap_or_default();
            switch(&mut f, start, memory.byte_add(bytes));
            _ = NEWEST.try_with(|newest| newest.set(previous));
        }
        libc::munmap(memory, bytes);
    }
}

/// Calls `start(f)` with the stack pointer at `end`. The `.cfi` lines let a backtrace go on into the
/// old stack, whose place is kept in the frame pointer.
#[unsafe(naked)]
unsafe extern "C" fn switch(
    f: &mut &mut dyn FnMut(),
    start: extern "C" fn(&mut &mut dyn FnMut()),
    end: *mut libc::c_void,
) {
    #[cfg(target_arch = "x86_64")]
    naked_asm!(
        ".cfi_startproc",
        "push rbp",
        "mov rbp, rsp",
        ".cfi_def_cfa rbp, 16",
        ".cfi_offset rbp, -16",
        "mov rsp, rdx",
        "call rsi",
        "leave",
        ".cfi_def_cfa rsp, 8",
        "ret",
        ".cfi_endproc",
    );
    #[cfg(target_arch = "aarch64")]
    naked_asm!(
        ".cfi_startproc",
        // `bti c`: a linker may reach this function by an indirect branch.
        "hint #34",
        "stp x29, x30, [sp, #-16]!",
        "mov x29, sp",
        ".cfi_def_cfa x29, 16",
        ".cfi_offset x30, -8",
        ".cfi_offset x29, -16",
        "mov sp, x2",
        "blr x1",
        "mov sp, x29",
        "ldp x29, x30, [sp], #16",
        "ret",
        ".cfi_endproc",
    );
}
