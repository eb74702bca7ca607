//! The move from the real anyhow. Each test does what the command advises, to the letter.

use std::fs;
use std::path::Path;

use cargo_metadata::MetadataCommand;

use crate::support::{FACADE_ATTRIBUTE, FALLIBLE, Project, Run, manifest, root};

/// Returns the lines of a refusal that are set off to be copied.
#[track_caller]
fn to_copy(refusal: &Run) -> Vec<&str> {
    refusal.assert_refused(&[]);
    refusal.stderr.lines().filter_map(|line| line.strip_prefix("    ")).collect()
}

/// Appends the advised lines to the root manifest and runs the advised command, which it returns.
#[track_caller]
fn follow_advice(project: &Project, refusal: &Run) -> String {
    let mut command = "";
    for line in to_copy(refusal) {
        if let Some(words) = line.strip_prefix("cargo ") {
            project.cargo(&words.split(' ').collect::<Vec<_>>()).succeeded();
            command = line;
        } else {
            project.write("Cargo.toml", format!("{}\n{line}", project.read("Cargo.toml")));
        }
    }
    command.to_owned()
}

fn patch() -> String {
    format!("[patch.crates-io]\nanyhow.path = '{}'\n", root().join("patch").display())
}

fn package(dependencies: &str) -> Project {
    let project = Project::library(FALLIBLE);
    project.write("Cargo.toml", manifest("app", dependencies));
    project
}

/// `app` inherits anyhow from the workspace, and has it in its build script and in a dependency.
fn whole_build() -> Project {
    let program = "#[T]
fn load() -> anyhow::Result<u8> { Ok(library::parse()? + 1) }
fn main() { print!(\"{:?}\", load().unwrap_err()) }";
    let library = "use anyhow::Context;
pub fn parse() -> anyhow::Result<u8> { \"x\".parse().context(\"parsing\") }";
    let app = "anyhow.workspace = true\nlibrary.path = '../library'\n\
        [build-dependencies]\nanyhow = { version = '~1.0', default-features = false }";
    let project = Project::new(&[
        ("app/src/main.rs", program),
        ("app/build.rs", "fn main() -> anyhow::Result<()> { anyhow::Ok(()) }"),
        ("library/src/lib.rs", library),
    ]);
    let workspace = "[workspace]\nmembers = ['app']\nexclude = ['library']\nresolver = '3'\n";
    project.write("Cargo.toml", format!("{workspace}[workspace.dependencies]\nanyhow = '1.0.47'"));
    project.write("app/Cargo.toml", manifest("whole-build", app));
    project.write("library/Cargo.toml", manifest("library", "anyhow = '1.0.*'"));
    project
}

#[test]
fn the_patch_moves_a_workspace_with_its_dependencies_and_build_scripts() {
    let project = whole_build();
    assert_eq!(follow_advice(&project, &project.trace(&[])), "cargo update anyhow");
    assert_eq!(project.round_trip_with(FACADE_ATTRIBUTE, &[]), "");

    project.trace(&[]).succeeded();
    let report = project.cargo(&["run"]).succeeded().stdout;
    assert!(report.contains("at whole_build::load (app/src/main.rs:2:"), "{report}");
    assert!(report.contains("library/src/lib.rs:2:"), "{report}");
}

#[test]
fn the_patch_has_every_feature_of_anyhow() {
    let features = |options: &[&str]| {
        let arguments = [&["metadata", "--format-version=1"], options].concat();
        let printed = package("anyhow = '1'").cargo(&arguments).succeeded().stdout;
        let mut packages = MetadataCommand::parse(printed).unwrap().packages.into_iter();
        packages.find(|it| *it.name == "anyhow").unwrap().features.into_keys().collect::<Vec<_>>()
    };
    let ours = root().join("patch/Cargo.toml");
    assert_eq!(features(&["--no-deps", "--manifest-path", ours.to_str().unwrap()]), features(&[]));
}

#[test]
fn an_old_lock_file_gets_the_update_that_it_needs_and_no_more() {
    // These are locked but never built, so they need not be downloaded.
    let dependencies = "anyhow = '1'\n[target.'cfg(any())'.dependencies]\n\
        proc-macro2 = '1'\nsmallvec = '1'\nitoa = '1'\n";
    for is_patched in [true, false] {
        let project = package(dependencies);
        for (name, old) in [("proc-macro2", "1.0.94"), ("smallvec", "1.11.2"), ("itoa", "1.0.9")] {
            project.cargo(&["update", name, "--precise", old]).succeeded();
        }
        if is_patched {
            project.write("Cargo.toml", project.read("Cargo.toml") + &patch());
        }
        let refusal = project.trace(&[]);
        assert_eq!(refusal.stderr.contains("in spite of the patch"), is_patched);
        let command = follow_advice(&project, &refusal);
        assert_eq!(command, "cargo update anyhow proc-macro2 smallvec unicode-ident");
        project.round_trip_with(FACADE_ATTRIBUTE, &[]);
        assert!(project.read("Cargo.lock").contains("\"itoa\"\nversion = \"1.0.9\""));
    }
}

#[test]
fn a_patch_that_no_update_can_bring_in_is_explained() {
    let real = package("anyhow = '1'").cargo(&["tree", "--prefix=none"]).succeeded().stdout;
    let pinned = format!("anyhow = '={}'", real.trim().rsplit_once("anyhow v").unwrap().1);
    package(&format!("{pinned}\n{}", patch())).trace(&[]).assert_refused(&["it requires `=1.0."]);

    let project = package(&format!("anyhow = '1'\nstrict.path = 'strict'\n{}", patch()));
    project.stub("strict", "[target.'cfg(any())'.dependencies]\nsmallvec = '=1.11.2'");
    project.trace(&[]).assert_refused(&["no `cargo update` helps", "`smallvec`", "`strict"]);
}

#[test]
fn the_advice_fits_what_the_manifests_have() {
    let project = package("anyhow = '1'\n[patch.crates-io]\nother.path = 'other'");
    project.stub("other", "");
    follow_advice(&project, &project.trace(&[]));
    project.round_trip_with(FACADE_ATTRIBUTE, &[]);

    // Without the patch the lock file is stale, and is not believed.
    project.write("Cargo.toml", manifest("app", "anyhow = '1'"));
    project.trace(&[]).assert_refused(&["uses the real anyhow"]);

    let project = whole_build();
    project.write("app/Cargo.toml", project.read("app/Cargo.toml") + &patch());
    let refusal = project.trace(&[]);
    refusal.assert_refused(&["Cargo ignores the patch in app"]);
    follow_advice(&project, &refusal);
    project.round_trip_with(FACADE_ATTRIBUTE, &[]);

    let project = package("");
    follow_advice(&project, &project.trace(&[]));
    project.cargo(&["tree", "--invert=errframe"]).succeeded();
    project.round_trip();
}

#[test]
fn a_package_with_errframe_whose_errors_are_the_real_anyhows_is_told_of_the_patch() {
    let project = Project::library("#[T]\nfn f() -> anyhow::Result<()> { Ok(()) }");
    let dependencies = format!("anyhow = '1'\nerrframe.path = '{}'", root().display());
    project.write("Cargo.toml", manifest("app", &dependencies));
    follow_advice(&project, &project.trace(&[]));
    project.round_trip();
}

/// Commits the checkout as it is now. The folder is fixed, so that cargo keeps one clone of it.
fn repository(project: &Project) -> String {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("errframe.git");
    let folder = folder.to_str().unwrap();
    project.git(&["init", "--bare", folder]);
    let place = ["--git-dir", folder, "--work-tree", root().to_str().unwrap()];
    project.git(&[&place[..], &["add", "--all"]].concat());
    project.git(&[&place[..], &["commit", "--allow-empty", "-m", "Snapshot"]].concat());
    format!("file://{folder}")
}

#[test]
fn a_command_that_was_installed_from_git_advises_that_repository() {
    let project = whole_build();
    let url = repository(&project);
    let installed = project.path("installed/bin/cargo-errframe");
    let list = format!("[v1]\n\"cargo-errframe 0.1.2 (git+{url}#0123)\" = [\"cargo-errframe\"]");
    project.write("installed/.crates.toml", list);
    fs::create_dir(project.path("installed/bin")).unwrap();
    // A child makes the copy: one that this process had open could not be run while others fork.
    let mut copy = project.command("cp");
    Run::of(copy.arg("-p").arg(env!("CARGO_BIN_EXE_cargo-errframe")).arg(&installed)).succeeded();

    let refusal = Run::of(project.command(&installed).arg("trace"));
    let advised = to_copy(&refusal);
    assert_eq!(advised[1], format!("anyhow = {{ git = \"{url}\" }}"));

    // Offline, cargo clones not even a local repository. With every version locked, that is all it does.
    project.write("Cargo.toml", [&project.read("Cargo.toml"), advised[0], advised[1]].join("\n"));
    fs::copy(root().join("Cargo.lock"), project.path("Cargo.lock")).unwrap();
    Run::of(project.command(env!("CARGO")).env_remove("CARGO_NET_OFFLINE").arg("tree")).succeeded();
    project.cargo(&advised[2].split(' ').skip(1).collect::<Vec<_>>()).succeeded();

    project.round_trip_with(FACADE_ATTRIBUTE, &[]);
    let tree = project.cargo(&["tree", "--invert=errframe"]).succeeded().stdout;
    assert!(tree.contains(&url) && tree.contains("library") && tree.contains("[build-"), "{tree}");
}

#[test]
fn where_the_real_anyhows_error_meets_a_question_mark_the_compiler_names_the_patch() {
    let project = whole_build();
    let facade = root().join("compat");
    let facade =
        format!("anyhow = {{ package = 'errframe-anyhow', path = '{}' }}", facade.display());
    let dependencies = format!("{facade}\nlibrary.path = '../library'");
    project.write("app/Cargo.toml", manifest("one-crate", &dependencies));
    project.write("app/build.rs", "fn main() {}");
    for is_traced in [false, true] {
        if is_traced {
            project.trace(&[]).succeeded();
        }
        let complaint = project.cargo(&["build"]).stderr;
        assert!(
            complaint.contains("E0277") && complaint.contains("[patch.crates-io]"),
            "{complaint}"
        );
    }
}
