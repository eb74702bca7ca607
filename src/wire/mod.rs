//! The serialized form of an error.
