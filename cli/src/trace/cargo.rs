//! Running cargo on the user's workspace.

use std::env;
use std::process::Command;

use cargo_metadata::{Metadata, MetadataCommand};

use super::Outcome;
use super::arguments::Arguments;

pub struct Cargo {
    /// What every command takes, and so what a command that the user is told to run needs too.
    pub options: Vec<String>,
    locked: bool,
}

pub struct Output {
    stdout: String,
    pub stderr: String,
}

impl Cargo {
    pub fn new(arguments: &Arguments) -> Self {
        let mut options = Vec::new();
        if let Some(path) = &arguments.manifest_path {
            options.extend(["--manifest-path".to_owned(), path.display().to_string()]);
        }
        options.extend(arguments.offline.then(|| "--offline".to_owned()));
        Self { options, locked: arguments.locked }
    }

    /// Describes the workspace's own packages, from their manifests alone.
    pub fn members(&self) -> Outcome<Metadata> {
        let output = self.run(&["metadata", "--format-version=1", "--no-deps"])?;
        MetadataCommand::parse(output.stdout)
            .map_err(|error| format!("cannot read what `cargo metadata` printed: {error}"))
    }

    /// Brings `Cargo.lock` into line with the manifests, as the next build would.
    pub fn resolve(&self) -> Outcome {
        // `cargo metadata` would download every platform's packages, and so fail offline.
        let mut words = vec!["tree", "--depth=0"];
        words.extend(self.locked.then_some("--locked"));
        self.run(&words).map(drop)
    }

    /// Fails with cargo's own message.
    pub fn run(&self, words: &[&str]) -> Outcome<Output> {
        let output = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
            .args(words)
            .args(&self.options)
            .env("CARGO_TERM_COLOR", "never")
            .env("CARGO_TERM_QUIET", "false")
            .output()
            .map_err(|error| format!("cannot run cargo: {error}"))?;
        let [stdout, stderr] =
            [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it).into_owned());
        if output.status.success() {
            return Ok(Output { stdout, stderr });
        }
        // Lines of progress come before it.
        Err(stderr.split_once("error: ").map_or(&*stderr, |(_, error)| error).trim().to_owned())
    }
}
