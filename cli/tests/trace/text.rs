//! The command changes nothing but its own lines.

use crate::support::{Project, Run, manifest};

const FORMATTED: &str = r#"#[T]
fn first() -> Maybe {
    other("größer, 大きい, 🦀")
}

// A comment.
/// Docs, and ünicode.
#[doc = "More."]
#[T]
#[tokio::main]
async fn main() -> Maybe {
    other()
}

mod inline {
    /** Block docs. */
    #[T]
    impl A {
        fn f() -> Maybe {
            other(
                "
fn in_a_string() -> Maybe { other() }
#[errframe::traced(all)]
",
            )
        }
    }
}
"#;

#[test]
fn line_ends_a_bom_tabs_and_a_shebang_are_kept() {
    for text in [
        FORMATTED.to_owned(),
        FORMATTED.replace('\n', "\r\n"),
        FORMATTED.replacen('\n', "\r\n", 4),
        FORMATTED.replace("    ", "\t"),
        FORMATTED.trim_end().to_owned(),
        format!("\u{feff}{FORMATTED}"),
        format!("\u{feff}#!/usr/bin/env run\n{FORMATTED}").replace('\n', "\r\n"),
        "struct A;\r\n#[T]\r\nfn last() -> Maybe { other() }".to_owned(),
    ] {
        Project::library(&text).round_trip();
    }
}

#[test]
fn an_item_that_shares_its_line_gets_the_attribute_on_that_line() {
    Project::library(
        "struct É; #[T] fn a() -> Maybe { b() }#[T] fn b() -> Maybe { a() }
/** Docs. */ #[T] #[inline]
fn c() -> Maybe { a() }
/* é */ #[T] fn d() -> Maybe { a() }",
    )
    .round_trip();
}

#[test]
fn formatted_code_stays_formatted() {
    let many = "errframe = { version = '0.1', optional = true }\n[features]\n\
        first-feature = ['dep:errframe']\nsecond-feature = ['dep:errframe']";
    let one = "errframe = { version = '0.1', optional = true }";
    let facade = "anyhow = { package = 'errframe-anyhow', version = '0.1' }";
    for dependency in ["errframe = '0.1'", facade, one, many] {
        let manifest = manifest("app", dependency);
        let project = Project::new(&[("Cargo.toml", &manifest), ("src/lib.rs", FORMATTED)]);
        assert_eq!(project.trace(&[]).stdout, "Traced 3 items in 1 file\n");
        Run::of(project.command(env!("CARGO")).args(["fmt", "--check"])).succeeded();
    }
}

#[test]
fn remove_takes_a_line_whole_but_keeps_a_comment_that_was_added_to_it() {
    let project = Project::library(
        "#[inline]\n  #[errframe::traced(all)]  \nfn a() {}\n#[errframe::traced(all)] // Why.\nfn b() {}\n",
    );
    project.trace(&["--remove"]).succeeded();
    assert_eq!(project.read("src/lib.rs"), "#[inline]\nfn a() {}\n// Why.\nfn b() {}\n");
}

#[test]
fn a_very_long_expression_does_not_overflow_the_stack() {
    let calls = ".or(other())".repeat(10_000);
    let project = Project::library(&format!("#[T]\nfn f() -> Maybe {{ other(){calls} }}"));
    assert_eq!(project.trace(&[]).stdout, "Traced 1 item in 1 file\n");
}
