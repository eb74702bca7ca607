//! An error's kind, fields and help.

use errframe::Error;
use sentry_core::protocol::Map;

use crate::limits::{Limits, MAX_NAME, MAX_TEXT};

pub struct Details {
    pub kind: String,
    /// The outermost field of each name.
    pub fields: Map<String, String>,
    pub help: Vec<String>,
}

impl Details {
    pub fn of(error: &Error, limits: &mut Limits) -> Self {
        let mut fields = Map::new();
        for (name, value) in error.fields() {
            let name = limits.text(name, MAX_NAME);
            if !fields.contains_key(&name) && limits.take_detail() {
                fields.insert(name, limits.text(value, MAX_TEXT));
            }
        }
        let help =
            error.help().map_while(|it| limits.take_detail().then(|| limits.text(it, MAX_TEXT)));
        Self { kind: format!("{:?}", error.kind()), help: help.collect(), fields }
    }
}

/// Returns whether Sentry would keep this field as a tag, unchanged and with no other meaning.
pub fn is_tag(name: &str, value: &str) -> bool {
    // Sentry sets these itself, or reads them as facts about the event.
    const RESERVED: [&str; 12] = [
        "dist",
        "environment",
        "filename",
        "function",
        "level",
        "logger",
        "release",
        "server_name",
        "site",
        "transaction",
        "url",
        "user",
    ];
    let in_name = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
    (1..=32).contains(&name.len())
        && name.bytes().all(in_name)
        && !RESERVED.contains(&name)
        && (1..=200).contains(&value.len())
        && !value.contains(['\n', '\r'])
}
