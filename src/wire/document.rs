//! The outermost value of the format, and its versions.
//!
//! Details are two more keys in each node. A reader that goes by names skips keys that it does not
//! know, so to it the document is still version 1. A reader that goes by position would lose its
//! place, so to it the document is version 2.
//!
//! Serde cannot say which of these a format is: CBOR has names and is not human-readable, and
//! MessagePack can be either. A document with details therefore states both versions. It starts with
//! `positional_version`, which a reader by name skips and a reader by position takes for the version.

use core::fmt;

use serde::de::{self, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::ser::SerializeStruct;
use serde::{Deserializer, Serialize, Serializer};

use super::read::{Form, NodeList};
use super::seeds::{Key, KeyAmong};

const KEYS: &[&str] = &["version", "nodes", "positional_version"];
const VERSION_KEY: Key = Key::Name(0);
const NODES_KEY: Key = Key::Name(1);

const VERSION: u32 = 1;
const POSITIONAL_VERSION_WITH_DETAILS: u32 = 2;

pub(super) fn write<S: Serializer>(
    serializer: S,
    nodes: &impl Serialize,
    has_details: bool,
) -> Result<S::Ok, S::Error> {
    let mut document = serializer.serialize_struct("Error", 2 + usize::from(has_details))?;
    if has_details {
        document.serialize_field("positional_version", &POSITIONAL_VERSION_WITH_DETAILS)?;
    }
    document.serialize_field("version", &VERSION)?;
    document.serialize_field("nodes", nodes)?;
    document.end()
}

/// Reads a document's list of nodes. A version that is not known is refused before what follows it
/// is read.
pub(super) fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<NodeList, D::Error> {
    deserializer.deserialize_struct("Error", KEYS, DocumentVisitor)
}

struct DocumentVisitor;

impl<'de> Visitor<'de> for DocumentVisitor {
    type Value = NodeList;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an errframe error, with `version` and `nodes`")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut values: A) -> Result<NodeList, A::Error> {
        let version = values.next_element()?.ok_or_else(|| de::Error::missing_field("version"))?;
        let has_details = positional_has_details(version)?;
        if has_details && !matches!(values.next_element(), Ok(Some(VERSION))) {
            return Err(de::Error::custom("the error starts as version 2, but is not one"));
        }
        let nodes = values.next_element_seed(Form::ByPosition { has_details })?;
        nodes.ok_or_else(|| de::Error::missing_field("nodes"))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<NodeList, A::Error> {
        let (mut has_version, mut nodes) = (false, None);
        // Where keys are positions, `positional_version` moves the others along by one.
        let mut nodes_position = 1;
        while let Some(key) = entries.next_key_seed(KeyAmong(KEYS))? {
            match key {
                VERSION_KEY if has_version => {
                    return Err(de::Error::duplicate_field("version"));
                }
                VERSION_KEY => match entries.next_value()? {
                    VERSION => has_version = true,
                    other => return Err(unknown_version(other, "version 1")),
                },
                Key::Position(0) => {
                    nodes_position += usize::from(positional_has_details(entries.next_value()?)?);
                    has_version = true;
                }
                Key::Position(other) if other != nodes_position => {
                    entries.next_value::<IgnoredAny>()?;
                }
                NODES_KEY | Key::Position(_) if nodes.is_some() => {
                    return Err(de::Error::duplicate_field("nodes"));
                }
                NODES_KEY | Key::Position(_) => {
                    nodes = Some(entries.next_value_seed(Form::ByName)?);
                }
                Key::Name(_) | Key::Unknown => {
                    entries.next_value::<IgnoredAny>()?;
                }
            }
        }
        if !has_version {
            return Err(de::Error::missing_field("version"));
        }
        nodes.ok_or_else(|| de::Error::missing_field("nodes"))
    }
}

/// Says whether a document whose first value is `version` has details, or refuses the version.
fn positional_has_details<E: de::Error>(version: u32) -> Result<bool, E> {
    match version {
        VERSION => Ok(false),
        POSITIONAL_VERSION_WITH_DETAILS => Ok(true),
        other => Err(unknown_version(other, "versions 1 and 2")),
    }
}

fn unknown_version<E: de::Error>(version: u32, known: &str) -> E {
    E::custom(format_args!(
        "the error is in format version {version}, and this errframe reads {known}"
    ))
}
