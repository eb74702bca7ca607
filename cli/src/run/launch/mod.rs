//! Starts cargo, stands between it and the user without being noticed, and ends as it ended.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "windows.rs")]
mod system;

#[cfg(unix)]
pub use system::{WITNESS, grow_main_stack, witness};
pub use system::{exit_as, wait};
