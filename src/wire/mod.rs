//! The serialized form of an error, which `docs/wire-format.md` specifies.

mod bounded;
mod decode;
mod document;
mod encode;
mod limits;
mod schema;
