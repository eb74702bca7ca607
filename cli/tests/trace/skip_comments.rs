//! `// errframe: skip`, and the notes on comments that skip nothing.

use crate::support::Project;

fn noted_lines(notes: &str) -> Vec<usize> {
    notes.lines().map(|note| note.split(':').nth(2).unwrap().parse().unwrap()).collect()
}

#[test]
fn the_skip_comment_keeps_an_item_and_all_it_holds() {
    let notes = Project::library(
        "
// errframe: skip
fn above() -> Maybe { fn nested() -> Maybe { other() } nested() }
#[T]
fn next() -> Maybe { other() }
// errframe: skip, since it is hot
/// Documented.
#[inline]
fn above_the_docs() -> Maybe { other() }
/// Documented.
// errframe: skip
fn below_the_docs() -> Maybe { other() }
// errframe: skip
mod missing;
// errframe: skip
#[errframe::traced(all)]
impl A { fn f() -> Maybe { other() } }
impl B {
    // errframe: skip
    fn f() -> Maybe { other() }
    #[T]
    fn g() -> Maybe { other() }
    fn h() {}
}
/// errframe: skip
// errframe: skipping is not asked for
#[T]
fn mentioned() -> Maybe { other() }
",
    )
    .round_trip();
    assert_eq!(noted_lines(&notes), [23, 24], "{notes}");
}

#[test]
fn a_comment_that_skips_nothing_gets_a_note() {
    let text = r#"#[T]
fn statements() -> Maybe {
    // errframe: skip
    let id = other()?;
    // errframe: skip
    bail!("no");
}
// errframe: skip
struct NoFunction;
// errframe: skp
// errframe skip
// Errframe: Skip
// erframe: skip
// errframe::skip
// errframe: ignore
/* errframe: skip */
#[T]
fn misspelt() -> Maybe { other() } // errframe: skip
#[T]
fn outer() -> Maybe {
    // errframe: skip
    fn inner() -> Maybe { other() }
}
"#;
    let expected = [2, 4, 7, 9, 10, 11, 12, 13, 14, 15, 16, 19];
    for text in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let project = Project::library(&text);
        assert_eq!(noted_lines(&project.round_trip()), expected);
        project.trace(&[]).succeeded();
        assert_eq!(noted_lines(&project.trace(&[]).stderr).len(), expected.len());
    }
}

#[test]
fn text_that_only_resembles_the_comment_gets_no_note() {
    let text = r#"
// errframe::Error is what this fails with.
// Frame skip is off. Write `// errframe: skip` to leave a function out.
#[T]
fn f() -> Maybe { other("// errframe: skip", "
// errframe: skip
") }
// errframe: skip
fn skipped() -> Maybe {
    // errframe: skip
    other()
}
#[cfg(test)]
mod tests {
    // errframe: skip
    fn f() -> Maybe { other() }
}
fn body() {
    // errframe: skip
    local! { fn f() -> Maybe { other() } }
}
"#;
    assert_eq!(Project::library(text).round_trip(), "");
}
