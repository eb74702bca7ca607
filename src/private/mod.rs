//! What the macros' expansions call. None of it is public API.
//!
//! What an expansion calls directly is not `#[inline(always)]`: a debug build would then copy all
//! that lies behind it to each site, and take three times as long.

mod ensure;
mod format_err;
mod just;
mod traced;

pub use core::any::type_name;
pub use core::format_args;
pub use core::result::Result::{Err, Ok};

pub use errframe_macros::{bail, ensure, format_err, just, try_};

pub use self::ensure::{Operands, check_failed, comparison_failed, holds};
pub use self::format_err::{Maker, from_format, from_kind, from_literal, must_use};
pub use self::just::{fail, fail_with_format, fail_with_literal, give_up, split};
pub use self::traced::Returns;
pub use crate::site::{Site, source_text};

#[cfg(feature = "cache")]
pub mod cache {
    pub use crate::cache::*;
}
