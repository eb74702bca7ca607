//! What `#[thread_local_cached]` and `#[shared_cached]` expand to.
//!
//! A cached function builds a [`key::Query`] from its arguments and calls the `get` of [`local`] or
//! [`shared`]. That gives either the result, or a miss that runs the body and stores what it
//! returns.
//!
//! `get` alone asks for the bounds on keys and values, and passes on what a miss needs of them as
//! function pointers, so that a type that does not fit gives one compile error.

mod cycle;
mod flights;
mod handle;
mod key;
pub mod local;
mod policy;
mod run;
pub mod shared;
mod table;

pub use cycle::Returns;
pub use handle::{Handle, Parts, Whole};
pub use key::{Owned, part};
pub use policy::Policy;
pub use std::thread_local;
pub use table::{Deadline, Forever};
