//! Which untraced functions are taken to be able to swap the failure of a namesake.

use crate::rewrite::{Facts, GIVEN_NAME, leave, rewrite, suspects, usual_name};

fn is_doubtful(body: &str) -> bool {
    let files = [
        format!("fn load(it: T) -> Result<u8> {{ {body} }}"),
        "fn helper(it: T) -> Result<u8> { it.load().or(other()) }".into(),
    ];
    suspects(&files.map(|text| leave(&text, 2021).unread)).iter().any(|it| it.name == "load")
}

#[test]
fn one_that_only_passes_the_failure_on_is_trusted() {
    for body in [
        "it.load()",
        "T::load::<Vec<u8>>(it).await.map(Some).context(\"why\")",
        "let first = it.load()?; Ok(first)",
        "if it.is_old { return it.load(); } other()",
        "match it { A(it) => it.load(), B(it) => { it.load() } }",
        "match it { $( $variant(it) => it.load(), )* }",
        "Ok(tri!(it.load()))",
        "other(it)",
    ] {
        assert!(!is_doubtful(body), "{body}");
    }
}

#[test]
fn one_that_may_handle_it_is_doubted() {
    for body in [
        "it.load().or_else(|_| other())",
        "it.load::<u8>().await.or(other())",
        "let _ = it.load(); other()",
        "drop(it.load()); other()",
        "let first = { it.load() }; pick(first)",
        "retry(|| it.load())",
        "if let Ok(it) = helper(it) { return Ok(it); } other()",
        "helper(it)",
    ] {
        assert!(is_doubtful(body), "{body}");
    }
}

#[test]
fn only_functions_that_stay_untraced_are_doubted() {
    let swaps = |name| format!("fn {name}(it: T) -> Result<u8, E> {{ it.{name}().or(other()) }}");
    let [plain, generated, given, exported, named] =
        ["plain", "generated", "from_str", "exported", "$name"].map(swaps);
    let text = format!(
        "{plain} macro_rules! own {{ () => {{ {generated} }} }} unknown! {{ {given} }}
        #[macro_export] macro_rules! public {{ () => {{ {exported} {named} }} }}"
    );
    let facts =
        Facts { edition: 2021, shown_path: "main.rs", in_workspace: true, ..Facts::default() };
    let files = [rewrite(&text, &facts).unread];
    let doubted = Vec::from_iter(suspects(&files).into_iter().map(|it| (it.name, it.maker)));
    let made = [("exported", Some("public")), (GIVEN_NAME, Some("public"))];
    assert_eq!(doubted, [(usual_name("from_str"), None), made[0], made[1]]);
}

#[test]
fn an_iterator_that_untraced_code_mixes_is_doubted() {
    for (body, expected) in [("rows.skip(1).chain(stored())", &["next"][..]), ("rows.skip(1)", &[])]
    {
        let text = format!("fn all(rows: Rows) -> impl Iterator<Item = Row> {{ {body} }}");
        let files = [leave(&text, 2021).unread];
        assert_eq!(Vec::from_iter(suspects(&files).iter().map(|it| it.name)), expected);
    }
}

#[test]
fn one_that_cannot_fail_is_not_doubted() {
    for (signature, expected) in [
        ("fn new() -> Self", 0),
        ("fn new() -> Option<Queue<T>>", 0),
        ("fn new() -> usize where T: Send", 0),
        ("fn new() -> Alias", 1),
        ("fn new()", 0),
        ("const fn new() -> Result<Queue<T>, E>", 0),
        ("fn new() -> io::Result<Queue<T>>", 1),
    ] {
        let unread = leave(&format!("{signature} {{ wrap(Inner::new()) }}"), 2021).unread;
        assert_eq!(suspects(&[unread]).len(), expected, "{signature}");
    }
}

#[test]
fn a_suspect_reaches_other_crates_only_through_the_bounds_in_its_file() {
    let text = "trait Own {} impl<S: io::Read + Seek> Implemented for Backed<S> {
        fn load(it: &dyn Source, other: impl Sink) -> Result<u8> { it.load().or(Ok(0)) }
    }";
    let files = [leave(text, 2021).unread];
    assert!(suspects(&files)[0].bounds.iter().eq(["Own", "Read", "Seek", "Sink", "Source"]));
}

#[test]
fn a_method_that_a_macro_is_given_is_not_taken_for_a_helper() {
    let text = "macro_rules! forward { ($name:ident) => { fn $name(self, it: V) -> R { self.any(it) } } }
        macro_rules! plain { ($visit:ident) => { fn any(self, it: V) -> R { it.$visit(self.0) } } }";
    assert!(suspects(&[leave(text, 2021).unread]).iter().all(|it| it.name != "any"));
}
