use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use errframe_runtime::read::{Cause, Failure, Journals, Origin};
use errframe_runtime::{FOLDER_VARIABLE, RUNTIME, SPLICE};
use tempfile::TempDir;

use crate::rewrite::{Facts, rewrite};

fn succeed(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

/// The folder with the runtime and its macro.
static LIBRARIES: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("paths");
    for (source, kind) in [(RUNTIME, "rlib"), (SPLICE, "proc-macro")] {
        let sources = folder.join(source.crate_name);
        _ = fs::remove_dir_all(&sources);
        for (name, text) in source.files {
            let file = sources.join(name);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, text).unwrap();
        }
        succeed(
            Command::new("rustc")
                .args(["--crate-name", source.crate_name, "--edition", source.edition])
                .args(["--crate-type", kind, "-Copt-level=1", "--out-dir"])
                .args([&folder, &sources.join(source.files[0].0)]),
        );
    }
    folder
});

/// A program of one file, `main.rs`, that has been built.
pub struct Program(TempDir);

impl Program {
    pub fn traced(text: &str, edition: u16, flags: &[&str]) -> Self {
        let facts =
            Facts { edition, shown_path: "main.rs", in_workspace: true, ..Facts::default() };
        let text = rewrite(text, &facts).text.expect("something to trace");
        let libraries = ["--extern", RUNTIME.crate_name, "--extern", SPLICE.crate_name, "-L"];
        let folder = [LIBRARIES.to_str().unwrap()];
        Self::plain(&text, edition, &[flags, &libraries, &folder].concat())
    }

    pub fn plain(text: &str, edition: u16, flags: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("main.rs"), text).unwrap();
        succeed(
            Command::new("rustc")
                .args(["main.rs", "--cap-lints=allow", "--error-format=short", "--edition"])
                .arg(edition.to_string())
                .args(flags)
                .current_dir(&folder),
        );
        Self(folder)
    }

    pub fn command(&self, journals: &Path) -> Command {
        let mut command = Command::new(self.0.path().join("main"));
        command.env(FOLDER_VARIABLE, journals).env("RUST_BACKTRACE", "0");
        command
    }

    pub fn run(&self, arguments: &[&str]) -> (Output, Journals) {
        let folder = TempDir::new_in(&self.0).unwrap().keep();
        (self.command(&folder).args(arguments).output().unwrap(), Journals::new(&folder))
    }

    /// Returns each failure that was unwrapped, with the name of its thread.
    pub fn unwrapped(&self) -> Vec<(String, Failure)> {
        let endings = self.run(&[]).1.endings().unwrap().into_iter();
        let unwrapped = endings.filter_map(|ending| match ending.cause {
            Cause::Unwrapped(failure) => Some((ending.thread?, failure)),
            _ => None,
        });
        unwrapped.collect()
    }
}

/// Returns the last name of each frame's function, then `lost` and the `guess` if there are such.
pub fn outline(failure: &Failure) -> String {
    let names = failure.frames.iter().map(|frame| frame.function.rsplit("::").next().unwrap());
    let names = names.collect::<Vec<_>>().join(" ");
    match &failure.origin {
        Origin::Here { .. } => names,
        Origin::Lost { guess: None } => format!("{names} lost"),
        Origin::Lost { guess: Some(guess) } => format!("{names} lost, guess {}", outline(guess)),
        Origin::Forgotten => format!("{names} forgotten"),
    }
}
