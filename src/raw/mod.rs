//! All of the crate's `unsafe`. Each file is one small thing with a safe interface.
//!
//! `docs/performance.md` gives what they gain, and `scripts/sanitize` checks them.
#![allow(unsafe_code)]

mod append_only;
#[cfg(feature = "cache")]
mod callers;
mod map_output;
#[cfg(feature = "cache")]
mod more_stack;
#[cfg(feature = "std")]
mod nested_drops;
mod release;
mod rows;
mod same_type;
mod set_once;
mod spare_blocks;
#[cfg(feature = "cache")]
mod stack_pointer;
#[cfg(feature = "cache")]
mod tagged;
mod value;

pub(crate) use self::append_only::AppendOnly;
pub(crate) use self::map_output::{BoxedFuture, MapOutput};
pub(crate) use self::release::{Release, Releasing};
pub(crate) use self::rows::{RowRef, Rows};
#[cfg(not(feature = "std"))]
pub(crate) use self::same_type::downcast_cause;
pub(crate) use self::same_type::{
    LifetimeFree, SameType, Transparent, lifetime_free, list_wrapper, transparent,
};
pub(crate) use self::set_once::SetOnce;
pub(crate) use self::spare_blocks::new_string;
pub(crate) use self::value::Value;
#[cfg(feature = "cache")]
pub(crate) use self::{
    callers::walk_callers, more_stack::with_more_stack, stack_pointer::stack_pointer,
    tagged::Tagged,
};
