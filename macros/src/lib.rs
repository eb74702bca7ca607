//! errframe
