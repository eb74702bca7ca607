//! Which items get the attribute.

use crate::support::{Project, Run};

#[track_caller]
fn assert_marks(text: &str) {
    assert_eq!(Project::library(&format!("use errframe::Error;{text}")).round_trip(), "");
}

#[test]
fn functions_impls_and_traits_that_can_fail_are_traced() {
    assert_marks(
        "
#[T]
fn maybe() -> Maybe { other() }
#[T]
pub async fn result() -> io::Result<u8> { other().await }
#[T]
fn polled() -> Poll<Option<Result<u8, E>>> { other() }
fn plain() -> u8 { 1 }
#[T]
fn next() -> Option<Maybe<u8>> { other() }
fn optional() -> Option<u8> { Some(other()? + 1) }
fn list() -> Vec<Result<u8, E>> { Vec::new() }
#[T]
impl A { fn new() -> Self { A } fn load() -> Maybe<A> { other() } }
impl B { fn new() -> Self { B } }
#[T]
trait Provided { fn load() -> Maybe { other() } }
trait Required { fn load() -> Maybe; }
extern \"C\" { fn foreign() -> Maybe; }
mod inline { #[T] fn load() -> Maybe { other() } }
const _: () = { #[T] impl C { fn load() -> Maybe { other() } } };
",
    );
}

#[test]
fn formatting_is_left_alone() {
    assert_marks(
        "
impl Display for A { fn fmt(&self, f: &mut Formatter<'_>) -> Result { f.pad(\"a\")?; Ok(()) } }
fn short(out: &mut String) -> std::fmt::Result { write!(out, \"a\")?; Ok(()) }
fn long(out: &mut String) -> Result<(), fmt::Error> { Ok(()) }
",
    );
}

#[test]
fn a_result_is_known_under_any_name() {
    let library = "
mod types;
use std::io::Result as Io;
struct SearchResult;
#[T]
fn alias() -> Twice<u8> { other() }
#[T]
fn renamed() -> Io<u8> { other() }
#[T]
fn by_its_ending() -> nom::IResult<u8> { other() }
#[T]
fn proved_by_its_body() -> foreign::Outcome { other()?; other() }
#[T]
fn proved_by_another() -> Outcome { other() }
#[T]
fn by_a_macro() -> Unknown { ensure!(ready()); other() }
#[T]
impl Job for A { type Output = Maybe; fn run() -> Self::Output { other() } }
impl Job for B { type Output = u8; fn run() -> Self::Output { other() } }
fn no_result() -> SearchResult { other() }
fn no_result_either() -> Count { other() }
";
    let types = "type Twice<T> = Once<T>; type Once<T> = Result<T, E>; type Count = u8;";
    Project::new(&[("src/lib.rs", library), ("src/types.rs", types)]).round_trip();
}

#[test]
fn a_question_mark_in_a_macro_says_nothing_of_other_functions() {
    assert_marks(
        "
#[T]
fn catching() -> Unknown { vec![other()?].into() }
fn name() -> Unknown { other() }
fn logging(id: u8) { debug!(?id); }
",
    );
}

#[test]
fn functions_that_return_futures_of_results_are_traced() {
    assert_marks(
        "
type Reply = Pin<Box<dyn Future<Output = Maybe> + Send>>;
#[T]
fn opaque() -> impl Send + Future<Output = Maybe> { async { other().await } }
#[T]
fn boxed() -> BoxFuture<'static, Maybe> { async { other().await }.boxed() }
#[T]
fn aliased() -> Reply { Box::pin(async { other().await }) }
#[T]
fn wrapped() -> Later<Maybe> { Box::pin(async { other().await }) }
#[T]
fn forwarded() -> impl Future<Output = Maybe> { other() }
#[T]
impl Stream for A { type Item = Maybe; fn poll_next() -> Poll<Option<Self::Item>> { other() } }
fn number() -> impl Future<Output = u8> { async { 1 } }
",
    );
}

#[test]
fn a_question_mark_in_a_closure_or_an_async_block_counts() {
    assert_marks(
        "
#[T]
fn closure() { run(|| { other()?; Ok(()) }); }
#[T]
fn block() -> Option<Task> { Some(spawn(async { other().await?; Ok(()) })) }
#[T]
fn in_a_macro() { let _ = vec![|| Ok(other()?)]; }
#[T]
fn in_an_arm() { spawn(async { select! { it = other() => it?, } Ok(()) }); }
fn neither() { run(|| 1); }
",
    );
}

#[test]
fn a_nested_function_gets_its_own_unless_one_around_it_serves() {
    assert_marks(
        "
fn outer() {
    #[T]
    fn inner() -> Maybe { other()?; Ok(()) }
}
#[T]
impl A {
    fn method() -> Maybe {
        fn inner() -> Maybe { other() }
        inner()
    }
}
",
    );
}

#[test]
fn test_code_is_left_alone() {
    assert_marks(
        "
#[cfg(test)] mod tests { fn f() -> Maybe { other() } }
#[cfg(all(unix, test))] fn all() -> Maybe { other() }
#[cfg(any(test, all(test, unix)))] impl A { fn f() -> Maybe { other() } }
#[cfg(not(not(test)))] trait B { fn f() -> Maybe { other() } }
impl C { #[cfg(test)] fn f() -> Maybe { other() } }
mod inner { #![cfg(test)] fn f() -> Maybe { other() } }
fn block() { #[cfg(test)] { fn f() -> Maybe { other() } } }
#[test] fn test() -> Maybe { other() }
#[tokio::test] async fn awaits() -> Maybe { other() }
#[tokio::test(start_paused = true)] async fn sleeps() -> Maybe { other() }
#[T]
#[cfg(not(test))] fn product() -> Maybe { other() }
#[T]
#[cfg(any(test, unix))] fn both() -> Maybe { other() }
#[T]
#[cfg(feature = \"test\")] fn feature() -> Maybe { other() }
#[T]
#[cfg_attr(test, mockable)] fn mocked() -> Maybe { other() }
",
    );
}

#[test]
fn an_item_that_has_the_attribute_is_left_alone() {
    assert_marks(
        "
use errframe::traced as followed;
#[traced] fn plain() -> Maybe { other() }
#[errframe::traced(crate = errframe)] impl A { fn f() -> Maybe { other() } }
#[traced(all)] fn imported() -> Maybe { other() }
#[followed] fn renamed() -> Maybe { other() }
#[errframe::traced(all, fields(id))] fn fields(id: u8) -> Maybe { other() }
#[cfg_attr(debug_assertions, traced)] fn sometimes() -> Maybe { other() }
#[errframe::traced(all)] mod whole { fn f() -> Maybe { other() } }
impl B { #[traced] fn f() -> Maybe { other() } #[T] fn g() -> Maybe { other() } }
",
    );
}

#[test]
fn what_cannot_be_traced_is_named() {
    let notes = Project::library(
        "const fn constant() -> Result<u8, E> { Ok(1) }
macro_rules! getter { ($name:ident) => { fn $name() -> Maybe { other() } }; }
wrap! { impl A { fn f() -> Maybe { other() } } }
macro_rules! declare { ($name:ident) => { mod $name; }; }
macro_rules! harmless { () => { fn f() -> u8 { 1 } mod inline {} }; }
#[T]
fn plain() -> Maybe { other() }
",
    )
    .round_trip();
    let expected = [
        "src/lib.rs:1: left alone: a `const fn`",
        "src/lib.rs:2: left alone: the functions inside `getter!`",
        "src/lib.rs:3: left alone: the functions inside `wrap!`",
        "src/lib.rs:4: not seen: the files that are named by `declare!`",
    ];
    assert_eq!(notes.lines().count(), expected.len(), "{notes}");
    assert!(notes.lines().zip(expected).all(|(note, start)| note.contains(start)), "{notes}");
}

#[test]
fn check_lists_the_line_of_each_item_and_a_run_counts_them() {
    let project = Project::new(&[
        (
            "src/lib.rs",
            "mod a;\n/// Docs.\n#[inline]\nfn f() -> Maybe { g() }\nfn g() -> Maybe { f() }",
        ),
        ("src/a.rs", "impl A {\n    fn f() -> Maybe { g() }\n}"),
    ]);
    let Run { status, stdout, .. } = project.trace(&["--check"]);
    assert_eq!(
        (status, &*stdout.replace('\\', "/")),
        (1, "src/a.rs:1\nsrc/lib.rs:4\nsrc/lib.rs:5\n")
    );
    assert_eq!(project.trace(&[]).stdout, "Traced 3 items in 2 files\n");
    assert_eq!(project.trace(&["--remove"]).stdout, "Took the attribute off 3 items in 2 files\n");
}

#[test]
fn a_body_shows_that_an_unknown_type_is_a_result_only_by_its_own_exits() {
    assert_marks(
        "
#[T]
fn by_its_tail() -> First { Ok(1) }
#[T]
fn by_a_return() -> Second { if ready() { return Err(e); } other() }
fn by_a_closure() -> Third { run(|| { return Ok(1); }) }
fn by_a_macro_in_a_closure() -> Fourth { run(|| bail!(\"no\")) }
fn by_any_macro() -> Fifth { other!(1) }
#[T]
fn closure_in_a_macro() { run(|| vec![other()?]); }
",
    );
}

#[test]
fn a_type_is_looked_into_only_where_it_gives_the_functions_result() {
    assert_marks(
        "
enum ParseResult {}
#[T]
fn enclosed() -> (Maybe) { other() }
fn items() -> impl Iterator<Item = Maybe> { other() }
fn an_enum() -> ParseResult { other() }
impl Job for A { type Failure = Maybe; type Output = u8; fn run() -> Self::Output { other() } }
#[T]
fn fmt(path: &Path) -> Maybe { other() }
#[T]
fn describe(f: &mut Formatter<'_>) -> Maybe { other() }
trait Provided {
    fn run() {
        #[T]
        fn nested() -> Maybe { other() }
    }
}
",
    );
}

#[test]
fn a_macro_is_named_wherever_it_hides_a_function_that_can_fail() {
    let notes = Project::library(
        "impl A { methods! { fn f() -> Maybe { other() } } }
fn body() { local! { fn f() -> Maybe { other() } } }
repeated! { $( fn f() -> Maybe { other() } )* }
tests! { #[test] fn f() -> Maybe { other() } }
declarations! { fn f() -> Maybe; struct A {} }
arguments! { fn f(&self, given: Maybe) -> u8 { 1 } fn Maybe() {} }
pointers! { fn f(#[test] callback: fn() -> u8) -> Maybe { other() } }
words! { let a; mod $name {} }
path! { \"missing.rs\" }
#[T]
impl B { fn f() -> Maybe { other() } more! { fn g() -> Maybe { other() } } }
",
    )
    .round_trip();
    let named: Vec<_> = notes.lines().filter_map(|note| note.split('`').nth(1)).collect();
    assert_eq!(named, ["methods!", "local!", "repeated!", "pointers!", "more!"]);
}
