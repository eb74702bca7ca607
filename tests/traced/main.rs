//! `#[traced]` names each function that a failure leaves, and changes nothing else.
#![deny(warnings)]
#![allow(
    clippy::manual_async_fn,
    clippy::redundant_closure_call,
    reason = "these shapes are under test"
)]

mod attributes;
mod drop_order;
mod exits;
mod fields;
mod futures;
mod hidden_returns;
mod in_macros;
mod items;
mod nested;
mod questions;
mod unchanged;

use errframe::{Error, Maybe, bail};

fn fails() -> Maybe<u32> {
    bail!("no")
}

/// Returns the last segment of each frame's function, outermost first; `-` where it has none.
fn names<T>(result: Maybe<T>) -> Vec<String> {
    let error = result.err().expect("a failure");
    let names = error.frames().map(|frame| frame.function().unwrap_or("-"));
    names.map(|name| name.rsplit("::").next().unwrap().to_owned()).collect()
}

/// Returns the source text of each frame, outermost first; `-` where it has none.
fn codes<T>(result: Maybe<T>) -> Vec<String> {
    let error = result.err().expect("a failure");
    error.frames().map(|frame| frame.code().unwrap_or("-").to_owned()).collect()
}

/// A web handler's error type.
#[derive(Debug)]
struct Response(Error);

impl<E: Into<Error>> From<E> for Response {
    #[track_caller]
    fn from(error: E) -> Self {
        Self(error.into())
    }
}
