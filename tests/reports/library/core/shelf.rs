//! A user's file whose path looks like one of the standard library's.

use std::hint::black_box;

use errframe::{Error, format_err};

#[inline(never)]
pub fn borrow_book() -> Error {
    black_box(format_err!("on loan"))
}
