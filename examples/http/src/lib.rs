//! A small web service that shows how failures become statuses and log lines.
//!
//! A failure starts in `repository`, typed, and is stored by the cache in `app`. Each request adds its
//! own path to a clone of it, and `failure` answers and logs it. `main.rs` says how to run it.

mod app;
mod failure;
mod log;
mod repository;
mod source;

pub use app::{Settings, router};
pub use log::json_log;
pub use source::{Folder, Source};

// The guide's recipes need axum, so they are tested here and not with errframe's other pages.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/services.md")]
mod guide {}
