//! What rewritten code calls. The tool compiles this folder as a crate, so nothing here names `crate`.
//!
//! An error value has no identity, so its path travels beside it:
//!
//! 1. A function that fails adds a step to the path, and puts a record on its thread's stack.
//! 2. A caller notes the height of that stack just before a call. If the call fails, it claims the top
//!    record, provided that it is new, and has the name, the number of arguments and the type of the call.
//! 3. Between a claim and the next way out, the path is in a local: a [`Source`].
//!
//! Success costs a load before a call, and a test of the result that the `?` would make anyway.

// The cold functions are `extern "C"` only so that they cannot unwind. Around a call that can, the compiler
// keeps the result in memory to drop it, which slows success.
#![allow(improper_ctypes_definitions)]

mod call;
mod claim;
mod derived;
mod each;
pub mod endings;
mod failing;
mod function;
mod guards;
pub mod journal;
mod mixers;
mod name_set;
#[allow(unsafe_code)]
mod raw;
mod returned;
pub mod site;
mod source;
pub mod type_names;
mod upstream;

pub use std::any::type_name;
pub use std::option::Option;
pub use std::{cfg, concat, module_path, stringify};

pub use self::call::{
    Call, Layer, caught, enter, enter_again, handled, mark, resumed, second, start,
};
pub use self::each::{Each, Item, each, item, replace_item};
pub use self::function::{Function, unnamed};
pub use self::guards::{Hiding, InMacro, InTest, hiding, in_test, past};
pub use self::mixers::made;
pub use self::raw::{Polled, polled, polled_timeout};
pub use self::returned::expect_item;
pub use self::source::{LOST, NONE, Source, count_failures, hand_back, handed, now};
pub use self::upstream::{Upstream, adapted, upstream};
