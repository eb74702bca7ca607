//! Runs `cargo errframe trace` on scratch packages.

mod items;
mod modules;
mod packages;
mod safety;
mod support;
mod text;
