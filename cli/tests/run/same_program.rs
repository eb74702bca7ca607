//! The program is the one that cargo would have run.

use std::fs;
use std::path::Path;

use crate::support::{CARGO, FAIL, Project, Run, TOOL, functions, headings, manifest};

fn contents(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let files = glob::glob(&format!("{}/**/*", folder.display())).unwrap().map(Result::unwrap);
    files.map(|file| (file.display().to_string(), fs::read(file).unwrap_or_default())).collect()
}

#[test]
fn it_sees_the_same_files_places_input_and_arguments() {
    let place = |name: &str, next: &str| {
        format!(
            "\u{feff}pub fn {name}<T>() -> Result<(), u8> {{\r\n\
             \tprintln!(\"{{}} {{}} {{}}\", file!(), line!(), std::panic::Location::caller());\r\n\
             \tprintln!(\"{{}}\", {{ #[track_caller] fn at() -> String {{ std::panic::Location::caller().to_string() }} at() }});\r\n\
             \t{next}\r\n}}\r\n"
        )
    };
    let main = r#"
        #[path = "../shared/far.rs"] mod far;
        macro_rules! declare { ($name:ident) => { mod $name; } }
        declare!(hidden);
        include!(concat!(env!("OUT_DIR"), "/made.rs"));
        fn main() -> Result<(), u8> {
            println!("{:?}", std::env::args().skip(1).collect::<Vec<_>>());
            println!("{:?} {:?}", std::io::read_to_string(std::io::stdin()), std::env::current_dir());
            println!("{} {:?}", env!("CARGO_MANIFEST_DIR"), std::env::current_exe().unwrap().file_name());
            println!("{}{}", include_str!("../data/sample.rs"), include_str!(concat!("../data/", "b.txt")));
            made()
        }"#;
    let script = r#"fn main() -> std::io::Result<()> {
        let text = "fn made() -> Result<(), u8> { assert_eq!(file!(), concat!(env!(\"OUT_DIR\"), \"/made.rs\")); far::far::<u8>() }";
        std::fs::write(std::env::var("OUT_DIR").unwrap() + "/made.rs", text)
    }"#;
    let project = Project::new(
        "places",
        "[dependencies]\nmember.path = 'member'\nold = '1'",
        &[
            ("build.rs", script),
            ("src/main.rs", main),
            ("src/hidden.rs", &place("hidden", "member::member::<T>()")),
            ("shared/far.rs", &place("far", "crate::hidden::hidden::<T>()")),
            ("data/sample.rs", FAIL),
            ("data/b.txt", "b"),
            ("member/Cargo.toml", &manifest("member", "[dependencies]\nold = '1'")),
            ("member/src/lib.rs", &place("member", "old::inner::old()")),
        ],
    );
    let old = "pub fn old() -> Result<(), u8> { let async = 1; try!(::fail(async)); Ok(()) }";
    let root = format!("#![no_std]\npub mod inner;\n{FAIL}");
    project.publish("old", "2015", &[("src/lib.rs", &root), ("src/inner/mod.rs", old)]);
    project.command(CARGO, "generate-lockfile").output().unwrap();
    let before = contents(&project.folder);

    let added = project.added_by("run -q first --skip old --follow -- -h");
    assert_eq!(functions(&added), ["main", "made", "far", "hidden", "member", "old", "fail"]);
    assert!(added.contains("(member/src/lib.rs:4:2)"), "{added}");
    assert_eq!(contents(&project.folder), before);
    assert_eq!(Run::of(&mut project.command(CARGO, "build")).compiled(), [""; 0]);
}

#[test]
fn a_module_that_is_read_as_text_is_read_as_it_is() {
    let main = "mod quoted;\nfn main() -> Result<(), u8> { print!(\"{}\", include_str!(\"quoted.rs\")); quoted::fail(1) }";
    let run =
        Project::new("quine", "", &[("src/main.rs", main), ("src/quoted.rs", FAIL)]).tool("run -q");
    assert_eq!(run.stdout, FAIL);
    assert!(headings(&run.stderr)[0].contains("traced but for src/quoted.rs"), "{run:?}");
}

#[test]
fn a_test_sees_no_trace_from_its_child() {
    let project = Project::program("parent", "fn main() -> Result<(), u8> { fail(1) }");
    project.write(
        "tests/child.rs",
        r#"#[test] fn child() {
            let output = std::process::Command::new(env!("CARGO_BIN_EXE_parent")).output().unwrap();
            assert_eq!(output.stderr, b"Error: 1\n");
        }"#,
    );
    let run = project.tool("test -q --test child");
    assert!(
        run.status.success() && run.stdout.contains("1 passed") && run.stderr.is_empty(),
        "{run:?}"
    );
}

#[cfg(unix)]
#[test]
fn the_users_flags_wrapper_and_runner_still_apply() {
    use std::os::unix::fs::PermissionsExt;

    let project = Project::program(
        "flags",
        r#"fn main() -> Result<(), u8> {
            let seen = ["RUSTC_WRAPPER", "BY_RUNNER"].map(|name| std::env::var(name).is_ok());
            println!("{} {} {:?} {seen:?}", cfg!(mine), file!(), option_env!("BY_WRAPPER"));
            fail(1)
        }"#,
    );
    for name in ["WRAPPER", "RUNNER"] {
        project.write(name, &format!("#!/bin/sh\nBY_{name}=yes \"$@\"\n"));
        fs::set_permissions(project.folder.join(name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    let rest = "build.rustflags = ['--cfg=mine', '--remap-path-prefix=src=elsewhere']\n\
                target.'cfg(all())'.runner = './RUNNER'\n";
    project.write(".cargo/config.toml", &format!("{rest}build.rustc-wrapper = './WRAPPER'"));
    let run = Run::of(project.command(TOOL, "run -q").env_remove("RUSTFLAGS"));
    assert_eq!(run.stdout, "true elsewhere/main.rs Some(\"yes\") [false, true]\n");
    assert_eq!(functions(&run.stderr), ["main", "fail"]);

    project.write(".cargo/config.toml", rest);
    let host = Run::of(&mut project.command("rustc", "--print host-tuple")).stdout;
    let mut command = project.command(TOOL, &format!("run -q --release --target {host}"));
    let run = Run::of(command.env_remove("RUSTFLAGS").env("RUSTC_WRAPPER", "./WRAPPER"));
    assert_eq!(run.stdout, "true elsewhere/main.rs Some(\"yes\") [true, true]\n", "{run:?}");
    assert_eq!(functions(&run.stderr), ["main", "fail"]);
}

#[test]
fn a_recursion_that_fits_its_stack_under_cargo_fits_when_traced() {
    let main = "fn deep(room: usize) -> Result<[u8; 512], u8> {
            if room == 0 { return Ok([0; 512]) }
            Ok(deep(room - 1)?)
        }
        fn main() {
            let on_thread = std::thread::spawn(|| deep(DEPTH).is_ok()).join().unwrap();
            assert!(on_thread && (cfg!(windows) || deep(3 * DEPTH).is_ok()));
        }
        const DEPTH: usize = 700;";
    assert_eq!(Project::program("deep", main).added_by("run -q"), "");
}

#[test]
fn the_librarys_own_frames_show_nothing_of_the_tool() {
    let main = "#[errframe::traced]\n\
        fn port() -> errframe::Maybe<u8> { Ok(\"x\".trim().parse::<u8>()? + 1) }\n\
        fn main() -> errframe::Maybe { port()?; Ok(()) }";
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let library =
        format!("[dependencies]\nerrframe = {{ path = {root:?}, default-features = false }}");
    let lock = fs::read_to_string(root.join("Cargo.lock")).unwrap();
    let project = Project::new("both", &library, &[("src/main.rs", main), ("Cargo.lock", &lock)]);
    let run = project.tool("run -q");
    let (own, added) = run.stderr.split_once("\nerrframe: ").unwrap();
    assert!(own.trim_end().ends_with(r#"): "…".trim().parse::<u8>()"#), "{own}");
    assert_eq!(functions(added), ["main", "port"]);
}
