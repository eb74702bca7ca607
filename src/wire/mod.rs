//! The serialized form of an error, which `docs/wire-format.md` specifies.

mod decode;
mod document;
mod encode;
mod limits;
mod read;
mod schema;
mod seeds;
