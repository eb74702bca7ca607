//! What the command writes compiles against the real errframe, and gives the whole path.

use crate::support::{Project, Run, manifest, root, target};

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
    let root = root();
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

    let workspace = "[workspace]\nmembers = ['apps/*']\nresolver = '3'\n";
    let patch = format!("[patch.crates-io]\nanyhow.path = '{}'", root.join("patch").display());
    let project = Project::new(&[("Cargo.toml", &format!("{workspace}{patch}"))]);
    for (name, edition, dependency, path, prelude) in &members {
        let manifest = manifest(name, dependency).replace("2021", edition);
        project.write(&format!("apps/{name}/Cargo.toml"), manifest);
        let program = PROGRAM.replace("ERRORS", path).replace("PRELUDE", prelude);
        project.write(&format!("apps/{name}/src/main.rs"), program);
    }

    assert_eq!(project.trace(&[]).succeeded().stderr, "");
    project.cargo(&["build"]).succeeded();
    for (name, ..) in members {
        let run = Run::of(&mut std::process::Command::new(target().join("debug").join(name)));
        assert_eq!(run.succeeded().stdout, "load read nested fail ", "{name}");
    }
}

/// Before edition 2024, the temporaries of a block's tail outlive the block's locals.
#[test]
fn values_are_dropped_in_the_same_order_in_edition_2021() {
    let tests = std::fs::read_to_string(root().join("tests/traced/drop_order.rs")).unwrap();
    let project = Project::library(&format!("#![deny(warnings)]\n{tests}"));
    let dependency = format!("errframe.path = '{}'", root().display());
    project.write("Cargo.toml", manifest("drop-order", &dependency));
    assert!(project.cargo(&["test", "--lib"]).succeeded().stdout.contains("3 passed"));
}
