//! What a call of rustc said, and how cargo is told.

use std::path::{Path, PathBuf};
use std::{env, fs, io, iter};

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};

use crate::run::settings;
use crate::say;

/// Without an error to count, cargo would print the whole command that failed.
const SILENT_ERROR: &str =
    r#"{"message":"","level":"error","spans":[],"children":[],"rendered":""}"#;

pub struct Output {
    pub succeeded: bool,
    /// Each is a JSON object, or else plain text from a macro or a wrapper.
    pub messages: Vec<String>,
    /// Whether they are about a package of the user's, with all its lints.
    pub is_local: bool,
}

/// Fails the crate with no message, and has cargo run again by itself.
pub fn give_up() {
    _ = env::var_os(settings::GIVE_UP_FILE).map(fs::File::create);
    say(io::stderr(), SILENT_ERROR);
}

impl Output {
    /// Writes the messages where cargo reads them, and returns whether the call succeeded.
    ///
    /// Errors that may not be the ones of an ordinary build are held back, and such a build follows.
    pub fn tell_cargo(self) -> bool {
        if !self.succeeded && self.may_be_due_to_tracing() {
            give_up();
        } else {
            self.messages.iter().for_each(|line| say(io::stderr(), line));
        }
        self.succeeded
    }

    fn may_be_due_to_tracing(&self) -> bool {
        // As when a program without `std` meets the `std` that a traced dependency brought along.
        let names_us = |line: &String| line.contains(errframe_runtime::RUNTIME.crate_name);
        // rustc will not quote a dependency's file that is not what it compiled.
        let notes = self.errors().flat_map(|error| iter::once(error.clone()).chain(error.children));
        let mut spans = notes.flat_map(|note| note.spans);
        !self.is_local
            || self.messages.iter().any(names_us)
            || spans.any(|span| {
                let has_text = span.byte_start < span.byte_end;
                has_text && span.text.is_empty() && Path::new(&span.file_name).is_file()
            })
    }

    fn errors(&self) -> impl Iterator<Item = Diagnostic> {
        let diagnostics = self.messages.iter().filter_map(|line| serde_json::from_str(line).ok());
        diagnostics.filter(|it: &Diagnostic| it.level == DiagnosticLevel::Error)
    }

    /// Returns the files that errors point at, and those that called the macros in which they arose.
    /// Only errors of the first one's kind count, since the others may follow from it.
    pub fn files_with_errors(&self) -> Vec<PathBuf> {
        let first_code = self.errors().next().and_then(|error| error.code);
        let errors = self.errors().filter(|error| error.code == first_code);
        let mut files = Vec::new();
        for span in errors.flat_map(|error| error.spans).filter(|span| span.is_primary) {
            let calls = iter::successors(Some(&span), |it| Some(&it.expansion.as_ref()?.span));
            files.extend(calls.map(|call| PathBuf::from(&call.file_name)));
        }
        files
    }

    /// Returns whether it has one of the lints that a build runs and a check does not.
    pub fn has_build_only_lint(&self) -> bool {
        const LINTS: [&str; 3] =
            ["arithmetic_overflow", "large_assignments", "unconditional_panic"];
        let diagnostics = self.messages.iter().filter_map(|line| serde_json::from_str(line).ok());
        diagnostics.filter_map(|it: Diagnostic| it.code).any(|it| LINTS.contains(&&*it.code))
    }

    pub fn misses_a_module(&self) -> bool {
        self.errors().any(|error| error.code.is_some_and(|it| it.code == "E0583"))
    }

    /// Returns the messages as plain text.
    pub fn as_text(&self) -> String {
        let rendered = |line: &String| serde_json::from_str::<Diagnostic>(line).ok()?.rendered;
        let texts =
            self.messages.iter().map(|it| rendered(it).unwrap_or_else(|| format!("{it}\n")));
        anstream::adapter::strip_str(&texts.collect::<String>()).to_string()
    }
}
