//! Scratch packages. In their sources, `#[T]` marks where the attribute is expected.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

pub const ATTRIBUTE: &str = "#[errframe::traced(all)]";
pub const FACADE_ATTRIBUTE: &str = "#[anyhow::traced(all, crate = anyhow)]";

/// A function that can fail, as a whole file.
pub const FALLIBLE: &str = "#[T]\npub fn f() -> Result<(), ()> {\n    Ok(())\n}\n";
/// The same, where the command must not go.
pub const UNTOUCHED: &str = "pub fn f() -> Result<(), ()> {\n    Ok(())\n}\n";

/// `rest` follows the `[dependencies]` header.
pub fn manifest(name: &str, rest: &str) -> String {
    format!(
        "[package]\nname = '{name}'\nversion = '1.2.3'\nedition = '2021'\n[dependencies]\n{rest}\n"
    )
}

pub struct Project {
    folder: TempDir,
    /// Each file's name, and its text with the marks.
    files: Vec<(String, String)>,
}

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.status, 0, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn assert_refused(&self, phrases: &[&str]) {
        assert_eq!(self.status, 2, "{}{}", self.stdout, self.stderr);
        for phrase in phrases {
            assert!(self.stderr.contains(phrase), "no `{phrase}` in: {}", self.stderr);
        }
    }
}

impl Project {
    /// Writes the files without their marks. The manifest, unless given, depends on errframe.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self {
            folder: TempDir::new().unwrap(),
            files: files.iter().map(|&(name, text)| (name.into(), text.into())).collect(),
        };
        project.write("Cargo.toml", manifest("app", "errframe = '0.1'"));
        for (name, text) in files {
            project.write(name, unmarked(text));
        }
        project
    }

    pub fn library(text: &str) -> Self {
        Self::new(&[("src/lib.rs", text)])
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path());
        command
    }

    pub fn trace(&self, options: &[&str]) -> Run {
        self.trace_in("", options)
    }

    pub fn trace_in(&self, folder: &str, options: &[&str]) -> Run {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-errframe"));
        Run::of(command.current_dir(self.path(folder)).args(["errframe", "trace"]).args(options))
    }

    #[track_caller]
    pub fn assert_untouched(&self) {
        for (name, text) in &self.files {
            assert_eq!(self.read(name), unmarked(text), "{name}");
        }
    }

    #[track_caller]
    pub fn assert_marked_with(&self, attribute: &str) {
        for (name, text) in &self.files {
            assert_eq!(self.read(name), text.replace("#[T]", attribute), "{name}");
        }
    }

    /// Checks, traces, traces again and removes, and tests each step. Returns the first run's notes.
    #[track_caller]
    pub fn round_trip_with(&self, attribute: &str, options: &[&str]) -> String {
        let with = |option| [options, &[option]].concat();
        let marks: usize = self.files.iter().map(|(_, text)| text.matches("#[T]").count()).sum();
        let check = self.trace(&with("--check"));
        self.assert_untouched();

        let notes = self.trace(options).succeeded().stderr;
        self.assert_marked_with(attribute);
        assert_eq!((check.status, check.stdout.lines().count()), (i32::from(marks > 0), marks));
        assert_eq!(self.trace(options).succeeded().stdout, "Traced 0 items in 0 files\n");
        assert_eq!(self.trace(&with("--check")).succeeded().stdout, "");
        self.assert_marked_with(attribute);

        self.trace(&with("--remove")).succeeded();
        self.assert_untouched();
        notes
    }

    #[track_caller]
    pub fn round_trip(&self) -> String {
        self.round_trip_with(ATTRIBUTE, &[])
    }
}

fn unmarked(text: &str) -> String {
    let lines = text.split_inclusive('\n').map(|line| {
        let bom = if line.starts_with('\u{feff}') { "\u{feff}" } else { "" };
        if line[bom.len()..].trim() == "#[T]" { bom } else { line }
    });
    lines.collect::<String>().replace("#[T] ", "")
}
