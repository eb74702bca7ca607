#![doc = include_str!("lib.md")]
#![no_std]
#![deny(unsafe_code)]
// On docs.rs, each item that needs a feature gets a badge that names it.
#![cfg_attr(docsrs, feature(doc_cfg))]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod annotate;
#[cfg(feature = "backtrace")]
mod backtrace;
#[cfg(feature = "cache")]
mod cache;
mod choice;
mod context;
mod error;
mod kind;
mod lenient;
mod list;
mod macros;
mod payload;
mod raw;
mod report;
mod site;
mod thread_spares;
mod traceable;
#[cfg(feature = "serde")]
mod wire;

// The name carries the version, so that nobody comes to depend on it, and so that an expansion never
// calls into another release than the one it was written for.
#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private_0_1_2;

#[cfg(feature = "cache")]
#[doc = include_str!("cache/shared_cached.md")]
pub use errframe_macros::shared_cached;
#[cfg(feature = "cache")]
#[doc = include_str!("cache/thread_local_cached.md")]
pub use errframe_macros::thread_local_cached;
#[doc = include_str!("traced.md")]
pub use errframe_macros::traced;

pub use crate::annotate::Annotate;
#[cfg(feature = "backtrace")]
pub use crate::backtrace::{Backtrace, with_backtraces};
#[cfg(feature = "cache")]
pub use crate::cache::{Cache, CacheBuilder, CacheHandle, CacheStats};
pub use crate::context::Context;
pub use crate::error::{Chain, Error, ErrorFrame, Frames, Maybe, Traced, collect_all};
pub use crate::kind::ErrorKind;
#[cfg(feature = "std")]
pub use crate::report::exit_code;
pub use crate::report::{LogRecord, Report};

// Only rustdoc sees the manual. Its examples use every feature, so they are tested only with all on.
#[cfg(any(doc, doctest))]
#[cfg_attr(
    doctest,
    cfg(all(feature = "cache", feature = "backtrace", feature = "serde", feature = "anyhow"))
)]
pub mod manual;
