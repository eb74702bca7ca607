//! Formatting that survives a user's `Display` that fails. `to_string` and `format!` would panic.

use alloc::string::String;
use core::fmt::{self, Arguments, Display, Write};

use crate::raw::new_string;

const FAILED: &str = "<formatting failed>";

/// Formats `text`, and ends it with a note if a `Display` in it fails.
#[inline]
pub(crate) fn format(text: Arguments<'_>) -> String {
    let mut output = new_string();
    if output.write_fmt(text).is_err() {
        output.push_str(FAILED);
    }
    output
}

/// Displays a user's value, and fails only if the output does.
pub(crate) struct Lenient<T>(pub(crate) T);

impl<T: Display> Display for Lenient<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        struct Watched<W>(W, fmt::Result);

        impl<W: Write> Write for Watched<W> {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                self.1 = self.1.and_then(|()| self.0.write_str(text));
                self.1
            }
        }

        let mut output = Watched(f, Ok(()));
        match write!(output, "{}", self.0) {
            Ok(()) => output.1,
            Err(fmt::Error) => output.write_str(FAILED),
        }
    }
}
