#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

#[doc(no_inline)]
pub use errframe::format_err as anyhow;
#[doc(no_inline)]
pub use errframe::*;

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
