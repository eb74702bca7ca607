//! Runs `cargo errframe trace` on scratch packages.

mod builds;
mod items;
mod modules;
mod packages;
mod safety;
mod support;
mod text;
