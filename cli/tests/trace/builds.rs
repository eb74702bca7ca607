//! What the command writes compiles against the real errframe, and gives the whole path.

use std::path::Path;

use crate::support::{Project, Run, manifest};

/// `ERRORS` stands for the path to the dependency.
const PROGRAM: &str = r#"
#![deny(warnings)]
PRELUDE
use ERRORS::{Maybe, bail};

struct Store;

trait Load {
    fn read(&self) -> Maybe<u8>;

    fn load(&self) -> Maybe<u8> {
        self.read()
    }
}

impl Load for Store {
    fn read(&self) -> Maybe<u8> {
        fn nested() -> Maybe<u8> {
            fail()
        }
        Ok(nested()? + 1)
    }
}

fn fail() -> Maybe<u8> {
    bail!("no")
}

fn main() {
    for frame in Store.load().unwrap_err().frames() {
        print!("{} ", frame.function().unwrap().rsplit("::").next().unwrap());
    }
}
"#;

#[test]
fn every_spelling_compiles_without_a_warning_and_names_each_function() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let core = format!("package = 'errframe', path = '{}'", root.display());
    let facade = format!("package = 'errframe-anyhow', path = '{}'", root.join("compat").display());
    let optional =
        format!("errframe = {{ {core}, optional = true }}\n[features]\ndefault = ['errframe']");
    let members = [
        ("plain", "2024", format!("errframe = {{ {core} }}"), "errframe", ""),
        ("renamed", "2018", format!("errors = {{ {core} }}"), "errors", ""),
        ("facade", "2021", format!("anyhow = {{ {facade} }}"), "anyhow", ""),
        ("shadowed", "2021", format!("anyhow = {{ {facade} }}"), "::anyhow", "mod anyhow {}"),
        ("old", "2015", format!("anyhow = {{ {facade} }}"), "anyhow", "extern crate anyhow;"),
        ("optional", "2021", optional, "errframe", ""),
        ("patched", "2021", "anyhow = '1'".to_owned(), "anyhow", ""),
    ];

    let project = Project::new(&[("shim/src/lib.rs", "pub use errframe_anyhow::*;")]);
    let shim = manifest("anyhow", &format!("errframe-anyhow = {{ {facade} }}"));
    project.write("shim/Cargo.toml", shim.replace("1.2.3", "1.999.0"));
    let workspace = "[workspace]\nmembers = ['apps/*']\nresolver = '3'\n";
    project.write("Cargo.toml", format!("{workspace}[patch.crates-io]\nanyhow.path = 'shim'"));
    for (name, edition, dependency, path, prelude) in &members {
        let manifest = manifest(name, dependency).replace("2021", edition);
        project.write(&format!("apps/{name}/Cargo.toml"), manifest);
        let program = PROGRAM.replace("ERRORS", path).replace("PRELUDE", prelude);
        project.write(&format!("apps/{name}/src/main.rs"), program);
    }
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("traced-programs");
    let cargo = |subcommand| {
        let mut command = project.command(env!("CARGO"));
        Run::of(command.env("CARGO_TARGET_DIR", &target).args([subcommand, "--offline"]))
            .succeeded()
    };

    cargo("generate-lockfile");
    assert_eq!(project.trace(&[]).succeeded().stderr, "");
    cargo("build");
    for (name, ..) in members {
        let run = Run::of(&mut std::process::Command::new(target.join("debug").join(name)));
        assert_eq!(run.succeeded().stdout, "load read nested fail ", "{name}");
    }
}
