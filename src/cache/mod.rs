//! [`Cache`], and what `#[thread_local_cached]` and `#[shared_cached]` expand to.
//!
//! A cached function builds a [`key::Query`] from its arguments and calls the `get` of [`local`] or
//! [`shared`]. That gives either the result, or a [`run::Run`], which runs the body and stores what
//! it returns. Both kinds of cache keep their results in a [`shard::Shard`], which makes every
//! decision but those about locking and waiting.

mod builder;
mod config;
mod control;
mod cycles;
mod delay;
mod failure;
mod gate;
mod handle;
mod job;
mod key;
mod key_in_use;
mod key_set;
mod loan;
pub mod local;
mod map;
mod options;
mod owned;
mod pool;
mod proof;
mod run;
mod shard;
pub mod shared;
mod slot;
mod stack;
mod stand_in;
mod stats;
mod table;
mod time;

/// All that depends on the scheduler, so that a test can put its own in its place.
mod threads {
    pub(super) use parking_lot::{Mutex, RwLock};
    pub(super) use rayon_core::current_thread_index as index_in_pool;
    pub(super) use std::thread::{Builder, Thread, current, park, sleep};
    pub(super) use std::thread_local;

    pub(super) use crate::raw::{stack_pointer, walk_callers, with_more_stack};
}

pub use builder::CacheBuilder;
pub use failure::OutputType;
pub use handle::CacheHandle;
pub use key::{Each, OwnedForm, part};
pub use options::Options;
pub use owned::Cache;
pub use slot::{Locator, Slot};
pub use stats::CacheStats;
pub use std::thread_local;
pub use std::vec::Vec;
