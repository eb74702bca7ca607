//! [`Cache`], and what `#[thread_local_cached]` and `#[shared_cached]` expand to.
//!
//! A cached function builds a [`key::Query`] from its arguments and calls the `get` of [`local`] or
//! [`shared`]. That gives either the result, or a [`run::Run`], which runs the body and stores what
//! it returns. Both kinds of cache keep their results in a [`shard::Shard`], which makes every
//! decision but those about locking and waiting.
//!
//! `get` alone asks for the bounds on keys and values, and passes on what a run needs of them as
//! function pointers, so that a type that does not fit gives one compile error.

mod base;
mod builder;
mod expiry;
mod flights;
mod handle;
mod key;
mod lineage;
pub mod local;
mod output;
mod owned;
mod policy;
mod run;
mod shard;
pub mod shared;
mod slot;
mod stack;
mod stats;
mod table;

pub use builder::CacheBuilder;
pub use handle::CacheHandle;
pub use key::{Each, OwnedForm, part};
pub use output::OutputType;
pub use owned::Cache;
pub use policy::Policy;
pub use slot::{Locator, Slot};
pub use stats::CacheStats;
pub use std::thread_local;
pub use std::vec::Vec;
