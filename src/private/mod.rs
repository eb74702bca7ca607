//! What the macros' expansions call. None of it is public API.

mod bail;
mod conversion;
mod ensure;
mod fields;
mod format_err;
mod just;
mod returns;
mod traced;

pub use core::any::type_name;
pub use core::format_args;
pub use core::future::Future;
pub use core::option::Option::{None, Some};
pub use core::result::Result::{Err, Ok};

pub use errframe_macros::{bail, ensure, format_err, just, try_};

pub use self::ensure::{Operands, check_failed, comparison_failed, holds};
pub use self::fields::field;
pub use self::format_err::{Maker, from_format, from_kind, from_literal, from_value, must_use};
pub use self::just::{
    fail, fail_with_format, fail_with_literal, return_error, return_error_at, split, with_kind,
};
pub use self::returns::Returns;
pub use self::traced::AtMacro;
pub use crate::site::{Site, SiteTable, source_text};

/// What a traced body imports. Items have no hygiene, so the names are ones that no user would choose.
pub mod traced_names {
    pub use core::marker::PhantomData as ERRFRAME_WAY;

    pub use super::fields::{Call as ErrframeCall, run_body as errframe_run_body};
    pub use super::traced::{
        PassUnconverted as _, Question as ErrframeQuestion,
        pass_unconverted as errframe_pass_unconverted,
    };
}

#[cfg(feature = "cache")]
pub mod cache {
    pub use crate::cache::*;
}

/// The facade exports these whenever errframe has them, even if another crate turned the feature on.
pub mod feature_names {
    #[cfg(feature = "backtrace")]
    pub use crate::with_backtraces;
    #[cfg(feature = "cache")]
    pub use crate::{shared_cached, thread_local_cached};
}
