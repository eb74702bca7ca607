//! What an error looks like as text.

mod brief;
mod layout;

use errframe::Error;

/// Runs `make` with native backtraces off, whatever the environment asks for.
fn plain<R>(make: impl FnOnce() -> R) -> R {
    #[cfg(feature = "backtrace")]
    return errframe::with_backtraces(false, make);
    #[cfg(not(feature = "backtrace"))]
    make()
}

/// Replaces each position in these tests with `L:C`, so that an edit does not disturb a snapshot.
fn unnumbered(report: impl ToString) -> String {
    let report = report.to_string().replace("tests\\reports\\", "tests/reports/");
    let mut parts = report.split(".rs:");
    let mut text = parts.next().unwrap().to_owned();
    for part in parts {
        let (_line, rest) = part.split_once(':').unwrap();
        text += ".rs:L:C";
        text += rest.trim_start_matches(|next: char| next.is_ascii_digit());
    }
    text
}

fn join<const N: usize>(errors: [Error; N]) -> Error {
    Error::join(errors).unwrap()
}

#[derive(Debug, thiserror::Error)]
#[error("status {0}")]
struct Status(u16);

#[derive(Debug, thiserror::Error)]
#[error("request failed")]
struct Request(#[source] Status);

#[derive(Debug, thiserror::Error)]
#[error("job failed")]
struct Job(#[from] Error);
