//! What is written for each way of ending.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{FAIL, Project, TOOL, functions, headings, manifest};

#[test]
fn a_failure_that_leaves_main_is_shown_through_a_dependency() {
    let main =
        "fn main() -> Result<(), Box<dyn std::error::Error>> {\n    rates::load()?;\n    Ok(())\n}";
    let project = Project::new("shop", "[dependencies]\nrates = '1'", &[("src/main.rs", main)]);
    let library =
        "pub fn load() -> std::io::Result<()> {\n    std::fs::read(\"absent\")?;\n    Ok(())\n}";
    project.publish("rates", "2021", &[("src/lib.rs", library)]);
    assert_eq!(
        project.added_by("run -q"),
        r#"
errframe: the failure that left `main`
  as Box<dyn Error>
    at shop::main (src/main.rs:2:5): rates::load()
  as std::io::Error
    at rates::load (rates-1.2.3/src/lib.rs:2:5): std::fs::read("…")
"#
    );
}

#[test]
fn each_ending_of_a_program_gets_its_own_words() {
    let project = Project::program(
        "endings",
        r#"fn other() -> Result<(), u8> { fail(2) }
        fn main() {
            let how = std::env::args().nth(1).unwrap_or_default();
            if how == "clean" { std::process::exit(101) }
            if how == "parent" {
                let child = std::process::Command::new(std::env::current_exe().unwrap()).arg("unwrap").output();
                assert_eq!(child.unwrap().status.code(), Some(101));
                std::process::exit(101)
            }
            if how == "many" { for _ in 0..5 { let _ = fail(1); } }
            let _ = other();
            match &*how {
                "unwrap" => fail(3).unwrap(),
                "panic" => panic!("no"),
                "abort" => std::process::abort(),
                "success" => {}
                _ => std::process::exit(7),
            }
        }"#,
    );
    assert_eq!(project.added_by("run -q success"), "");

    let unwrapped = project.added_by("run -q unwrap");
    assert_eq!(headings(&unwrapped), ["the failure that was unwrapped"]);
    assert_eq!(functions(&unwrapped), ["main", "fail"]);

    for how in ["exit", "panic", "abort"] {
        let added = project.added_by(&format!("run -q {how}"));
        assert!(headings(&added)[0].ends_with("which it may have handled"), "{added}");
        assert!(functions(&added).ends_with(&["other", "fail"]), "{added}");
    }
    let many = project.added_by("run -q many");
    assert!(!many.contains("[4/") && many.find("other") < many.find("[2/"), "{many}");

    for how in ["clean", "parent"] {
        let added = project.added_by(&format!("run -q {how}"));
        assert!(added.trim().ends_with("no failure was seen before that"), "{added}");
        assert_eq!(added.trim().lines().count(), 1);
    }
}

#[test]
fn only_the_tests_that_failed_are_explained() {
    let library = r#"
        /// ```
        /// assert!(suite::fail(1).is_err());
        /// ```
        /// ```
        /// suite::documented().unwrap();
        /// ```
        pub fn documented() -> Result<(), u8> { fail(1) }
        #[test] fn passes() { assert!(fail(1).is_err()) }
        #[test] #[should_panic] fn panics_as_it_should() { fail(1).unwrap() }
        #[test] fn returns() -> Result<(), u8> { documented() }
        #[test] fn unwraps() { fail(1).unwrap() }
        #[test] fn asserts() { assert_eq!(1, 2) }
    "#;
    let project = Project::new("suite", "", &[("src/lib.rs", &format!("{library}{FAIL}"))]);
    let run = project.tool("test --lib");
    assert!(run.stdout.contains("2 passed; 3 failed"), "{run:?}");
    assert_eq!(run.status.code(), Some(101));
    assert_eq!(
        headings(&run.stderr),
        [
            "test `asserts` panicked, and no failure was seen before that",
            "the failure that left test `returns`",
            "the failure that test `unwraps` unwrapped",
        ]
    );
    assert_eq!(functions(&run.stderr), ["returns", "documented", "fail", "unwraps", "fail"]);
    assert_eq!(headings(&project.tool("test --lib pa -- --test-threads=1").stderr), [""; 0]);

    let run = project.tool("test --doc");
    assert!(run.stdout.contains("1 passed; 1 failed"), "{run:?}");
    assert!(functions(&run.stderr).windows(2).any(|it| it == ["documented", "fail"]), "{run:?}");
}

#[test]
fn follow_shows_the_failures_that_have_the_text_while_the_program_runs() {
    let project = Project::program(
        "service",
        "fn wanted() -> Result<(), u8> { fail(1) }
        fn main() { let _ = fail(2); let _ = wanted(); std::io::stdin().lines().count(); }",
    );
    let mut command = project.command(TOOL, "run -q --follow=wanted");
    let mut tool = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(tool.stderr.take().unwrap()).lines().map(Result::unwrap);
    let first = lines.find(|line| line.starts_with("    at ")).unwrap();
    drop(tool.stdin.take());
    let shown = [first].into_iter().chain(lines).collect::<Vec<_>>().join("\n");
    assert_eq!(functions(&shown), ["wanted", "fail"]);
    assert!(tool.wait().unwrap().success());
    assert_eq!(headings(&project.tool("run -q --follow").stderr).len(), 2);
}

#[test]
fn an_unwrap_that_was_caught_is_not_blamed_for_a_later_panic() {
    let main = "fn main() { _ = std::panic::catch_unwind(|| fail(1).unwrap()); panic!() }";
    let added = Project::program("caught", main).added_by("run -q");
    assert!(headings(&added)[0].ends_with("which it may have handled"), "{added}");
}

#[test]
fn a_path_goes_on_through_an_attribute_that_blocks_on_its_function() {
    let main = "fn main() -> Result<(), u8> { serve() }
        #[executor::main]
        async fn serve() -> Result<(), u8> { fail(1) }
        fn enter<R>(work: impl FnOnce() -> R) -> R { work() }
        fn block_on<F: std::future::Future>(future: F) -> F::Output {
            let mut context = std::task::Context::from_waker(std::task::Waker::noop());
            enter(|| match std::pin::pin!(future).poll(&mut context) {
                std::task::Poll::Ready(output) => output,
                std::task::Poll::Pending => unreachable!(),
            })
        }";
    let attribute = r#"use proc_macro::{TokenStream, TokenTree, Group, Delimiter};
        #[proc_macro_attribute]
        pub fn main(_: TokenStream, item: TokenStream) -> TokenStream {
            let mut tokens: Vec<_> = item.into_iter().filter(|it| it.to_string() != "async").collect();
            let around = |text: &str, delimiter, inner: TokenTree| {
                let tokens = text.parse::<TokenStream>().unwrap().into_iter().chain([inner]);
                TokenTree::from(Group::new(delimiter, tokens.collect()))
            };
            let future = around("async", Delimiter::Parenthesis, tokens.pop().unwrap());
            tokens.push(around("block_on", Delimiter::Brace, future));
            tokens.into_iter().collect()
        }"#;
    let files = [
        ("src/main.rs", &*format!("{main}\n{FAIL}")),
        ("executor/Cargo.toml", &manifest("executor", "[lib]\nproc-macro = true")),
        ("executor/src/lib.rs", attribute),
    ];
    let project = Project::new("blocking", "[dependencies]\nexecutor.path = 'executor'", &files);
    let added = project.added_by("run -q");
    assert!(functions(&added) == ["main", "serve", "fail"] && !added.contains("guess"), "{added}");
}

#[test]
fn a_path_that_untraced_code_may_have_swapped_is_only_a_guess() {
    let library =
        "pub trait Source { fn load(&self) -> Result<(), u8>; fn save(&self) -> Result<(), u8>; }
        pub struct Backed<S>(pub S);
        #[macro_export] macro_rules! with_default {
            ($name:ident, $module:ident) => { fn $name() -> Result<(), u8> { $module::$name().or(Err(6)) } };
        }
        impl<S: Source> Source for Backed<S> {
            fn load(&self) -> Result<(), u8> { self.0.load().or(Err(2)) }
            fn save(&self) -> Result<(), u8> { self.0.save() }
        }";
    let main = "use backing::{Backed, Source};
        struct Disk;
        impl Source for Disk {
            fn load(&self) -> Result<(), u8> { Err(1) }
            fn save(&self) -> Result<(), u8> { Err(3) }
        }
        mod own { pub fn load() -> Result<(), u8> { Err(4) } pub fn open() -> Result<(), u8> { Err(5) } }
        backing::with_default!(open, own);
        fn main() -> Result<(), u8> {
            match &*std::env::args().nth(1).unwrap_or_default() {
                \"save\" => Backed(Disk).save(),
                \"own\" => own::load(),
                \"made\" => open(),
                _ => Backed(Disk).load(),
            }
        }";
    let project = Project::new("backed", "[dependencies]\nbacking = '1'", &[("src/main.rs", main)]);
    project.publish("backing", "2021", &[("src/lib.rs", library)]);
    let paths = |words| {
        let report = project.tool(words).stderr;
        report.split("a guess").map(|part| functions(part).join(" ")).collect::<Vec<_>>()
    };
    assert_eq!(paths("run -q --skip backing"), ["main", "load"]);
    assert_eq!(paths("run -q --skip backing save"), ["main save"]);
    assert_eq!(paths("run -q --skip backing own"), ["main load"]);
    assert_eq!(paths("run -q")[0], "main load");
    assert_eq!(paths("run -q made"), ["main", "open"]);

    let library = library.replace("#[macro_export]", "").replace("with_default", "unused");
    let main = main.replace("use backing::{Backed, Source};", &format!("same! {{ {library} }}"));
    let definition = "macro_rules! same { ($($item:item)*) => { $($item)* } }";
    project.write("src/main.rs", &format!("{definition}\n{main}"));
    assert_eq!(paths("run -q"), ["main", "load"]);
}

#[test]
fn a_path_that_a_procedural_macro_may_have_swapped_is_only_a_guess() {
    let macros = r#"use proc_macro::TokenStream;
        #[proc_macro_attribute] pub fn replaced(_: TokenStream, item: TokenStream) -> TokenStream {
            let outer = "fn open() -> Result<(), u8>".parse::<TokenStream>().unwrap();
            let body = TokenStream::from_iter([item, "open().or(Err(7))".parse().unwrap()]);
            let body = proc_macro::Group::new(proc_macro::Delimiter::Brace, body);
            TokenStream::from_iter([outer, proc_macro::TokenTree::from(body).into()])
        }
        #[proc_macro_derive(Store)] pub fn store(_: TokenStream) -> TokenStream {
            "impl Store for Backed { fn load(&self) -> Result<(), u8> { self.0.load().or(Err(8)) } }".parse().unwrap()
        }"#;
    let main = r#"trait Store: Sized {
            fn load(&self) -> Result<(), u8>;
            fn create() -> Result<Self, u8> { Err(2) }
        }
        struct Disk;
        impl Store for Disk { fn load(&self) -> Result<(), u8> { Err(1) } }
        #[derive(swapping::Store)] struct Backed(Disk);
        #[cfg_attr(all(), inline, swapping::replaced)] fn open() -> Result<(), u8> { Err(3) }
        #[cfg_attr(true, inline)] #[cfg_attr(any(), swapping::replaced)] #[rustfmt::skip] fn close() -> Result<(), u8> { Err(4) }
        fn main() -> Result<(), u8> {
            match &*std::env::args().nth(1).unwrap() {
                "load" => Backed(Disk).load(),
                "create" => Backed::create().map(drop),
                "open" => open(),
                _ => close(),
            }
        }"#;
    let files = [
        ("src/main.rs", main),
        ("swapping/Cargo.toml", &manifest("swapping", "[lib]\nproc-macro = true")),
        ("swapping/src/lib.rs", macros),
    ];
    let project = Project::new("swapped", "[dependencies]\nswapping.path = 'swapping'", &files);
    let paths = |name| {
        let report = project.added_by(&format!("run -q {name}"));
        report.split("a guess").map(|part| functions(part).join(" ")).collect::<Vec<_>>()
    };
    assert_eq!(paths("load"), ["main", "load"]);
    assert_eq!(paths("open"), ["main", "open"]);
    assert_eq!(paths("create"), ["main create"]);
    assert_eq!(paths("close"), ["main close"]);
}

#[test]
fn a_macro_that_is_called_elsewhere_casts_no_doubt_on_the_program() {
    let library = "macro_rules! unread { ($($item:item)*) => { $($item)* } }
        unread! { macro_rules! with_default { ($name:ident) => {
            pub fn $name() -> Result<(), u8> { own::$name().or(Err(6)) }
        } } }
        mod own { pub fn fail() -> Result<(), u8> { Ok(()) } }
        with_default!(fail);";
    let main = format!("fn main() -> Result<(), u8> {{ fail(1) }}\n{FAIL}");
    let project =
        Project::new("bystander", "[dependencies]\nmaking = '1'", &[("src/main.rs", &main)]);
    project.publish("making", "2021", &[("src/lib.rs", library)]);
    let report = project.added_by("run -q");
    assert!(functions(&report) == ["main", "fail"] && !report.contains("guess"), "{report}");
}

#[test]
fn another_program_in_the_target_folder_casts_no_doubt() {
    let source = "pub trait Source { fn load(&self) -> Result<(), u8>; }";
    let swapper = format!(
        "macro_rules! unread {{ ($($item:item)*) => {{ $($item)* }} }}
        unread! {{ {source} pub struct Backed<S>(pub S); impl<S: Source> Source for Backed<S> {{
            fn load(&self) -> Result<(), u8> {{ self.0.load().or(Err(2)) }}
        }} }}"
    );
    let disk = "struct Disk; impl Source for Disk { fn load(&self) -> Result<(), u8> { Err(1) } }";
    let direct = format!("{source} {disk} fn main() -> Result<(), u8> {{ Disk.load() }}");
    let backed =
        format!("use outer::*; {disk} fn main() -> Result<(), u8> {{ Backed(Disk).load() }}");
    let files = [
        ("src/main.rs", &*direct),
        ("examples/backed.rs", &backed),
        ("outer/Cargo.toml", &manifest("outer", "[dependencies]\nswapper.path = '../swapper'")),
        ("outer/src/lib.rs", "pub use swapper::*;"),
        ("swapper/Cargo.toml", &manifest("swapper", "")),
        ("swapper/src/lib.rs", &swapper),
    ];
    let project = Project::new("neighbours", "[dev-dependencies]\nouter.path = 'outer'", &files);
    assert!(project.tool("run -q --example backed").stderr.contains("a guess"));
    let report = project.tool("run -q").stderr;
    assert!(functions(&report) == ["main", "load"] && !report.contains("guess"), "{report}");
}
