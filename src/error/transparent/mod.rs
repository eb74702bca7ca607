//! Finds one of our errors behind a transparent wrapper.
//!
//! `#[error(transparent)]`, `Arc`, `io::Error`, a boxed `anyhow::Error` and our own `Traced` forward
//! `source()` and `Display` to the error inside, so a walk along the sources steps over it.

#[cfg(not(feature = "std"))]
mod by_cause;
#[cfg(feature = "std")]
mod by_probe;

#[cfg(not(feature = "std"))]
pub(crate) use self::by_cause::*;
#[cfg(feature = "std")]
pub(crate) use self::by_probe::*;
