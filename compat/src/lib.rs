//! [`errframe`] under anyhow's names.
//!
//! Depend on it as `anyhow = { package = "errframe-anyhow", … }`, and a program that uses anyhow
//! gets errors that can be cloned and that record their call sites.
//!
//! ```
//! # use errframe_anyhow as anyhow;
//! use anyhow::Context;
//!
//! let error = "http".parse::<u16>().context("reading the port").unwrap_err();
//! assert_eq!(error.clone().frames().len(), 1);
//! ```
//!
//! The names at the root are anyhow's and errframe's main ones. They are fixed, so that a program
//! with `use anyhow::*` never meets a new one. All of errframe is at `anyhow::errframe`.
//!
//! The features `std` (the default), `cache`, `backtrace`, `serde` and `anyhow` turn on errframe's
//! of the same name. `docs/from-anyhow.md` in errframe lists what differs from anyhow.
#![no_std]
#![forbid(unsafe_code)]

#[doc(no_inline)]
pub use errframe;
// What an attribute given `crate = anyhow` expands to.
#[doc(hidden)]
pub use errframe::__private_0_1_2;
// `shared_cached`, `thread_local_cached` and `with_backtraces`. They are here whenever errframe has
// them, even if another crate turned its feature on, which a `cfg` in this crate could not tell.
#[doc(no_inline)]
#[allow(unused_imports, reason = "there may be none")]
pub use errframe::__private_0_1_2::feature_names::*;
#[doc(no_inline)]
pub use errframe::{
    Chain, Context, Error, ErrorFrame, ErrorKind, Frames, Maybe, Report, bail, collect_all, ensure,
    format_err, format_err as anyhow, just, traced, try_,
};

/// A `Result` that fails with an [`Error`]: anyhow's name for [`Maybe`].
///
/// ```
/// fn port(text: &str) -> errframe_anyhow::Result<u16> {
///     Ok(text.parse()?)
/// }
/// assert!(port("http").is_err());
/// ```
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// Makes an `Ok` whose error type is [`Error`], for a closure or an `async` block that uses `?`.
///
/// ```
/// let double = |text: &str| errframe_anyhow::Ok(text.parse::<u16>()? * 2);
/// assert_eq!(double("21").unwrap(), 42);
/// ```
///
/// # Errors
///
/// Never fails.
#[expect(non_snake_case, reason = "it stands in for the variant")]
#[inline]
pub fn Ok<T>(value: T) -> Result<T> {
    Result::Ok(value)
}
