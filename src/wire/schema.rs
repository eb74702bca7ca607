//! A node as it is written. Names, types and the order of fields are fixed for ever: a positional
//! format such as postcard has only the order to go by.

use super::seeds::Layout;
use crate::kind::ErrorKind;

/// A node in a document with details.
pub(super) const NODE: Layout = Layout {
    name: "Node",
    expecting: "a node of an error",
    fields: &["message", "kind", "frames", "tail", "branches", "cut", "backtrace", "field", "help"],
    required: 0,
};

/// A node in a document without details, which ends before them.
pub(super) const PLAIN_NODE: Layout = Layout { fields: NODE.fields.split_at(7).0, ..NODE };

pub(super) const FRAME: Layout = Layout {
    name: "Frame",
    expecting: "a frame, with `file`, `line` and `column`",
    fields: &["file", "line", "column", "function", "code"],
    required: 3,
};

pub(super) const FIELD: Layout = Layout {
    name: "Field",
    expecting: "a field, with `name` and `value`",
    fields: &["name", "value"],
    required: 2,
};

/// A kind goes by name, so that a new one needs no new version. This lists the names once for both
/// directions, and the compiler refuses a list that misses a kind.
macro_rules! kind_names {
    ($($kind:ident = $name:literal,)*) => {
        pub(super) fn kind_name(kind: ErrorKind) -> &'static str {
            match kind {
                $(ErrorKind::$kind => $name,)*
            }
        }

        pub(super) fn kind_named(name: &str) -> ErrorKind {
            match name {
                $($name => ErrorKind::$kind,)*
                _ => ErrorKind::Other,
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
