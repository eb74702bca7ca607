//! Source for the workspace tests, which put copies of it in projects of their own.

use errframe::{Error, format_err, try_};

pub fn without_code() -> Error {
    format_err!("no route").context("calling")
}

pub fn with_code() -> Error {
    let _ = "नमस्ते 🫠 ⌚"; try_!(Err::<(), _>(without_code())).unwrap_err()
}
