//! One call of rustc, as cargo made it: reading it, varying it, and running it.

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use super::output::Output;
use crate::run::{options, settings};

/// Windows takes no command line over 32 kB, so more than this goes in a file.
const MAX_ARGUMENT_BYTES: usize = 30_000;

#[derive(Clone)]
pub struct Rustc {
    /// Any wrappers, and then the compiler.
    programs: Vec<String>,
    arguments: Vec<String>,
}

impl Rustc {
    /// Recognises cargo compiling a crate. Cargo's questions and a build script's probes are not that.
    pub fn from_cargo(words: Vec<String>) -> Option<Self> {
        let mut programs = Vec::new();
        for word in words {
            match word.strip_prefix('@') {
                Some(file) => {
                    programs.extend(fs::read_to_string(file).ok()?.lines().map(From::from))
                }
                None => programs.push(word),
            }
        }
        let arguments = programs.split_off(programs.iter().position(|it| it == "--crate-name")?);
        let rustc = Self { programs, arguments };
        let is_below_build_script = env::var_os("CARGO_CFG_TARGET_ARCH").is_some();
        let is_ours = rustc.output_folder().starts_with(env::var_os(settings::FOLDER)?);
        (is_ours && !is_below_build_script && rustc.value_of("--json").is_some()).then_some(rustc)
    }

    pub fn values_of(&self, option: &str) -> Vec<&str> {
        options::values_of(self.arguments.iter().map(String::as_str), option)
    }

    pub fn value_of(&self, option: &str) -> Option<&str> {
        self.values_of(option).pop()
    }

    /// Returns the first value of a `-C` option, which is cargo's if `RUSTFLAGS` has one too.
    pub fn codegen_option(&self, name: &str) -> Option<&str> {
        self.values_of("-C").into_iter().find_map(|it| it.strip_prefix(name)?.strip_prefix('='))
    }

    /// Returns the conditions that the command turns on, as `test` or `feature="std"`.
    pub fn cfgs(&self) -> Vec<String> {
        let test = self.arguments.iter().any(|it| it == "--test").then_some("test");
        self.values_of("--cfg").into_iter().chain(test).map(|it| it.replace(' ', "")).collect()
    }

    pub fn crate_name(&self) -> &str {
        &self.arguments[1]
    }

    /// Returns what the names of the crate's output files have in common, such as `csv-1a2b`.
    pub fn file_name(&self) -> String {
        format!(
            "{}{}",
            self.crate_name(),
            self.codegen_option("extra-filename").unwrap_or_default()
        )
    }

    /// Returns the same for each of its dependencies.
    pub fn dependencies(&self) -> Vec<&str> {
        let files = self.values_of("--extern").into_iter().filter_map(|it| it.split_once('='));
        let stems = files.filter_map(|(_, file)| Path::new(file).file_stem()?.to_str());
        stems.map(|stem| stem.strip_prefix("lib").unwrap_or(stem)).collect()
    }

    /// Cargo names the root file right after the crate and its edition.
    fn root_index(&self) -> usize {
        2 + self.arguments[2..].iter().take_while(|word| word.starts_with("--edition")).count()
    }

    pub fn root_file(&self) -> &Path {
        Path::new(&self.arguments[self.root_index()])
    }

    pub fn output_folder(&self) -> &Path {
        Path::new(self.value_of("--out-dir").unwrap_or_default())
    }

    /// Returns the file in which rustc lists what it read.
    pub fn dependency_file(&self) -> PathBuf {
        self.output_folder().join(format!("{}.d", self.file_name()))
    }

    pub fn compiler(&self) -> &str {
        self.programs.last().map_or("rustc", String::as_str)
    }

    pub fn with_root_file(mut self, file: &Path) -> Self {
        let index = self.root_index();
        self.arguments[index] = file.display().to_string();
        self
    }

    pub fn with(mut self, option: &str, value: impl ToString) -> Self {
        self.arguments.extend([option.to_owned(), value.to_string()]);
        self
    }

    /// Takes out `option` wherever its value starts with `start`.
    pub fn without(mut self, option: &str, start: &str) -> Self {
        let joined = format!("{option}={start}");
        self.arguments.retain(|word| !word.starts_with(&joined));
        let is_option = |pair: &[String]| pair[0] == option && pair[1].starts_with(start);
        while let Some(index) = self.arguments.windows(2).position(is_option) {
            self.arguments.drain(index..index + 2);
        }
        self
    }

    /// Returns a call that writes only `kinds` of output, all in `folder`.
    pub fn emitting(&self, kinds: &str, folder: &Path) -> Self {
        let bare = self.clone().without("--emit", "").without("--out-dir", "");
        let call = bare.without("-C", "incremental=").with("--emit", kinds);
        let call = call.with("--out-dir", folder.display());
        match self.codegen_option("incremental") {
            Some(_) => {
                call.with("-C", format!("incremental={}", folder.join("incremental").display()))
            }
            None => call,
        }
    }

    /// Tells whether it needs the code of its dependencies, and not only their metadata.
    pub fn links(&self) -> bool {
        let types = self.values_of("--crate-type");
        types.is_empty() || types.iter().any(|it| !["lib", "rlib"].contains(it))
    }

    /// LLVM counts the code that records a failure against a function's size, though it is cold. This
    /// makes room for that, so that what was inlined mostly still is.
    pub fn with_room_to_inline(self) -> Self {
        let is_for_speed = matches!(self.codegen_option("opt-level"), Some("2" | "3"));
        if !is_for_speed || self.arguments.iter().any(|it| it.contains("inline-threshold")) {
            return self;
        }
        self.with("-C", "llvm-args=--inline-threshold=450")
    }

    /// Cargo shows the warnings of local packages only.
    pub fn shows_warnings(&self) -> bool {
        self.values_of("--cap-lints").first() != Some(&"allow")
    }

    pub fn without_warnings(self) -> Self {
        self.without("--cap-lints", "").with("--cap-lints", "allow")
    }

    /// Returns a call that no lint can fail. In a local crate, one that would have is a warning.
    pub fn with_lints_disarmed(self) -> Self {
        if !self.shows_warnings() {
            return self;
        }
        self.without("--cap-lints", "").with("--cap-lints", "warn").with("-A", "unused")
    }

    /// Runs it, and gives `on_metadata` the line by which cargo learns that dependents can start.
    pub fn run(&self, stdout: Stdio, mut on_metadata: impl FnMut(&str)) -> io::Result<Output> {
        let mut command = wrapped(&self.programs);
        let mut file = None;
        if self.arguments.iter().map(String::len).sum::<usize>() > MAX_ARGUMENT_BYTES {
            let file = file.insert(tempfile::NamedTempFile::new()?);
            file.write_all(self.arguments.join("\n").as_bytes())?;
            command.arg(format!("@{}", file.path().display()));
        } else {
            command.args(&self.arguments);
        }
        let mut child = command.stdout(stdout).stderr(Stdio::piped()).spawn()?;
        let mut messages = Vec::new();
        for line in BufReader::new(child.stderr.take().expect("it is piped")).split(b'\n') {
            let line = String::from_utf8_lossy(&line?).into_owned();
            if !line.contains(r#""artifact":"#) {
                messages.push(line);
            } else if line.contains(r#""emit":"metadata""#) {
                on_metadata(&line);
            }
        }
        Ok(Output { succeeded: child.wait()?.success(), messages, is_local: self.shows_warnings() })
    }
}

/// Returns the command that `words` spell, behind the user's own wrapper if there is one.
pub fn wrapped(words: &[impl AsRef<std::ffi::OsStr>]) -> Command {
    let wrapper = env::var_os(settings::USERS_WRAPPER).filter(|it| !it.is_empty());
    let mut words = wrapper.as_deref().into_iter().chain(words.iter().map(AsRef::as_ref));
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words);
    command
}
