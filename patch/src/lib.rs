//! errframe in anyhow's place, for a whole build: see `docs/from-anyhow.md` in errframe.
#![no_std]
#![forbid(unsafe_code)]

pub use errframe_anyhow::*;
