//! Choosing packages, and spelling the attribute for each.

use crate::support::{ATTRIBUTE, FACADE_ATTRIBUTE, FALLIBLE, Project, Run, UNTOUCHED, manifest};

fn depending_on(dependencies: &str, library: &str) -> Project {
    Project::new(&[("Cargo.toml", &manifest("app", dependencies)), ("src/lib.rs", library)])
}

#[test]
fn the_attribute_is_spelled_for_the_dependency() {
    let optional = "errframe = { version = '0.1', optional = true }";
    for (dependencies, attribute) in [
        ("anyhow = { package = 'errframe-anyhow', version = '0.1' }", FACADE_ATTRIBUTE),
        ("errframe-anyhow = '0.1'", "#[errframe_anyhow::traced(crate = errframe_anyhow)]"),
        (
            "my-errors = { package = 'errframe', version = '0.1' }",
            "#[my_errors::traced(crate = my_errors)]",
        ),
        ("anyhow = { package = 'errframe-anyhow', version = '0.1' }\nerrframe = '0.1'", ATTRIBUTE),
        (
            &format!("anyhow = {{ package = 'errframe-anyhow', version = '0.1' }}\n{optional}"),
            FACADE_ATTRIBUTE,
        ),
        (optional, r#"#[cfg_attr(feature = "errframe", errframe::traced)]"#),
        (
            &format!(
                "{optional}\n[features]\na = ['dep:errframe']\nb = ['errframe/std']\nc = ['errframe?/std']"
            ),
            r#"#[cfg_attr(any(feature = "a", feature = "b"), errframe::traced)]"#,
        ),
        (
            "[target.'cfg(unix)'.dependencies]\nerrframe = '0.1'\n[target.'cfg(windows)'.dependencies]\nerrframe = '0.1'",
            "#[cfg_attr(any(unix, windows), errframe::traced)]",
        ),
    ] {
        depending_on(dependencies, FALLIBLE).round_trip_with(attribute, &[]);
    }
}

#[test]
fn a_condition_that_rustfmt_would_break_gets_a_form_that_it_leaves_alone() {
    for (len, call) in [(40, "errframe::traced"), (41, "errframe::traced(crate = errframe)")] {
        let feature = "f".repeat(len);
        let optional = "errframe = { version = '0.1', optional = true }";
        depending_on(&format!("{optional}\n[features]\n{feature} = ['dep:errframe']"), FALLIBLE)
            .round_trip_with(&format!("#[cfg_attr(feature = \"{feature}\", {call})]"), &[]);
    }
}

#[test]
fn a_shadowed_name_gets_a_leading_double_colon() {
    let facade = "anyhow = { package = 'errframe-anyhow', version = '0.1' }";
    let absolute = "#[::anyhow::traced(crate = ::anyhow)]";
    for (first_line, attribute) in [
        ("mod anyhow {}", absolute),
        ("use crate::errors as anyhow;", absolute),
        ("use other::anyhow::{self};", absolute),
        ("extern crate other as anyhow;", absolute),
        ("#![no_implicit_prelude]", absolute),
        ("use anyhow::{self, anyhow};", FACADE_ATTRIBUTE),
    ] {
        depending_on(facade, &format!("{first_line}\n{FALLIBLE}")).round_trip_with(attribute, &[]);
    }
}

#[test]
fn a_shadowed_name_in_edition_2015_gets_advice() {
    let manifest = manifest("app", "errframe = '0.1'").replace("2021", "2015");
    let library = format!("mod a {{ mod errframe {{}} }}\n{UNTOUCHED}");
    let project = Project::new(&[("Cargo.toml", &manifest), ("src/lib.rs", &library)]);
    project.trace(&[]).assert_refused(&["add `extern crate errframe;`"]);
    project.assert_untouched();
}

#[test]
fn a_package_without_errframe_is_told_what_to_add() {
    for (dependencies, advice) in [
        ("", "errframe = {"),
        ("[dev-dependencies]\nerrframe = '0.1'", "errframe = {"),
        ("[target.wasm32-wasip1.dependencies]\nerrframe = '0.1'", "move it to [dependencies]"),
    ] {
        let project = depending_on(dependencies, FALLIBLE);
        project.trace(&[]).assert_refused(&["`app`", "Cargo.toml", advice]);
        project.trace(&["--check"]).assert_refused(&[advice]);
        project.assert_untouched();
    }
}

#[test]
fn both_spellings_come_off_even_after_the_dependency_has_gone() {
    let with_all = ["#[anyhow::traced(all, crate = anyhow)]", "#[errframe::traced(all)]"];
    let project = depending_on("", FALLIBLE);
    for attribute in [FACADE_ATTRIBUTE, ATTRIBUTE].into_iter().chain(with_all) {
        project.write("src/lib.rs", FALLIBLE.replace("#[T]", attribute));
        project.trace(&["--remove"]).succeeded();
        project.assert_untouched();
    }
}

/// Two members depend on errframe, and `plain` does not.
fn workspace(first: &str, second: &str) -> Project {
    Project::new(&[
        (
            "Cargo.toml",
            "[workspace]\nmembers = ['*-app', 'plain']\ndefault-members = ['first-app']\nresolver = '2'\n[workspace.dependencies]\nerrframe = '0.1'",
        ),
        ("first-app/Cargo.toml", &manifest("first-app", "errframe.workspace = true")),
        ("first-app/src/lib.rs", first),
        ("second-app/Cargo.toml", &manifest("second-app", "errframe = '0.1'")),
        ("second-app/src/lib.rs", second),
        ("plain/Cargo.toml", &manifest("plain", "")),
        ("plain/src/lib.rs", UNTOUCHED),
    ])
}

#[test]
fn packages_are_chosen_as_cargo_chooses_them() {
    workspace(FALLIBLE, UNTOUCHED).round_trip();
    for options in [
        ["-p", "second-app"],
        ["--package", "second-app@1.2"],
        ["--manifest-path", "second-app/Cargo.toml"],
    ] {
        workspace(UNTOUCHED, FALLIBLE).round_trip_with(ATTRIBUTE, &options);
    }
    workspace(FALLIBLE, FALLIBLE).round_trip_with(ATTRIBUTE, &["-p", "*-app", "-p", "first-app"]);

    let project = workspace(UNTOUCHED, FALLIBLE);
    project.trace_in("second-app/src", &["--allow-no-vcs"]).succeeded();
    project.assert_marked_with(ATTRIBUTE);
}

#[test]
fn a_member_without_errframe_is_passed_over_unless_it_is_named() {
    let project = workspace(FALLIBLE, FALLIBLE);
    let notes = project.round_trip_with(ATTRIBUTE, &["--workspace"]);
    assert_eq!(notes, "note: `plain` does not depend on errframe: left alone\n");
    assert_eq!(project.round_trip_with(ATTRIBUTE, &["-p", "*"]), notes);
    project.trace(&["-p", "first-app", "-p", "plain"]).assert_refused(&["`plain` does not depend"]);
    project.trace(&["-p", "third"]).assert_refused(&["`third`", "first-app"]);
    project.assert_untouched();
}

#[test]
fn a_file_is_left_alone_if_another_package_could_not_compile_it() {
    let project = workspace(&format!("mod shared;\n{FALLIBLE}"), UNTOUCHED);
    project.write("first-app/src/shared.rs", UNTOUCHED);
    project.write("plain/src/main.rs", "#[path = \"../../first-app/src/shared.rs\"] mod shared;");
    let notes = project.round_trip();
    assert!(notes.contains("package `plain` has it too"), "{notes}");
    assert_eq!(project.read("first-app/src/shared.rs"), UNTOUCHED);

    let first = format!("#[path = \"../../second-app/src/lib.rs\"] mod shared;\n{FALLIBLE}");
    let project = workspace(&first, UNTOUCHED);
    let renamed = "errors = { package = 'errframe', version = '0.1' }";
    project.write("second-app/Cargo.toml", manifest("second-app", renamed));
    let notes = project.trace(&["--workspace"]).succeeded().stderr;
    assert!(notes.contains("depend on errframe in the same way"), "{notes}");
    assert_eq!(project.read("second-app/src/lib.rs"), UNTOUCHED);
}

#[test]
fn edition_2015_needs_no_advice_if_the_name_is_free_or_the_crate_is_declared() {
    let manifest = manifest("app", "errframe = '0.1'").replace("2021", "2015");
    let project =
        |library: &str| Project::new(&[("Cargo.toml", &manifest), ("src/lib.rs", library)]);
    assert_eq!(project(FALLIBLE).round_trip(), "");
    let shadowed = "mod a { mod errframe {} }\n";
    assert_eq!(project(&format!("{shadowed}fn cannot_fail(_: Maybe) {{}}")).round_trip(), "");
    project(&format!("extern crate errframe;\n{shadowed}{FALLIBLE}"))
        .round_trip_with("#[::errframe::traced]", &[]);
}

#[test]
fn a_workspace_with_no_member_that_depends_on_errframe_is_told_what_to_add() {
    let project = Project::new(&[
        ("Cargo.toml", "[workspace]\nmembers = ['a', 'b']\nresolver = '2'"),
        ("a/Cargo.toml", &manifest("a", "serde = '1'")),
        ("a/src/lib.rs", UNTOUCHED),
        ("b/Cargo.toml", &manifest("b", "")),
        ("b/src/lib.rs", UNTOUCHED),
    ]);
    project.trace(&["--workspace"]).assert_refused(&["`a` does not depend", "errframe = {"]);
}

#[test]
fn excluded_packages_are_left_out_as_in_cargo() {
    let project = workspace(UNTOUCHED, FALLIBLE);
    let options = ["--workspace", "--exclude", "f*", "--exclude=plain", "--exclude=third"];
    let notes = project.round_trip_with(ATTRIBUTE, &options);
    assert!(notes.starts_with("note: `third` matches no package"), "{notes}");
    assert_eq!(notes.lines().count(), 1, "{notes}");
    project.trace(&["--exclude", "plain"]).assert_refused(&["--workspace"]);
    project.trace(&["--workspace", "--exclude", "*"]).assert_refused(&["no package is selected"]);
}

#[test]
fn locked_and_offline_mean_what_they_do_in_cargo() {
    let project = depending_on("errframe.path = 'errframe'", FALLIBLE);
    project.stub("errframe", "");
    for option in ["--locked", "--frozen"] {
        project.trace(&[option]).assert_refused(&["Cargo.lock", "--locked"]);
    }
    assert!(!project.path("Cargo.lock").exists());
    project.cargo(&["generate-lockfile"]).succeeded();
    project.round_trip_with(ATTRIBUTE, &["--locked", "--offline"]);

    // No clone of this repository is at hand, so only a cargo that is online would look for it.
    let unfetched = format!("anyhow.git = 'file://{}'", project.path("nowhere").display());
    project.write("Cargo.toml", manifest("app", &unfetched));
    let mut online = project.command(env!("CARGO_BIN_EXE_cargo-errframe"));
    Run::of(online.env_remove("CARGO_NET_OFFLINE").args(["trace", "--offline"]))
        .assert_refused(&["offline mode"]);
}
