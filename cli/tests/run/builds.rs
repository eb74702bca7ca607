//! It builds what cargo builds, says what cargo says, and rebuilds as little.

use std::thread;

use crate::support::{
    CARGO, FAIL, Project, Run, TOOL, functions, headings, manifest, target_folder,
};

#[test]
fn errors_and_warnings_are_cargos_own() {
    let warns =
        "fn main() -> Result<(), u8> { fail(1)?; let unused = 1; fail(2); return (Ok(())); }";
    let project = Project::program("messages", warns);
    assert_eq!(functions(&project.added_by("run -q")), ["main", "fail"]);
    assert!(project.tool("run -q").stderr.contains("src/main.rs:1:45"));

    for main in [
        format!("#![deny(unused)]\n{warns}"),
        "fn main() -> Result<(), u8> { fail(1)?; fail(\"two\") }".to_owned(),
        "mod absent;\nfn main( {".to_owned(),
    ] {
        project.write("src/main.rs", &format!("{main}\n{FAIL}"));
        assert_eq!(project.added_by("run -q"), "");
    }
}

#[test]
fn an_error_that_quotes_a_traced_dependency_is_cargos_too() {
    let files = [("src/main.rs", "fn main() { quoting::fail(); }"), ("src/lib.rs", FAIL)];
    let project = Project::new("quoting", "", &files);
    let plain = Run::of(&mut project.command(CARGO, "run -q"));
    assert!(plain.stderr.contains(FAIL), "{plain:?}");
    let traced = project.tool("run -q");
    assert!(traced.stderr.ends_with(&plain.stderr) && traced.status == plain.status, "{traced:?}");
    assert_eq!(traced.stderr.matches("error[").count(), 1);
}

#[test]
fn what_only_a_full_build_refuses_is_refused() {
    let main = "fn main() -> Result<(), u8> { fail(1)?; let a = [1]; fail(a[3]) }";
    let project = Project::program("refused", main);
    let (plain, traced) = (Run::of(&mut project.command(CARGO, "run -q")), project.tool("run -q"));
    assert!(plain.stderr.contains("unconditional_panic"), "{plain:?}");
    assert!(traced.stderr.ends_with(&plain.stderr) && traced.status == plain.status, "{traced:?}");

    project.write("src/main.rs", &format!("#![allow(unconditional_panic)]\n{main}\n{FAIL}"));
    assert_eq!(functions(&project.added_by("run -q")), ["main", "fail"]);
}

#[test]
fn a_build_that_was_stopped_before_the_runtime_had_its_code_goes_on() {
    let main = "fn main() -> Result<(), u8> { stopped_part::fail(1) }";
    let project =
        Project::new("stopped", "[dependencies]\nstopped-part = '1'", &[("src/main.rs", main)]);
    project.publish("stopped-part", "2021", &[("src/lib.rs", FAIL)]);
    let run = || {
        // With this flag the runtime that came with the tool does not fit, so one is compiled.
        let mut command = project.command(TOOL, "run -q --target-dir own");
        functions(&Run::of(command.env("RUSTFLAGS", "-Ccode-model=small")).stderr).join(" ")
    };
    assert_eq!(run(), "main fail");

    let folder = glob::Pattern::escape(project.folder.to_str().unwrap());
    for unfinished in ["support/*/done", "**/*runtime*.rlib"] {
        let files = Vec::from_iter(
            glob::glob(&format!("{folder}/own/errframe/{unfinished}")).unwrap().flatten(),
        );
        assert_eq!(files.iter().flat_map(std::fs::remove_file).count(), 2);
    }
    project.write("src/main.rs", &format!("{main} // changed"));
    assert_eq!(run(), "main fail");
}

#[test]
fn the_compiler_that_built_the_tool_need_not_compile_its_runtime() {
    let project = Project::program("installed", "fn main() -> Result<(), u8> { fail(1) }");
    assert_eq!(functions(&project.tool("run -q --target-dir own").stderr), ["main", "fail"]);
    let folders = project.folder.join("own/errframe/support").read_dir().unwrap().flatten();
    assert_eq!(Vec::from_iter(folders.map(|it| it.path().join("src").exists())), [false, false]);
}

#[test]
fn a_module_is_rewritten_only_under_the_feature_that_has_it() {
    let main = "//! Fails far away.\n#[cfg(feature = \"far\")]\nmod far;\n#[cfg(test)]\nmod tests;
        #[cfg(feature = \"far\")] use far::fail;
        #[cfg(not(feature = \"far\"))] fn fail(_: u8) -> Result<(), u8> { Ok(()) }
        fn main() -> Result<(), u8> { fail(1) }";
    let tests = "#[test] fn fails() -> Result<(), u8> { super::main() }";
    let files = [("src/main.rs", main), ("src/far.rs", FAIL), ("src/tests.rs", tests)];
    let project = Project::new("featured", "[features]\nfar = []", &files);
    assert!(project.tool("run -q --target-dir own").status.success());
    let folder = glob::Pattern::escape(project.folder.to_str().unwrap());
    assert_eq!(glob::glob(&format!("{folder}/own/**/mirror/**/*.rs")).unwrap().count(), 1);
    let report = project.tool("test -q --target-dir own --features far").stderr;
    assert_eq!(functions(&report), ["fails", "main", "fail"]);
}

#[test]
fn a_large_dependency_is_mirrored_without_the_files_that_it_does_not_use() {
    let library = "#[cfg(any())] mod elsewhere;\nmod here;\npub use here::fail;\npub const TEXT: &str = include_str!(\"a text\");";
    let padded = format!("{FAIL}{}", "// padding\n".repeat(100_000));
    let main = "fn main() -> Result<(), u8> { print!(\"{}\", large::TEXT); large::fail(1) }";
    let project =
        Project::new("large-user", "[dependencies]\nlarge = '1'", &[("src/main.rs", main)]);
    let files = [
        ("src/lib.rs", library),
        ("src/here.rs", FAIL),
        ("src/elsewhere.rs", &padded),
        ("src/a text", "é"),
    ];
    project.publish("large", "2021", &files);
    assert_eq!(functions(&project.added_by("run -q")), ["main", "fail"]);

    let folder = glob::Pattern::escape(target_folder().to_str().unwrap());
    let mirrored =
        glob::glob(&format!("{folder}/errframe/debug/deps/large-*.errframe/mirror/**/*.rs"));
    let names =
        Vec::from_iter(mirrored.unwrap().flatten().map(|it| it.file_name().unwrap().to_owned()));
    assert_eq!(names, ["here.rs", "lib.rs"]);
}

#[test]
fn bad_arguments_get_cargos_error() {
    let project = Project::program("arguments", "fn main() {}");
    for words in
        ["run --bin absent", "test -q --features absent", "run --absent", "run --manifest-path a"]
    {
        assert_eq!(project.added_by(words), "");
    }
    assert_eq!(project.tool("run --skip").stderr, "error: `--skip` needs the name of a crate\n");
    assert!(project.tool("test --help").stdout.contains("--follow[=<TEXT>]"));

    let empty = tempfile::tempdir().unwrap();
    let run = |program| Run::of(project.command(program, "run").current_dir(&empty));
    assert_eq!(run(TOOL), run(CARGO));
}

#[test]
fn only_what_changed_is_rebuilt() {
    let main = "fn main() -> Result<(), u8> { the_part::fail(1) }";
    let project = Project::new(
        "whole",
        "[dependencies]\nthe-part.path = 'part'",
        &[
            ("src/main.rs", main),
            ("part/Cargo.toml", &manifest("the-part", "")),
            ("part/src/lib.rs", FAIL),
        ],
    );
    let step = |words: &str, compiled: &[&str], path: &[&str]| {
        let run = project.tool(words);
        assert_eq!((&*run.compiled(), &*functions(&run.stderr)), (compiled, path), "{words}");
    };
    step("run", &["the-part", "whole"], &["main", "fail"]);
    step("run -vp whole", &[], &["main", "fail"]);
    project.write("src/main.rs", &main.replace('1', "2"));
    step("run", &["whole"], &["main", "fail"]);
    step("run --skip the-part", &["the-part", "whole"], &["main"]);
    step("run --skip=the_part", &[], &["main"]);
    let misspelt = project.tool("run --skip the-part --skip teh-part").stderr;
    assert_eq!(headings(&misspelt)[0], "`--skip teh-part` names no crate that is traced");

    // Two at once share one build, and each reports its own program.
    let both = thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| project.tool("run"))).map(|it| it.join().unwrap())
    });
    assert!(both.iter().all(|run| functions(&run.stderr) == ["main", "fail"]), "{both:?}");
    assert_eq!(both.iter().map(|run| run.compiled().len()).sum::<usize>(), 2);
}

#[test]
fn a_crate_or_a_file_that_does_not_compile_traced_is_built_with_a_note() {
    // Only a traced crate is given the runtime, whose name this glob import then makes ambiguous.
    let runtime = errframe_runtime::RUNTIME.crate_name;
    let clash = format!(
        "mod own {{ pub mod {runtime} {{ pub fn f() {{}} }} }}\nuse self::own::*;\npub use {runtime}::f;\n{FAIL}"
    );
    // This reads its own text by a path that leads to the mirror, in a way that the tool cannot see.
    let vain = format!(
        "const _: () = assert!(include_bytes!(concat!(\"inner\", \".rs\")).len() < 200);\n{FAIL}"
    );
    let main =
        "fn main() -> Result<(), u8> { assert!(stubborn::fail(1).is_err()); partly::outer() }";
    let project = Project::new(
        "notes",
        "[dependencies]\nstubborn = '1'\npartly = '1'",
        &[("src/main.rs", main)],
    );
    project.publish("stubborn", "2021", &[("src/lib.rs", &clash)]);
    let root = "pub mod inner;\npub fn outer() -> Result<(), u8> { inner::fail(1) }";
    project.publish("partly", "2021", &[("src/lib.rs", root), ("src/inner.rs", &vain)]);
    let run = project.tool("run -q");
    assert_eq!(run.status.code(), Some(1), "{run:?}");
    for note in
        ["`stubborn` is built untraced", "`partly` is traced but for partly-1.2.3/src/inner.rs"]
    {
        assert!(headings(&run.stderr).iter().any(|line| line.starts_with(note)), "{run:?}");
    }
    assert_eq!(functions(&run.stderr), ["main", "outer"]);
}

#[test]
fn errframe_itself_is_left_untraced_with_no_note() {
    let main = "fn main() -> Result<(), u8> { errframe::fail(1) }";
    let project = Project::new("user", "[dependencies]\nerrframe = '1'", &[("src/main.rs", main)]);
    project.publish("errframe", "2021", &[("src/lib.rs", FAIL)]);
    assert_eq!(functions(&project.added_by("run -q")), ["main"]);
}

#[test]
fn build_scripts_and_macros_are_not_traced() {
    let derive = "#[proc_macro] pub fn make(it: proc_macro::TokenStream) -> proc_macro::TokenStream { let _ = helper::fail(1); it }";
    let project = Project::new(
        "early",
        "[dependencies]\nmaker.path = 'maker'\n[build-dependencies]\nhelper.path = 'helper'",
        &[
            (
                "build.rs",
                "fn main() { fn own() -> Result<(), u8> { helper::fail(1) } let _ = own(); }",
            ),
            ("src/main.rs", "fn main() { maker::make!(std::process::exit(3)) }"),
            ("helper/Cargo.toml", &manifest("helper", "")),
            ("helper/src/lib.rs", FAIL),
            (
                "maker/Cargo.toml",
                &manifest(
                    "maker",
                    "[lib]\nproc-macro = true\n[dependencies]\nhelper.path = '../helper'",
                ),
            ),
            ("maker/src/lib.rs", derive),
        ],
    );
    let run = project.tool("run -q --follow");
    assert_eq!((run.status.code(), functions(&run.stderr)), (Some(3), vec![]), "{run:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_program_that_cannot_have_std_is_built_untraced() {
    let main = r#"#![no_std]
        #![no_main]
        #[link(name = "c")] extern "C" {}
        #[panic_handler] fn panic(_: &core::panic::PanicInfo) -> ! { loop {} }
        #[no_mangle] extern "C" fn rust_eh_personality() {}
        #[no_mangle] extern "C" fn main() -> i32 { match bare_part::fail(9) { Ok(()) => 0, Err(n) => n as i32 } }"#;
    let project = Project::new(
        "bare",
        "[dependencies]\nbare-part.path = 'part'\n[profile.dev]\npanic = 'abort'",
        &[
            ("src/main.rs", main),
            ("part/Cargo.toml", &manifest("bare-part", "")),
            ("part/src/lib.rs", &format!("#![no_std]\n{FAIL}")),
        ],
    );
    let run = project.tool("run -q");
    assert_eq!(run.status.code(), Some(9), "{run:?}");
    assert_eq!(headings(&run.stderr).len(), 1, "{run:?}");
}
