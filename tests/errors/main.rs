//! What an `Error` and the macros that make one promise.

mod context;
mod corners;
mod deref;
mod details;
mod downcast;
mod ensure;
mod format_err;
mod fragments;
mod frames;
mod join;
mod just;
#[cfg(feature = "anyhow")]
mod real_anyhow;
mod round_trips;
#[cfg(feature = "cache")]
mod sharing;
mod transparent;
mod typed;

use errframe::Error;

/// Returns the last segment of each frame's function, outermost first; `-` where it has none.
fn function_names(error: &Error) -> Vec<&str> {
    let names = error.frames().map(|frame| frame.function().unwrap_or("-"));
    names.map(|name| name.rsplit("::").next().unwrap()).collect()
}

fn messages(error: &Error) -> Vec<String> {
    error.chain().map(ToString::to_string).collect()
}

fn codes(error: &Error) -> Vec<&str> {
    error.frames().map(|frame| frame.code().unwrap_or("-")).collect()
}

fn assert_send<T: Send>(value: T) -> T {
    value
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("status {0}")]
struct Status(u16);

#[derive(Debug, thiserror::Error)]
#[error("request failed")]
struct Request(#[source] Status);
