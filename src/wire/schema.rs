//! A node as it is written. Names, types and the order of fields are fixed for ever: a positional
//! format such as postcard has only the order to go by.
//!
//! The types are generic so that encoding can borrow what decoding has to own.

use core::fmt;

use serde::de::Visitor;
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer, forward_to_deserialize_any};

use crate::kind::ErrorKind;

#[derive(Deserialize)]
#[serde(rename = "Node", expecting = "a node of an error")]
#[serde(bound(deserialize = "
    Text: Deserialize<'de>,
    Frames: Deserialize<'de> + Default,
    Branches: Deserialize<'de> + Default,
"))]
pub(super) struct WireNode<Text, Frames, Branches> {
    pub(super) message: Option<Text>,
    pub(super) kind: Option<Kind>,
    /// Innermost first.
    #[serde(default)]
    pub(super) frames: Frames,
    pub(super) tail: Option<u32>,
    #[serde(default)]
    pub(super) branches: Branches,
    #[serde(default)]
    pub(super) cut: bool,
    pub(super) backtrace: Option<Text>,
    // These two are written only in a document with details.
    #[serde(default)]
    pub(super) field: Option<Field<Text>>,
    #[serde(default)]
    pub(super) help: Option<Text>,
}

impl<Text, Frames, Branches> WireNode<Text, Frames, Branches> {
    /// Returns the strings that count against the limit on text, apart from those of the frames.
    pub(super) fn texts(&self) -> [Option<&Text>; 5] {
        let (name, value) = self.field.as_ref().map(|field| (&field.name, &field.value)).unzip();
        [self.message.as_ref(), self.backtrace.as_ref(), name, value, self.help.as_ref()]
    }
}

/// How many fields a node has in a document without details.
const PLAIN_FIELDS: usize = 7;

/// A node, and whether its document has details.
pub(super) struct InDocument<'a, N>(pub(super) &'a N, pub(super) bool);

impl<Text: Serialize, Frames: Serialize, Branches: Serialize> Serialize
    for InDocument<'_, WireNode<Text, Frames, Branches>>
{
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(node, has_details) = *self;
        let WireNode { message, kind, frames, tail, branches, cut, backtrace, field, help } = node;
        let len = if has_details { PLAIN_FIELDS + 2 } else { PLAIN_FIELDS };
        let mut written = serializer.serialize_struct("Node", len)?;
        written.serialize_field("message", message)?;
        written.serialize_field("kind", kind)?;
        written.serialize_field("frames", frames)?;
        written.serialize_field("tail", tail)?;
        written.serialize_field("branches", branches)?;
        written.serialize_field("cut", cut)?;
        written.serialize_field("backtrace", backtrace)?;
        if has_details {
            written.serialize_field("field", field)?;
            written.serialize_field("help", help)?;
        }
        written.end()
    }
}

/// Reads a node that has no place for details, by telling the format that the struct ends before
/// them. They then take their defaults.
pub(super) struct PlainNodeDeserializer<D>(pub(super) D);

impl<'de, D: Deserializer<'de>> Deserializer<'de> for PlainNodeDeserializer<D> {
    type Error = D::Error;

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.0.deserialize_struct(name, &fields[..PLAIN_FIELDS], visitor)
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.0.deserialize_any(visitor)
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a field, with `name` and `value`")]
pub(super) struct Field<Text> {
    pub(super) name: Text,
    pub(super) value: Text,
}

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a frame, with `file`, `line` and `column`")]
pub(super) struct Frame<Text> {
    pub(super) file: Text,
    pub(super) line: u32,
    pub(super) column: u32,
    pub(super) function: Option<Text>,
    pub(super) code: Option<Text>,
}

/// A kind, by name, so that a new one needs no new version.
pub(super) struct Kind(pub(super) ErrorKind);

/// Lists the names once for both directions. The compiler refuses a list that misses a kind.
macro_rules! kind_names {
    ($($kind:ident = $name:literal,)*) => {
        impl Kind {
            fn name(&self) -> &'static str {
                match self.0 {
                    $(ErrorKind::$kind => $name,)*
                }
            }

            fn named(name: &str) -> Self {
                Self(match name {
                    $($name => ErrorKind::$kind,)*
                    _ => ErrorKind::Other,
                })
            }
        }
    };
}

kind_names! {
    Other = "Other",
    CheckFailed = "CheckFailed",
    InvalidValue = "InvalidValue",
    OutOfRange = "OutOfRange",
    TypeMismatch = "TypeMismatch",
    NotFound = "NotFound",
    TimedOut = "TimedOut",
    OutOfMemory = "OutOfMemory",
    Unimplemented = "Unimplemented",
    Cycle = "Cycle",
    PermissionDenied = "PermissionDenied",
    Unauthenticated = "Unauthenticated",
    AlreadyExists = "AlreadyExists",
    Conflict = "Conflict",
    Unavailable = "Unavailable",
    RateLimited = "RateLimited",
    Cancelled = "Cancelled",
}

impl Serialize for Kind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Kind {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Name;

        impl Visitor<'_> for Name {
            type Value = Kind;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("the name of a kind")
            }

            fn visit_str<E>(self, name: &str) -> Result<Kind, E> {
                Ok(Kind::named(name))
            }
        }

        // Not `deserialize_str`, which some streaming formats refuse for text that they must buffer.
        deserializer.deserialize_string(Name)
    }
}
