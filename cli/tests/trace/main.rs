//! Runs `cargo errframe trace` on scratch packages.

mod builds;
mod error_use;
mod items;
mod modules;
mod moving;
mod own_files;
mod packages;
mod safety;
mod skip_comments;
mod support;
mod text;
