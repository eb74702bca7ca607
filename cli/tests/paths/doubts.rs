//! Which untraced functions are taken to be able to swap the failure of a namesake.

use crate::rewrite::{Facts, leave, rewrite, usual_name};

fn is_doubtful(body: &str) -> bool {
    let text = format!("fn load(it: T) -> R {{ {body} }} fn helper(it: T) -> R {{ it.load() }}");
    leave(&text, 2021).doubtful_names.contains("load")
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
        "helper(it)",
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
        "helper(it).or(other())",
    ] {
        assert!(is_doubtful(body), "{body}");
    }
}

#[test]
fn only_functions_that_stay_untraced_are_doubted() {
    let swaps = |name| format!("fn {name}(it: T) -> Result<u8, E> {{ it.{name}().or(other()) }}");
    let [plain, generated, given, exported] =
        ["plain", "generated", "from_str", "exported"].map(swaps);
    let text = format!(
        "{plain} macro_rules! own {{ () => {{ {generated} }} }} unknown! {{ {given} }}
        #[macro_export] macro_rules! public {{ () => {{ {exported} }} }}"
    );
    let facts = Facts { edition: 2021, shown_path: "main.rs", in_workspace: true };
    let doubted = Vec::from_iter(rewrite(&text, &facts).doubtful_names);
    assert_eq!(doubted, ["exported", usual_name("from_str")]);
}
