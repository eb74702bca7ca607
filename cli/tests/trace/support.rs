//! Scratch packages. In their sources, `#[T]` marks where the attribute is expected.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

pub const ATTRIBUTE: &str = "#[errframe::traced]";
pub const FACADE_ATTRIBUTE: &str = "#[anyhow::traced(crate = anyhow)]";

/// A function that can fail, as a whole file.
pub const FALLIBLE: &str = "#[T]\npub fn f() -> Maybe {\n    Ok(())\n}\n";
/// The same, where the command must not go.
pub const UNTOUCHED: &str = "pub fn f() -> Maybe {\n    Ok(())\n}\n";

/// The checkout of errframe.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Outlasts the scratch packages, so that errframe is built once.
pub fn target() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("traced-programs")
}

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
        if !files.iter().any(|(name, _)| name.ends_with("Cargo.toml")) {
            project.write("Cargo.toml", manifest("app", "errframe = '0.1'"));
        }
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

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.folder.path());
        command.env("CARGO_NET_OFFLINE", "true").env("CARGO_TARGET_DIR", target());
        command
    }

    pub fn cargo(&self, arguments: &[&str]) -> Run {
        Run::of(self.command(env!("CARGO")).args(arguments))
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) {
        let settings = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgSign=false"];
        Run::of(self.command("git").args(settings).args(arguments)).succeeded();
    }

    #[track_caller]
    pub fn commit(&self) {
        self.git(&["init"]);
        self.git(&["add", "."]);
        self.git(&["commit", "-m", "First"]);
    }

    /// Adds an empty package for others to depend on by path.
    pub fn stub(&self, name: &str, dependencies: &str) {
        self.write(&format!("{name}/Cargo.toml"), manifest(name, dependencies));
        self.write(&format!("{name}/src/lib.rs"), "");
    }

    pub fn trace(&self, options: &[&str]) -> Run {
        self.trace_in("", &[options, &["--allow-no-vcs"]].concat())
    }

    /// Unlike [`trace`](Self::trace), it passes no option but those given.
    pub fn trace_in(&self, folder: &str, options: &[&str]) -> Run {
        let mut command = self.command(env!("CARGO_BIN_EXE_cargo-errframe"));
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
