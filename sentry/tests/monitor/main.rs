//! The event that an error becomes, and its way to a server.

mod client;
mod events;
mod limits;

use std::io;

use errframe::{Context, Maybe, traced};
use sentry::protocol::{Event, Exception};

#[derive(Debug, thiserror::Error)]
#[error("the query failed")]
struct QueryFailed(#[source] io::Error);

fn connect(_url: &str) -> Result<(), QueryFailed> {
    Err(QueryFailed(io::Error::other("10.0.0.7 refused")))
}

#[traced]
fn query() -> Maybe {
    Ok(connect("postgres://admin:hunter2@db")?)
}

#[traced]
fn load() -> Maybe {
    query()
}

#[traced]
fn show(user: u32) -> Maybe {
    load().with_context(|| format!("showing user {user}"))?;
    Ok(())
}

#[traced]
fn serve(user: u32) -> Maybe {
    show(user)
}

/// Returns each exception as `type: value [functions]`.
fn summary(event: &Event<'_>) -> Vec<String> {
    let line = |exception: &Exception| {
        let frames = exception.stacktrace.iter().flat_map(|stack| &stack.frames);
        let names =
            frames.map(|it| it.function.as_deref().map_or("?", |it| &it["monitor::".len()..]));
        let (ty, value) = (&exception.ty, exception.value.as_ref().unwrap());
        format!("{ty}: {value} [{}]", names.collect::<Vec<_>>().join(" "))
    };
    event.exception.iter().map(line).collect()
}

const SERVED: [&str; 3] = [
    "Error: 10.0.0.7 refused []",
    "monitor::QueryFailed: the query failed [load query]",
    "Error: showing user 7 [serve show]",
];
