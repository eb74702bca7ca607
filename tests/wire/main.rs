//! What the serialized form promises.

mod details;
mod fixtures;
mod refusals;
mod round_trips;

use errframe::Error;

/// Runs `make` with native backtraces off, whatever the environment asks for.
fn plain<R>(make: impl FnOnce() -> R) -> R {
    #[cfg(feature = "backtrace")]
    return errframe::with_backtraces(false, make);
    #[cfg(not(feature = "backtrace"))]
    make()
}

/// Decodes a version 1 document with these nodes.
fn from_nodes(nodes: &str) -> serde_json::Result<Error> {
    serde_json::from_str(&format!(r#"{{"version": 1, "nodes": [{nodes}]}}"#))
}

/// Returns all the ways in which an error is text.
fn texts(error: &Error) -> String {
    format!("{error}\n\n{error:#}\n\n{error:?}\n\n{}", error.report().origin_first(true))
}
