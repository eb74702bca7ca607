//! The log: one JSON object for each event, in which a failure is an object too.
//!
//! A field in `tracing` is a number or a text. So a failure travels as JSON text, in the field `error`,
//! and the formatter puts it into the line as it is.

use std::fmt::{self, Debug};

use errframe::Error;
use serde_json::{Map, Value};
use tracing::field::{Field, Visit};
use tracing::{Event, Subscriber};
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::time::{FormatTime, SystemTime};
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields, MakeWriter};
use tracing_subscriber::registry::LookupSpan;

/// Returns the value for an event's field `error`.
pub fn record_of(error: &Error) -> String {
    serde_json::to_string(&error.record()).expect("a record has only texts as keys")
}

/// Returns a subscriber that writes each event to `output` as one line of JSON.
pub fn json_log<W>(output: W) -> impl Subscriber + Send + Sync
where
    W: for<'a> MakeWriter<'a> + Send + Sync + 'static,
{
    tracing_subscriber::fmt().event_format(JsonLine).with_writer(output).finish()
}

struct JsonLine;

impl<S, N> FormatEvent<S, N> for JsonLine
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        _: &FmtContext<'_, S, N>,
        mut output: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        let mut timestamp = String::new();
        SystemTime.format_time(&mut Writer::new(&mut timestamp))?;
        let mut line = Line(Map::new());
        line.add("timestamp", timestamp);
        line.add("level", event.metadata().level().as_str());
        line.add("name", event.metadata().name());
        event.record(&mut line);
        writeln!(output, "{}", Value::Object(line.0))
    }
}

struct Line(Map<String, Value>);

impl Line {
    fn add(&mut self, key: &str, value: impl Into<Value>) {
        self.0.insert(key.to_owned(), value.into());
    }
}

impl Visit for Line {
    fn record_u64(&mut self, field: &Field, value: u64) {
        self.add(field.name(), value);
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        let object = (field.name() == "error").then(|| value.parse::<Value>().ok()).flatten();
        self.add(field.name(), object.unwrap_or_else(|| value.into()));
    }

    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        self.add(field.name(), format!("{value:?}"));
    }
}
