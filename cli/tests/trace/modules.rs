//! Which files the command reaches.

use crate::support::{ATTRIBUTE, FALLIBLE, Project, Run, UNTOUCHED, manifest};

#[test]
fn libraries_and_binaries_are_covered_and_other_targets_are_not() {
    Project::new(&[
        ("src/lib.rs", FALLIBLE),
        ("src/main.rs", FALLIBLE),
        ("src/bin/tool/main.rs", "mod part;"),
        ("src/bin/tool/part.rs", FALLIBLE),
        ("src/unused.rs", UNTOUCHED),
        ("build.rs", UNTOUCHED),
        ("tests/test.rs", UNTOUCHED),
        ("tests/broken.rs", "fn ("),
        ("examples/example.rs", UNTOUCHED),
        ("benches/bench.rs", UNTOUCHED),
    ])
    .round_trip();
}

#[test]
fn modules_are_found_where_rustc_finds_them() {
    let library = r#"
mod flat; mod folder; mod r#type;
include!("parts/included.rs");
include!(concat!("parts/", "joined", ".rs"));
include!(concat!(env!("CARGO_MANIFEST_DIR"), "/extra/part.rs"));
"#;
    let flat = r#"
mod child;
#[path = "beside.rs"] mod beside;
mod inline { mod deep; #[path = "named.rs"] mod other; #[path = "../up.rs"] mod up; }
#[path = "moved"] mod moved { mod deep; #[path = "named.rs"] mod other; }
fn block() { mod inline { #[path = "named.rs"] mod other; } }
"#;
    let parents = [
        ("src/lib.rs", library),
        ("src/flat.rs", flat),
        ("src/beside.rs", "mod sibling;"),
        ("src/folder/mod.rs", "mod child; mod inline { #[path = \"named.rs\"] mod other; }"),
        ("src/parts/included.rs", "mod child_of_included;"),
    ];
    let project = Project::new(&parents);
    // Every leaf stands in every folder, so a wrong guess finds a file too.
    let folders = "src src/flat src/flat/inline src/flat/moved src/moved src/inline src/beside \
        src/folder src/folder/inline src/parts extra";
    let names = "child deep named up sibling type child_of_included joined part";
    let mut leaves = Vec::new();
    for folder in folders.split(' ') {
        for name in names.split(' ') {
            leaves.push(format!("{folder}/{name}.rs"));
            let text = format!("fn r#{name}() -> Result<(), ()> {{ Ok(()) }} // {name}\n");
            project
                .write(leaves.last().unwrap(), text + "#[cfg(windows)] use errframe::Error as _;");
        }
    }

    let mut rustc = project.command("rustc");
    rustc.env("CARGO_MANIFEST_DIR", project.path("")).args(["src/lib.rs", "--crate-type=lib"]);
    let listed = Run::of(rustc.arg("--emit=dep-info=-")).succeeded().stdout;
    let canonical = |name: &str| project.path(name).canonicalize().unwrap();
    let compiled: Vec<_> =
        listed.lines().filter_map(|line| line.strip_suffix(':')).map(canonical).collect();
    assert_eq!(compiled.len(), parents.len() + 14);

    assert_eq!(project.trace(&[]).succeeded().stderr, "");
    for leaf in leaves {
        let is_traced = project.read(&leaf).contains(ATTRIBUTE);
        assert_eq!(is_traced, compiled.contains(&canonical(&leaf)), "{leaf}");
    }
}

#[test]
fn every_configuration_but_testing_is_followed() {
    let library = r#"
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(test, path = "mock.rs")]
mod system;
#[cfg(target_os = "none")] mod not_shipped;
#[cfg(test)] mod tests;
mod checks;
cfg_if::cfg_if! {
    if #[cfg(test)] { mod mock; }
    else if #[cfg(unix)] { mod pipe; }
    else { #[T] fn pipe() -> Maybe { other() } }
}
cfg_select! {
    test => { mod mock; }
    all(unix, feature = "a") => { mod selected; include!("selected_part.rs"); },
    _ => { cfg_if! { if #[cfg(unix)] { #[T] fn nested() -> Maybe { other() } } } }
}
#[T]
impl A {
    fn f() -> Maybe {
        cfg_if! { if #[cfg(unix)] { let a = 1; #[T] fn local() -> Maybe { other() } } }
        other()
    }
    cfg_if! { if #[cfg(unix)] { #[T] fn method(&self) -> Maybe { other() } } }
}
cfg_net! { pub mod net; }
"#;
    let notes = Project::new(&[
        ("src/lib.rs", library),
        ("src/unix.rs", FALLIBLE),
        ("src/windows.rs", FALLIBLE),
        ("src/system.rs", FALLIBLE),
        ("src/pipe.rs", FALLIBLE),
        ("src/net.rs", FALLIBLE),
        ("src/selected.rs", FALLIBLE),
        ("src/selected_part.rs", FALLIBLE),
        ("src/mock.rs", UNTOUCHED),
        ("src/tests.rs", UNTOUCHED),
        ("src/checks.rs", "#![cfg(test)]\nmod more;\nfn f() -> Maybe { other() }"),
        ("src/checks/more.rs", UNTOUCHED),
    ])
    .round_trip();
    assert_eq!(notes, "");
}

#[test]
fn a_file_that_is_reached_many_times_is_changed_once() {
    Project::new(&[
        ("src/lib.rs", "mod shared; #[path = \"../src/shared.rs\"] mod again;"),
        ("src/main.rs", "mod shared; #[path = \"../src/main.rs\"] mod circle;"),
        ("src/shared.rs", FALLIBLE),
    ])
    .round_trip();
}

#[test]
fn a_file_that_the_build_script_includes_is_left_alone() {
    let notes = Project::new(&[
        ("src/lib.rs", "mod options; mod other;"),
        ("src/options.rs", UNTOUCHED),
        ("src/other.rs", FALLIBLE),
        ("build.rs", "include!(\"src/options.rs\");"),
    ])
    .round_trip();
    assert!(notes.contains("options.rs: left alone: the build script of"), "{notes}");
}

#[test]
fn a_file_that_only_some_configurations_name_may_be_missing() {
    let library = r#"
#[cfg_attr(windows, path = "windows.rs")] mod system;
#[cfg(false)] mod gone;
#[cfg(false)] mod broken;
#[cfg(any())] mod inline { mod gone; }
#[T]
fn f() -> Maybe { other() }
"#;
    let project = Project::new(&[("src/lib.rs", library), ("src/broken.rs", "fn (")]);
    assert_eq!(project.round_trip(), "");
}

#[test]
fn check_names_what_it_did_not_see() {
    let project = Project::library(
        r#"include!(concat!(env!("OUT_DIR"), "/made.rs"));
mod gone;
macro_rules! part { ($name:literal) => { include!($name); }; }
// errframe: skip
include!(concat!(env!("OUT_DIR"), "/known.rs"));
#[traced] fn f() -> Maybe { other() }
"#,
    );
    let notes = project.trace(&["--check"]).succeeded().stderr;
    let expected =
        [":1: not seen: only a build", ":2: not seen: cannot find", ":3: not seen", "the 3 places"];
    assert_eq!(notes.lines().count(), expected.len(), "{notes}");
    assert!(notes.lines().zip(expected).all(|(note, part)| note.contains(part)), "{notes}");
}

#[test]
fn a_file_in_old_syntax_is_left_with_advice_that_works_and_the_rest_is_traced() {
    let library = "#![allow(deprecated)]
extern crate errframe;
pub fn try() -> errframe::Maybe { try!(good::f()); Ok(()) }
pub mod good;
pub mod named;
pub mod bare;
";
    let with_import = |text: &str| format!("use errframe::Maybe;\n{text}");
    let project = Project::new(&[
        ("Cargo.toml", &manifest("app", "errframe.path = 'errframe'").replace("2021", "2015")),
        ("src/lib.rs", library),
        ("src/good.rs", &with_import(FALLIBLE)),
        ("src/named.rs", &with_import("pub fn async() -> Maybe { Ok(()) }")),
        ("src/bare.rs", &with_import("pub fn f(g: Box<Fn() -> Maybe>) -> Maybe { g() }")),
    ]);
    project.stub("errframe", "");
    project.write("errframe/src/lib.rs", "pub type Maybe = Result<(), ()>;");
    let notes = project.round_trip();
    assert_eq!(notes.matches("syntax of edition 2015").count(), 3, "{notes}");

    let advised = notes.lines().next().unwrap().split('`').filter(|it| it.starts_with("cargo fix"));
    for command in advised {
        let words: Vec<_> = command.split(' ').skip(1).chain(["--allow-no-vcs"]).collect();
        project.cargo(&words).succeeded();
    }
    let run = project.trace(&[]).succeeded();
    assert_eq!((&*run.stdout, &*run.stderr), ("Traced 4 items in 4 files\n", ""));
}
