//! A run changes every file or none, and loses no work.

use std::fs;

use crate::support::{ATTRIBUTE, FALLIBLE, Project};

/// The faulty file is between two good ones, in whichever order they are read.
fn three_modules(middle: &str) -> Project {
    Project::new(&[
        ("src/lib.rs", "mod a; mod b; mod c;"),
        ("src/a.rs", FALLIBLE),
        ("src/b.rs", middle),
        ("src/c.rs", FALLIBLE),
    ])
}

#[test]
fn a_file_that_does_not_parse_stops_the_run() {
    let project = three_modules("\nfn broken( -> {}");
    project.trace(&[]).assert_refused(&["b.rs:2:", "cargo check", "errframe: skip"]);
    project.assert_untouched();
}

#[test]
fn an_unreadable_file_stops_the_run() {
    let project = three_modules("mod gone;");
    project.write("src/b/gone.rs", b"// caf\xe9");
    project.trace(&[]).assert_refused(&["cannot read", "gone.rs", "UTF-8"]);
    project.assert_untouched();
}

#[test]
fn a_read_only_file_stops_the_run_and_no_draft_is_left() {
    let project = three_modules(FALLIBLE);
    let mut permissions = fs::metadata(project.path("src/b.rs")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(project.path("src/b.rs"), permissions).unwrap();
    project.trace(&[]).assert_refused(&["b.rs", "read-only"]);
    project.assert_untouched();
    assert_eq!(fs::read_dir(project.path("src")).unwrap().count(), 4);
}

#[cfg(unix)]
#[test]
fn a_file_is_replaced_whole_and_keeps_its_mode_and_its_symbolic_links() {
    use std::io;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let project = Project::new(&[("elsewhere.rs", FALLIBLE), ("src/lib.rs", "mod link;")]);
    let file = project.path("elsewhere.rs");
    symlink(&file, project.path("src/link.rs")).unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o751)).unwrap();
    let (before, reader) = (project.read("elsewhere.rs"), fs::File::open(&file).unwrap());

    project.trace(&[]).succeeded();
    project.assert_marked_with(ATTRIBUTE);
    assert_eq!(io::read_to_string(reader).unwrap(), before);
    assert!(project.path("src/link.rs").is_symlink());
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o751);
}

#[test]
fn uncommitted_changes_are_not_written_over_unless_that_is_allowed() {
    let project = three_modules(FALLIBLE);
    let git = |arguments: &[&str]| project.git(arguments);
    let assert_refused = |options| {
        project.trace(options).assert_refused(&["uncommitted", "b.rs", "--allow-dirty"]);
    };
    git(&["init"]);
    assert_refused(&[]);
    git(&["add", "."]);
    assert_refused(&[]);
    assert_eq!(project.trace(&["--check"]).status, 1);
    project.assert_untouched();

    // The new dependency line need not be committed, since the manifest is not written.
    git(&["commit", "-m", "First"]);
    project.write("Cargo.toml", project.read("Cargo.toml") + "# Edited.\n");
    project.trace(&[]).succeeded();
    project.trace(&[]).succeeded();
    assert_refused(&["--remove"]);
    project.assert_marked_with(ATTRIBUTE);
    project.trace(&["--remove", "--allow-dirty"]).succeeded();
    project.assert_untouched();
}

#[test]
fn mistakes_on_the_command_line_are_explained() {
    let project = three_modules(FALLIBLE);
    project.trace(&["--check", "--remove"]).assert_refused(&["cannot be used with"]);
    project.trace(&["--manifest-path", "no/Cargo.toml"]).assert_refused(&["does not exist"]);
    project.assert_untouched();
}
