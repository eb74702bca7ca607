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
use serde::{Deserialize, Deserializer, Serialize, Serializer};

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

/// Reads a document's list of nodes as an `N`, or as a `Plain` where the nodes are known to have no
/// place for details. A version that is not known is refused before what follows it is read.
pub(super) fn read<'de, D, N, Plain>(
    deserializer: D,
    from_plain: fn(Plain) -> N,
) -> Result<N, D::Error>
where
    D: Deserializer<'de>,
    N: Deserialize<'de>,
    Plain: Deserialize<'de>,
{
    let keys = &["version", "nodes", "positional_version"];
    deserializer.deserialize_struct("Error", keys, DocumentVisitor { from_plain })
}

struct DocumentVisitor<N, Plain> {
    from_plain: fn(Plain) -> N,
}

impl<'de, N: Deserialize<'de>, Plain: Deserialize<'de>> Visitor<'de> for DocumentVisitor<N, Plain> {
    type Value = N;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an errframe error, with `version` and `nodes`")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut values: A) -> Result<N, A::Error> {
        let version = values.next_element()?.ok_or_else(|| de::Error::missing_field("version"))?;
        let nodes = if positional_has_details(version)? {
            let Ok(Some(VERSION)) = values.next_element() else {
                return Err(de::Error::custom("the error starts as version 2, but is not one"));
            };
            values.next_element()?
        } else {
            values.next_element()?.map(self.from_plain)
        };
        nodes.ok_or_else(|| de::Error::missing_field("nodes"))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<N, A::Error> {
        let (mut has_version, mut nodes) = (false, None);
        // Where keys are positions, `positional_version` moves the others along by one.
        let mut nodes_position = 1;
        while let Some(key) = entries.next_key()? {
            match key {
                DocumentKey::Version if has_version => {
                    return Err(de::Error::duplicate_field("version"));
                }
                DocumentKey::Version => match entries.next_value()? {
                    VERSION => has_version = true,
                    other => return Err(unknown_version(other, "version 1")),
                },
                DocumentKey::Position(0) => {
                    nodes_position += u64::from(positional_has_details(entries.next_value()?)?);
                    has_version = true;
                }
                DocumentKey::Position(other) if other != nodes_position => {
                    entries.next_value::<IgnoredAny>()?;
                }
                DocumentKey::Nodes | DocumentKey::Position(_) if nodes.is_some() => {
                    return Err(de::Error::duplicate_field("nodes"));
                }
                DocumentKey::Nodes | DocumentKey::Position(_) => {
                    nodes = Some(entries.next_value()?)
                }
                DocumentKey::Other => {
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

enum DocumentKey {
    Version,
    Nodes,
    Other,
    /// Some formats, such as packed CBOR, write a field's position in place of its name.
    Position(u64),
}

impl<'de> Deserialize<'de> for DocumentKey {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_identifier(KeyVisitor)
    }
}

struct KeyVisitor;

impl Visitor<'_> for KeyVisitor {
    type Value = DocumentKey;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of a field")
    }

    fn visit_u64<E>(self, position: u64) -> Result<DocumentKey, E> {
        Ok(DocumentKey::Position(position))
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<DocumentKey, E> {
        self.visit_bytes(name.as_bytes())
    }

    fn visit_bytes<E>(self, name: &[u8]) -> Result<DocumentKey, E> {
        Ok(match name {
            b"version" => DocumentKey::Version,
            b"nodes" => DocumentKey::Nodes,
            _ => DocumentKey::Other,
        })
    }
}
