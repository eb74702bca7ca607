//! What the command tells the copies of itself that cargo starts in place of rustc.
//!
//! It travels in environment variables, because cargo rebuilds a crate when one that the crate's
//! dependency file lists has changed.

/// Names the build of this tool. Crates that another build traced are stale.
pub const TOOL: &str = "ERRFRAME_TOOL";

/// The folder that holds all that a traced build writes.
pub const FOLDER: &str = "ERRFRAME_FOLDER";

/// The user's own compiler wrapper, or nothing.
pub const USERS_WRAPPER: &str = "ERRFRAME_RUSTC_WRAPPER";

/// A file to create so that, once the traced build has stopped, cargo is run again by itself.
pub const GIVE_UP_FILE: &str = "ERRFRAME_GIVE_UP_FILE";

/// Cargo does not say which crates it builds for build scripts and procedural macros, but it gives
/// them a profile of their own. This number of codegen units marks that profile.
pub const BUILD_TIME_CODEGEN_UNITS: u32 = 251;

/// Returns the variable that is set if this package or crate is to be left untraced.
pub fn skip_variable(name: &str) -> String {
    let plain = |letter: char| if letter.is_alphanumeric() { letter } else { '_' };
    format!("ERRFRAME_SKIP_{}", name.chars().map(plain).collect::<String>())
}

/// A traced function keeps more copies of its results, so the program gets so many times its usual stacks.
pub const STACK_GROWTH: u64 = 4;
