//! Version 1 of the format. Names, types and the order of fields are fixed for ever: a positional
//! format such as postcard has only the order to go by.
//!
//! The types are generic so that encoding can borrow what decoding has to own.

use core::fmt;

use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::kind::ErrorKind;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Error", expecting = "an errframe error, with `version` and `nodes`")]
pub(super) struct Document<Nodes> {
    pub(super) version: Version,
    /// Each refers only to earlier ones, and the last is the error.
    pub(super) nodes: Nodes,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Node", expecting = "a node of an error")]
#[serde(bound(deserialize = "
    Text: Deserialize<'de>,
    Frames: Deserialize<'de> + Default,
    Branches: Deserialize<'de> + Default,
"))]
pub(super) struct Record<Text, Frames, Branches> {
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

/// The version that this release writes. Reading any other fails at once, before what follows it.
pub(super) struct Version;

const VERSION: u32 = 1;

impl Serialize for Version {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32(VERSION)
    }
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match u32::deserialize(deserializer)? {
            VERSION => Ok(Self),
            other => Err(de::Error::custom(format_args!(
                "the error is in format version {other}, and this errframe reads version {VERSION}"
            ))),
        }
    }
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
