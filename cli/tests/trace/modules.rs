//! Which files the command reaches.

use crate::support::{FALLIBLE, Project, UNTOUCHED};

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
    let flat = r#"
mod child;
#[path = "beside.rs"] mod beside;
mod inline { mod deep; #[path = "named.rs"] mod other; }
#[path = "moved"] mod moved { mod deep; }
"#;
    Project::new(&[
        ("src/lib.rs", "mod flat; mod folder; mod r#type; include!(\"parts/included.rs\");"),
        ("src/flat.rs", flat),
        ("src/flat/child.rs", FALLIBLE),
        ("src/beside.rs", "mod sibling;"),
        ("src/sibling.rs", FALLIBLE),
        ("src/beside/sibling.rs", UNTOUCHED),
        ("src/flat/inline/deep.rs", FALLIBLE),
        ("src/flat/inline/named.rs", FALLIBLE),
        ("src/moved/deep.rs", FALLIBLE),
        ("src/folder/mod.rs", "mod child;"),
        ("src/folder/child.rs", FALLIBLE),
        ("src/type.rs", FALLIBLE),
        ("src/parts/included.rs", FALLIBLE),
    ])
    .round_trip();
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
cfg_net! { pub mod net; }
"#;
    let notes = Project::new(&[
        ("src/lib.rs", library),
        ("src/unix.rs", FALLIBLE),
        ("src/windows.rs", FALLIBLE),
        ("src/system.rs", FALLIBLE),
        ("src/pipe.rs", FALLIBLE),
        ("src/net.rs", FALLIBLE),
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
    let library = "#[cfg_attr(windows, path = \"windows.rs\")] mod system;";
    Project::new(&[("src/lib.rs", library)]).round_trip();
}
