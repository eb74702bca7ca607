#![doc = include_str!("../README.md")]

mod details;
mod exceptions;
mod limits;

use errframe::Error;
use sentry_core::Hub;
use sentry_core::protocol::{Event, Level};
use sentry_core::types::Uuid;

use crate::details::{Details, is_tag};
use crate::limits::Limits;

/// Sends `error` through the current hub, and returns the id of the event.
///
/// ```
/// let id = errframe_sentry::capture(&errframe::format_err!("disk full"));
/// assert!(id.is_nil(), "no client is set up here");
/// ```
///
/// Without a client it makes no event, and the id is nil.
pub fn capture(error: &Error) -> Uuid {
    Hub::with_active(|hub| hub.capture_event(event(error)))
}

/// Returns the event that [`capture`] would send.
///
/// ```
/// use errframe::Context;
///
/// let error = "http".parse::<u16>().context("reading the port").unwrap_err();
/// let event = errframe_sentry::event(&error.with_field("tenant", 7));
///
/// assert!(event.exception[0].ty.ends_with("ParseIntError"));
/// assert_eq!(event.exception[1].value.as_deref(), Some("reading the port"));
/// assert_eq!(event.tags["tenant"], "7");
/// ```
#[must_use]
pub fn event(error: &Error) -> Event<'static> {
    let mut limits = Limits::new();
    let Details { kind, fields, help } = Details::of(error, &mut limits);
    let (exceptions, is_cached) = exceptions::of(error, &mut limits);

    let mut event = Event { level: Level::Error, exception: exceptions.into(), ..Event::default() };
    for (name, value) in fields {
        if is_tag(&name, &value) {
            event.tags.insert(name, value);
        } else {
            event.extra.insert(name, value.into());
        }
    }
    if !help.is_empty() {
        event.extra.insert("errframe.help".into(), help.into());
    }
    event.tags.insert("errframe.kind".into(), kind);
    for (name, holds) in [("errframe.cached", is_cached), ("errframe.truncated", limits.has_cut)] {
        if holds {
            event.tags.insert(name.into(), "true".into());
        }
    }
    event
}
