use std::cell::Cell;
use std::net::Ipv4Addr;

use errframe::{Error, ErrorKind, Maybe, ensure};

use crate::{Status, codes};

/// Runs one `ensure!`, which must fail.
macro_rules! failure {
    ($($arguments:tt)*) => {{
        let mut check = || -> Maybe {
            ensure!($($arguments)*);
            Ok(())
        };
        let check: &mut dyn FnMut() -> Maybe = &mut check;
        let error: Error = check().unwrap_err();
        assert_eq!(error.frames().len(), 1);
        error
    }};
}

#[test]
fn each_comparison_shows_both_operands() {
    let x = 3;
    let errors = [
        failure!(x > 10),
        failure!(x >= 4),
        failure!(x < 3),
        failure!(x <= 2),
        failure!(x + 1 == 2 * x),
        failure!(x != 3,),
    ];
    assert!(errors.iter().all(|error| error.kind() == ErrorKind::CheckFailed));
    assert_eq!(
        errors.map(|error| error.to_string()),
        [
            "Condition failed: `x > 10` (3 vs 10)",
            "Condition failed: `x >= 4` (3 vs 4)",
            "Condition failed: `x < 3` (3 vs 3)",
            "Condition failed: `x <= 2` (3 vs 2)",
            "Condition failed: `x + 1 == 2 * x` (4 vs 6)",
            "Condition failed: `x != 3` (3 vs 3)",
        ]
    );
}

#[test]
fn other_conditions_show_their_text_alone() {
    let (x, flags) = (3, [false]);
    assert_eq!(failure!(x > 1 && x < 2).to_string(), "Condition failed: `x > 1 && x < 2`");
    assert_eq!(failure!(&flags[0]).to_string(), "Condition failed: `&flags[0]`");
    assert_eq!(failure!(matches!(x, 1 | 2)).kind(), ErrorKind::CheckFailed);
}

#[test]
fn operands_are_not_moved() {
    let (a, b) = (String::from("a"), String::from("b"));
    assert_eq!(failure!(a == b).to_string(), r#"Condition failed: `a == b` ("a" vs "b")"#);
    assert_eq!(
        failure!(a[..] == *b).to_string(),
        r#"Condition failed: `a[..] == *b` ("a" vs "b")"#
    );
    assert_eq!(a + &b, "ab");
}

#[test]
fn temporaries_are_evaluated_once_and_in_order() {
    let calls = Cell::new(0);
    let next = || calls.replace(calls.get() + 1).to_string();
    assert!(failure!(next().as_str() == next()).to_string().ends_with(r#"("0" vs "1")"#));
    assert_eq!(calls.get(), 2);
}

#[test]
fn operands_without_debug_are_left_out() {
    #[derive(PartialEq)]
    struct Secret(u8);
    let error = failure!(Secret(1) == Secret(2));
    assert_eq!(error.to_string(), "Condition failed: `Secret(1) == Secret(2)`");

    fn same<T: PartialEq>(a: T, b: T) -> Maybe {
        ensure!(a == b);
        Ok(())
    }
    assert!(same(1, 1).is_ok());
    assert_eq!(same(1, 2).unwrap_err().to_string(), "Condition failed: `a == b`");
}

#[test]
fn operands_are_inferred_as_in_an_if() {
    let (names, port) = (vec![String::from("a")], Some(String::new()));
    assert!(failure!(port == Default::default()).to_string().ends_with(r#"(Some("") vs None)"#));
    assert!(failure!(names == Vec::<String>::new()).to_string().ends_with(r#"(["a"] vs [])"#));
    assert!(failure!(f64::NAN < 1.0,).to_string().ends_with("(NaN vs 1.0)"));
}

#[test]
fn an_operands_type_may_be_inferred_after_the_check() {
    fn address(text: &str) -> Maybe<Ipv4Addr> {
        let address = text.parse()?;
        ensure!(address != Ipv4Addr::UNSPECIFIED);
        Ok(address)
    }
    assert!(address("0.0.0.0").unwrap_err().to_string().ends_with("(0.0.0.0 vs 0.0.0.0)"));
}

#[test]
fn operands_show_only_if_each_is_at_most_40_bytes() {
    let (fits, over, token) = ("a".repeat(38), "é".repeat(20), "k".repeat(64));
    assert!(failure!(fits == "x").to_string().ends_with(&format!(r#"("{fits}" vs "x")"#)));
    assert_eq!(failure!(over == fits).to_string(), "Condition failed: `over == fits`");
    let error = failure!(fits == token);
    assert!(!format!("{error:#} {error:?} {error:#?} {}", error.record()).contains("kk"));
}

#[test]
fn quoted_text_shows_only_where_anyhow_shows_it() {
    let (word, words, letters) = ("sesame", "open sesame", ['a', 'b']);
    assert!(failure!([1, 2] == [3, 4]).to_string().ends_with("([1, 2] vs [3, 4])"));
    assert!(failure!((word.len() == 2)).to_string().ends_with("(6 vs 2)"));
    let hidden = [
        failure!(word == words),
        failure!(letters == ['c', 'd']),
        failure!((word, 1) == (word, 2)),
        failure!((word != word.trim())),
    ];
    for error in hidden {
        assert!(error.to_string().ends_with('`'), "{error}");
    }
}

#[test]
fn a_string_literal_shows_only_as_an_operand_that_shows() {
    let name = "ada";
    let errors = [
        failure!(name.starts_with("hunter2")),
        failure!(name == "open sesame"),
        failure!(name.trim_matches(|it| "hunter2".contains(it)) == "bo"),
        failure!("bo" == name.replace("hunter2", "")),
    ];
    assert!(errors.iter().all(|error| codes(error)[0].contains(r#""…""#)));
    assert_eq!(
        errors.map(|error| error.to_string().replace("Condition failed: ", "")),
        [
            r#"`name.starts_with("…")`"#,
            r#"`name == "…"`"#,
            r#"`name.trim_matches(|it| "…".contains(it)) == "bo"` ("ada" vs "bo")"#,
            r#"`"bo" == name.replace("…", "…")` ("bo" vs "ada")"#,
        ]
    );
}

#[test]
fn a_message_keeps_the_operands_out() {
    let (token, user) = (String::from("hunter2"), "ada");
    let error = failure!(token.is_empty() == (user == "ada"), "wrong token for {user}");
    assert_eq!(error.to_string(), "wrong token for ada");
    assert_eq!(error.kind(), ErrorKind::CheckFailed);
    let error = failure!(token == user, "wrong token");
    assert!(!format!("{error:?} {error:#?}").contains("hunter2"));
    assert_eq!(codes(&error), ["token == user"]);
}

#[test]
fn a_kind_and_a_typed_error_can_be_given() {
    let x = 3;
    let error = failure!(x < 2, kind: ErrorKind::OutOfRange);
    assert_eq!(error.kind(), ErrorKind::OutOfRange);
    assert_eq!(error.to_string(), "Condition failed: `x < 2` (3 vs 2)");
    let error = failure!(x < 2, kind: ErrorKind::InvalidValue, Status(400));
    assert_eq!(error.kind(), ErrorKind::InvalidValue);
    assert_eq!(error.downcast_ref(), Some(&Status(400)));
}

#[test]
fn a_borrowed_bool_passes_if_it_is_true() {
    let check = |flag: &bool| -> Maybe {
        ensure!(flag);
        Ok(())
    };
    assert!(check(&true).is_ok() && check(&false).is_err());
}
