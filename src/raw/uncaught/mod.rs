//! Tells which frames a panic would unwind before anything could catch it.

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

pub(crate) use self::system::uncaught_frames;
