//! The command never reports success where nothing will be recorded.

use crate::support::{FALLIBLE, Project, manifest};

/// A function that can fail, with an error that may be anybody's.
const FOREIGN: &str = "pub fn f() -> other::Result<()> {\n    Ok(g()?)\n}\n";

/// `app` depends on errframe and on `other`, which has the given dependencies.
fn project(of_other: &str, workspace: &str, files: &[(&str, &str)]) -> Project {
    let dependencies = format!("errframe.path = 'errframe'\nother.path = 'other'\n{workspace}");
    let manifest = manifest("app", &dependencies);
    let project = Project::new(&[&[("Cargo.toml", &*manifest)], files].concat());
    project.stub("errframe", "");
    project.stub("other", of_other);
    project
}

#[track_caller]
fn assert_refused(project: &Project) {
    for options in [&[][..], &["--check"]] {
        project
            .trace(options)
            .assert_refused(&["nothing will be recorded", "`cargo errframe run`"]);
    }
    project.assert_untouched();
}

#[test]
fn a_package_that_has_errframe_but_none_of_its_errors_is_pointed_to_run() {
    for line in [
        "",
        "#[errframe::traced] fn marked() -> eyre::Result<()> { Ok(()) }",
        "use errframe::{self, Cache, thread_local_cached, traced};",
        "#[cfg(test)] mod tests { use errframe::Maybe; }",
        "type Maybe<T> = Result<T, Failure>;",
    ] {
        assert_refused(&project("", "", &[("src/lib.rs", &format!("{line}\n{FOREIGN}"))]));
    }
}

#[test]
fn any_way_to_name_an_error_will_do() {
    for line in [
        "use errframe::*;",
        "use errframe::{traced, Traced};",
        "use errframe as errors;",
        "#[macro_use] extern crate errframe;",
        "macro_rules! fail { () => { ::errframe::bail!(\"no\") }; }",
    ] {
        project("", "", &[("src/lib.rs", &format!("{line}\n#[T]\n{FOREIGN}"))]).round_trip();
    }
}

#[test]
fn a_dependency_may_pass_errframes_errors_on() {
    let has_errframe = "errframe.path = '../errframe'";
    let marked = format!("#[T]\n{FOREIGN}");
    project(has_errframe, "", &[("src/lib.rs", &marked)]).round_trip();

    // Of a member, the source tells whether it does.
    let project = project(has_errframe, "[workspace]", &[("src/lib.rs", &marked)]);
    assert_refused(&project);
    project.write("other/src/lib.rs", "pub use errframe::Maybe as Result;");
    project.round_trip();
}

#[test]
fn a_library_on_its_own_errors_is_left_alone_beside_a_program_that_is_traced() {
    let notes = project("", "", &[("src/lib.rs", FOREIGN), ("src/main.rs", FALLIBLE)]).round_trip();
    assert!(notes.contains("the library of the package `app` uses none of errframe's"), "{notes}");

    let program = format!("#[T]\n{FOREIGN}");
    let notes =
        project("", "", &[("src/lib.rs", FALLIBLE), ("src/main.rs", &program)]).round_trip();
    assert_eq!(notes, "");
}
