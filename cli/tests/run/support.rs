//! Scratch packages. They share a target folder, so that the runtime is compiled once.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

pub const CARGO: &str = env!("CARGO");
pub const TOOL: &str = env!("CARGO_BIN_EXE_cargo-errframe");

/// A function that makes an error from `n`, on one line.
pub const FAIL: &str = "pub fn fail(n: u8) -> Result<(), u8> { Err(n % 10) }\n";

pub struct Project {
    pub folder: PathBuf,
}

#[derive(Debug, PartialEq)]
pub struct Run {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

pub fn manifest(name: &str, rest: &str) -> String {
    format!("[package]\nname = '{name}'\nversion = '1.2.3'\nedition = '2021'\n{rest}\n")
}

pub fn target_folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("run é/target")
}

impl Project {
    /// No two tests may give a package the same name. `rest` ends the manifest.
    pub fn new(name: &str, rest: &str, files: &[(&str, &str)]) -> Self {
        let project = Self { folder: target_folder().with_file_name(name) };
        _ = fs::remove_dir_all(&project.folder);
        project.write("Cargo.toml", &manifest(name, &format!("[workspace]\n{rest}")));
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    pub fn program(name: &str, main: &str) -> Self {
        Self::new(name, "", &[("src/main.rs", &format!("{main}\n{FAIL}"))])
    }

    pub fn write(&self, name: &str, text: &str) {
        let file = self.folder.join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }

    /// Adds a package that cargo treats as it does one from a registry, with read-only files.
    pub fn publish(&self, name: &str, edition: &str, files: &[(&str, &str)]) {
        let manifest = manifest(name, "").replace("2021", edition);
        let own = [("Cargo.toml", &*manifest), (".cargo-checksum.json", r#"{"files":{}}"#)];
        for (file, text) in own.iter().chain(files) {
            let file = format!("vendor/{name}-1.2.3/{file}");
            self.write(&file, text);
            let mut permissions = self.folder.join(&file).metadata().unwrap().permissions();
            permissions.set_readonly(true);
            fs::set_permissions(self.folder.join(file), permissions).unwrap();
        }
        let config = "source.crates-io.replace-with = 'here'\nsource.here.directory = 'vendor'\n";
        self.write(".cargo/config.toml", config);
        // Cargo takes a published package to be unchanged, whatever an earlier test run left.
        self.command(CARGO, "clean").args(["-p", name]).output().unwrap();
    }

    pub fn command(&self, program: &str, words: &str) -> Command {
        let mut command = Command::new(program);
        command.args(words.split_whitespace()).current_dir(&self.folder);
        command.env("CARGO_TARGET_DIR", target_folder()).env("CARGO_NET_OFFLINE", "true");
        command.env("RUST_BACKTRACE", "0").env("CARGO_TERM_COLOR", "never").env("NO_COLOR", "1");
        command
    }

    pub fn tool(&self, words: &str) -> Run {
        Run::of(&mut self.command(TOOL, words))
    }

    /// Asserts that the tool does what cargo does, and returns what it wrote after that.
    #[track_caller]
    pub fn added_by(&self, words: &str) -> String {
        let (plain, mut traced) = (Run::of(&mut self.command(CARGO, words)), self.tool(words));
        let start = traced.stderr.find("\nerrframe: ").unwrap_or(traced.stderr.len());
        let added = traced.stderr.split_off(start);
        assert_eq!(traced.without_thread_ids(), plain.without_thread_ids());
        added
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let pipes = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = pipes.spawn().unwrap();
        _ = child.stdin.take().unwrap().write_all(b"some input");
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        // Whether cargo has to wait for a lock depends on the other tests.
        let stderr = text(output.stderr);
        let lines = stderr
            .split_inclusive('\n')
            .filter(|it| !it.contains("Blocking waiting for file lock"));
        Self { status: output.status, stdout: text(output.stdout), stderr: lines.collect() }
    }

    fn without_thread_ids(mut self) -> Self {
        while let Some((before, after)) = self.stderr.split_once("thread 'main' (") {
            self.stderr = format!("{before}thread 'main'{}", after.split_once(')').unwrap().1);
        }
        self
    }

    pub fn compiled(&self) -> Vec<&str> {
        let lines = self.stderr.lines().filter_map(|line| line.trim().strip_prefix("Compiling "));
        lines.filter_map(|line| line.split(' ').next()).collect()
    }
}

/// Returns the last part of each frame's function.
pub fn functions(report: &str) -> Vec<&str> {
    let frames = report.lines().filter_map(|line| line.strip_prefix("    at "));
    frames.filter_map(|frame| frame.split(" (").next()?.rsplit("::").next()).collect()
}

/// Returns the lines that start a report or a note.
pub fn headings(report: &str) -> Vec<&str> {
    report.lines().filter_map(|line| line.strip_prefix("errframe: ")).collect()
}
