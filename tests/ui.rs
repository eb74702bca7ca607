//! Misuse of a macro gives one clear error, on the user's token.
//!
//! Each version of Rust words and lays out errors in its own way. They are compared with the
//! `.stderr` files only on the version that wrote those; on others a case just has to be refused.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// The folders of cases, under `tests/ui`.
const FOLDERS: &[&str] = &[
    "macros",
    #[cfg(feature = "cache")]
    "cache",
];

const COMPARES_WORDING: bool = rustversion::cfg!(stable(1.95));

/// Tells a child process where the copies of the cases are.
const COPIES: &str = "ERRFRAME_TEST_UI_COPIES";

#[test]
fn misuse_is_a_compile_error() {
    let cases = Path::new("tests/ui");
    if let Some(copies) = env::var_os(COPIES) {
        expect_errors(Path::new(&copies));
    } else if COMPARES_WORDING {
        expect_errors(cases);
    } else {
        assert!(
            env::var_os("ERRFRAME_TEST_ALL").is_none_or(|setting| setting != "1"),
            "ERRFRAME_TEST_ALL=1 asks to compare the wording, which needs Rust 1.95"
        );
        expect_errors_in_any_words(cases);
    }
}

fn expect_errors(cases: &Path) {
    let runner = trybuild::TestCases::new();
    for folder in FOLDERS {
        runner.compile_fail(cases.join(folder).join("*.rs"));
    }
}

/// trybuild accepts any wording only while it rewrites the `.stderr` files, so it gets copies of
/// the cases. That mode is set in the environment, so the test runs again in a child process.
fn expect_errors_in_any_words(cases: &Path) {
    let copies = Path::new(env!("CARGO_TARGET_TMPDIR")).join("ui");
    _ = fs::remove_dir_all(&copies);
    for folder in FOLDERS {
        fs::create_dir_all(copies.join(folder)).unwrap();
        for file in fs::read_dir(cases.join(folder)).unwrap().map(Result::unwrap) {
            fs::copy(file.path(), copies.join(folder).join(file.file_name())).unwrap();
        }
    }
    let mut child = Command::new(env::current_exe().unwrap());
    let output = child.env(COPIES, copies).env("TRYBUILD", "overwrite").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
