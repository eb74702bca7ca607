//! Writing to standard error, and whether to use colour there.

use std::io::{self, Write};

/// Writes `text` in one piece, so that threads do not interleave. A failure is ignored, since there
/// is nowhere left to report it.
pub(super) fn write(text: &str) {
    // A classic Windows console would print ANSI sequences, so `anstream` turns them into calls.
    #[cfg(windows)]
    let mut stderr = anstream::AutoStream::always(io::stderr().lock());
    #[cfg(not(windows))]
    let mut stderr = io::stderr();
    let _ = stderr.write_all(text.as_bytes());
}

#[cfg(windows)]
pub(super) fn wants_color() -> bool {
    anstream::AutoStream::choice(&io::stderr()) != anstream::ColorChoice::Never
}

/// Asks what `anstream` asks, through the small crate that it uses. The rest of `anstream` is of
/// use only on Windows.
#[cfg(not(windows))]
pub(super) fn wants_color() -> bool {
    use std::io::IsTerminal;

    use anstyle_query::{clicolor, clicolor_force, is_ci, no_color, term_supports_color};

    // A CI service that shows colour may leave `TERM` unset. One that says `dumb` is believed.
    let shows_color = || term_supports_color() || (is_ci() && std::env::var_os("TERM").is_none());
    !no_color()
        && (clicolor_force()
            || io::stderr().is_terminal() && clicolor().unwrap_or_else(shows_color))
}
