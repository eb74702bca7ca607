//! The compiler, clippy, coverage and a debugger see the same function with and without an attribute.
//!
//! Each file in `cases` is compiled once as it is, and once for each attribute, which takes the place
//! of every `// attribute` line.
#![cfg(feature = "cache")]

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

const PLAIN: &str = "// attribute";
const TRACED: &str = "#[errframe::traced]";
const FIELDS: &str = "#[errframe::traced(fields(id = 1))]";
const LOCAL: &str = "#[errframe::thread_local_cached]";
const SHARED: &str = "#[errframe::shared_cached]";

/// The library that this test was linked with.
static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let optional = [
        ("anyhow", cfg!(feature = "anyhow")),
        ("backtrace", cfg!(feature = "backtrace")),
        ("serde", cfg!(feature = "serde")),
    ];
    let features =
        optional.iter().filter(|(_, is_on)| *is_on).flat_map(|(it, _)| ["--features", it]);
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["test", "--no-run", "--offline", "--test", "lints", "--message-format=json"]);
    let artifacts = json_lines(&cargo.args(features).output().unwrap().stdout);
    let library = artifacts
        .iter()
        .find(|it| it["target"]["name"] == "errframe" && it["filenames"].is_array());
    library.expect("cargo names the library")["filenames"][0].as_str().unwrap().into()
});

fn json_lines(output: &[u8]) -> Vec<Value> {
    serde_json::Deserializer::from_slice(output).into_iter().map(Result::unwrap).collect()
}

/// Compiles a case, and returns its diagnostics and the file that `emit` asks for.
fn compile(
    compiler: &str,
    case: &str,
    attribute: &str,
    emit: &str,
    flags: &[&str],
) -> (Vec<Value>, String) {
    let variant: String = attribute.chars().filter(char::is_ascii_alphabetic).collect();
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("lints/{test}/{variant}"));
    let source = fs::read_to_string(format!("tests/lints/cases/{case}.rs")).unwrap();
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("case.rs"), source.replace(PLAIN, attribute)).unwrap();
    _ = fs::remove_file(folder.join("output"));
    let output = Command::new(compiler)
        .current_dir(&folder)
        .args(["case.rs", "--edition=2024", "--crate-type=lib", "--error-format=json"])
        .arg(format!("--emit={emit}=output"))
        .arg(format!("--extern=errframe={}", LIBRARY.display()))
        .arg(format!("-Ldependency={}", LIBRARY.parent().unwrap().display()))
        .args(flags)
        .output()
        .unwrap_or_else(|error| panic!("cannot run {compiler}: {error}"));
    (json_lines(&output.stderr), fs::read_to_string(folder.join("output")).unwrap_or_default())
}

/// Returns what a diagnostic says, suggests and underlines.
fn describe(diagnostic: &Value) -> String {
    let spans = diagnostic["spans"].as_array().unwrap().iter().map(|span| {
        let keys = [
            "line_start",
            "column_start",
            "line_end",
            "column_end",
            "label",
            "suggested_replacement",
        ];
        format!(" [{}]", keys.map(|key| span[key].to_string()).join(" "))
    });
    let children = diagnostic["children"].as_array().unwrap().iter().map(describe);
    let children = children.map(|child| format!("\n    {child}"));
    let parts: String = spans.chain(children).collect();
    format!("{} {}{parts}", diagnostic["code"]["code"], diagnostic["message"])
}

fn code_and_line(diagnostic: &Value) -> Option<String> {
    let span = diagnostic["spans"].as_array()?.iter().find(|span| span["is_primary"] == true)?;
    Some(format!("{} {}", diagnostic["code"]["code"], span["line_start"]))
}

fn assert_same<T: Ord + std::fmt::Display>(
    attributes: &[&str],
    at_least: usize,
    observe: impl Fn(&str) -> Vec<T>,
) {
    let plain = observe(PLAIN);
    assert!(plain.len() >= at_least, "the cases gave only {} results", plain.len());
    let mut differences = String::new();
    for attribute in attributes {
        let mut gained = observe(attribute);
        for expected in &plain {
            match gained.iter().position(|found| found == expected) {
                Some(index) => drop(gained.remove(index)),
                None => differences += &format!("{attribute} loses {expected}\n"),
            }
        }
        differences.extend(gained.iter().map(|found| format!("{attribute} gains {found}\n")));
    }
    assert!(differences.is_empty(), "\n{differences}");
}

fn assert_same_diagnostics(compiler: &str, case: &str, attributes: &[&str], at_least: usize) {
    assert_same(attributes, at_least, |attribute| {
        let (diagnostics, _) = compile(compiler, case, attribute, "metadata", &[]);
        diagnostics.iter().filter(|it| it["spans"][0].is_object()).map(describe).collect()
    });
}

#[test]
fn clippy_raises_the_same_lints() {
    assert_same_diagnostics("clippy-driver", "lints", &[TRACED, FIELDS, LOCAL, SHARED], 40);
}

#[test]
fn clippy_accepts_a_question_mark_that_converts_to_a_traced() {
    let (diagnostics, _) = compile("clippy-driver", "typed", TRACED, "metadata", &[]);
    let codes: Vec<_> = diagnostics.iter().filter_map(|it| it["code"]["code"].as_str()).collect();
    assert_eq!(codes, ["clippy::unused_io_amount"], "{diagnostics:#?}");
}

#[test]
fn rustc_raises_the_same_lints() {
    assert_same_diagnostics("rustc", "lints", &[TRACED, FIELDS], 12);
}

#[test]
fn rustc_raises_the_same_lints_under_a_cache_but_for_endless_recursion() {
    assert_same(&[LOCAL, SHARED], 10, |attribute| {
        // A cached function can return without recursing, on a hit or a cycle.
        let flags = ["-Aunconditional_recursion"];
        let (diagnostics, _) = compile("rustc", "lints", attribute, "metadata", &flags);
        let is_compared = |it: &&Value| {
            it["spans"][0].is_object()
                && !it["spans"].to_string().contains("unconditional_recursion")
        };
        diagnostics.iter().filter(is_compared).map(describe).collect()
    });
}

#[test]
fn a_mistake_gets_the_compilers_own_message() {
    assert_same_diagnostics("rustc", "mistakes", &[TRACED, FIELDS], 25);
}

/// The compiler words these by the shape of the code, which a call around an exit changes.
#[test]
fn a_reworded_mistake_has_the_same_code_and_line() {
    assert_same(&[TRACED, FIELDS, LOCAL, SHARED], 3, |attribute| {
        let (diagnostics, _) = compile("rustc", "reworded", attribute, "metadata", &[]);
        diagnostics.iter().filter_map(code_and_line).collect()
    });
}

/// A cached body is a closure, which some messages mention.
#[test]
fn a_mistake_under_a_cache_gets_the_same_error_once() {
    assert_same(&[LOCAL, SHARED], 25, |attribute| {
        let (diagnostics, _) = compile("rustc", "mistakes", attribute, "metadata", &[]);
        diagnostics.iter().filter_map(|it| it["code"]["code"].as_str().map(String::from)).collect()
    });
}

#[test]
fn a_syntax_error_is_reported_once() {
    assert_same_diagnostics("rustc", "syntax_errors", &[TRACED, FIELDS, LOCAL, SHARED], 2);
}

#[test]
#[rustversion::attr(not(stable(1.95)), ignore = "reads this version's dump of MIR")]
fn coverage_counts_the_same_lines() {
    assert_same(&[TRACED, FIELDS, LOCAL, SHARED], 30, |attribute| {
        let (_, mir) = compile("rustc", "steps", attribute, "mir", &["-Cinstrument-coverage"]);
        // A region reads `coverage Code { … } => case.rs:3:5: 4:9 (#0);`.
        let regions = mir.lines().filter(|line| line.trim_start().starts_with("coverage Code"));
        let lines =
            regions.filter_map(|line| line.split_once("=> case.rs:")).flat_map(|(_, span)| {
                let numbers: Vec<u32> =
                    span.split([':', ' ']).filter_map(|it| it.parse().ok()).collect();
                numbers[0]..=numbers[2]
            });
        lines.collect::<BTreeSet<_>>().into_iter().collect()
    });
}

#[test]
fn no_code_stands_on_the_attributes_line() {
    let source = fs::read_to_string("tests/lints/cases/steps.rs").unwrap();
    let (_, ir) = compile("rustc", "steps", TRACED, "llvm-ir", &["-g"]);
    let nodes: HashMap<_, _> = ir.lines().filter_map(|line| line.split_once(" = ")).collect();
    let field = |id: &str, name: &str| nodes.get(id)?.split_once(name)?.1.split([',', ')']).next();
    let is_in_case = |location| {
        Some(field(field(field(location, " scope: ")?, " file: ")?, "filename: ")? == "\"case.rs\"")
    };
    let stops: BTreeSet<usize> = (ir.lines())
        .filter(|line| [" call ", " to label ", " br "].iter().any(|step| line.contains(step)))
        .filter_map(|instruction| Some(instruction.rsplit_once("!dbg ")?.1))
        .filter(|location| is_in_case(location) == Some(true))
        .filter_map(|location| field(location, "line: ")?.parse().ok())
        .collect();
    assert!(stops.len() >= 20, "only {stops:?}");
    let attributes = (1..).zip(source.lines()).filter(|(_, text)| text.contains(PLAIN));
    let wrong: Vec<_> = attributes.filter(|(line, _)| stops.contains(line)).collect();
    assert!(wrong.is_empty(), "{wrong:?}");
}
