//! Walks the frames of the current call's callers, as a panic would.

#[cfg_attr(
    all(
        any(target_os = "linux", target_os = "macos"),
        any(target_arch = "x86_64", target_arch = "aarch64"),
        panic = "unwind",
        not(miri)
    ),
    path = "unix.rs"
)]
mod system;

pub(crate) use self::system::walk_callers;

/// A call that has yet to return.
pub(crate) struct CallFrame {
    /// The frame lies between this and the stack pointer of the next.
    pub(crate) stack_pointer: usize,
    /// The address of its function.
    pub(crate) function: usize,
    /// If not, a panic in its callee is sure to unwind it.
    pub(crate) may_catch: bool,
}
