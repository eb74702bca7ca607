//! A log record as one object. `cut` counts the bytes of these keys.

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::contents::{Contents, EscapedText, Field, Frame};

impl Serialize for Contents<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_struct("LogRecord", 10)?;
        object.serialize_field("message", &self.message)?;
        object.serialize_field("causes", &self.causes)?;
        object.serialize_field("kind", &format_args!("{:?}", self.kind))?;
        object.serialize_field("fields", &Fields(&self.fields))?;
        object.serialize_field("help", &self.help)?;
        object.serialize_field("frames", &self.frames)?;
        object.serialize_field("branches", &self.branches)?;
        object.serialize_field("fingerprint", &format_args!("{:016x}", self.fingerprint))?;
        object.serialize_field("cached", &self.cached)?;
        object.serialize_field("truncated", &self.truncated)?;
        object.end()
    }
}

struct Fields<'a>(&'a [Field<'a>]);

impl Serialize for Fields<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|field| (&field.name, &field.value)))
    }
}

impl Serialize for Frame<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_struct("Frame", 4)?;
        object.serialize_field("function", &self.function)?;
        object.serialize_field("file", &self.file)?;
        object.serialize_field("line", &self.line)?;
        object.serialize_field("column", &self.column)?;
        object.end()
    }
}

impl Serialize for EscapedText<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
