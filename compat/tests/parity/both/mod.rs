mod chain;
mod constructors;
mod context;
mod conversions;
mod downcast;
mod ensure;
mod formatting;
mod macros;
mod types;

use super::anyhow;
use crate::support::{Request, Status};

/// Reads `starting: fetching: request failed: status 503`.
fn layered() -> anyhow::Error {
    anyhow::Error::new(Request(Status(503))).context("fetching").context("starting")
}

const LAYERS: [&str; 4] = ["starting", "fetching", "request failed", "status 503"];
