use std::cell::Cell;
use std::net::Ipv4Addr;

use super::anyhow::{Result, ensure};

/// Returns the message of an `ensure!` that must fail, without its fixed start.
macro_rules! failure {
    ($($arguments:tt)*) => {{
        let check = || -> Result<()> {
            ensure!($($arguments)*);
            Ok(())
        };
        check().unwrap_err().to_string().strip_prefix("Condition failed: ").unwrap().to_owned()
    }};
}

#[test]
fn a_comparison_shows_both_operands() {
    let (x, name) = (3, "ada");
    assert_eq!(failure!(x == 4), "`x == 4` (3 vs 4)");
    assert_eq!(failure!(x != 3,), "`x != 3` (3 vs 3)");
    assert_eq!(failure!(x < 3), "`x < 3` (3 vs 3)");
    assert_eq!(failure!(x <= -2), "`x <= -2` (3 vs -2)");
    assert_eq!(failure!(x << 1 > 2 * x), "`x << 1 > 2 * x` (6 vs 6)");
    assert_eq!(failure!(name.len() as u8 >= 4), "`name.len() as u8 >= 4` (3 vs 4)");
    assert_eq!(failure!(name == "bo"), r#"`name == "bo"` ("ada" vs "bo")"#);
    assert_eq!(failure!(Some(x) == None::<i32>), "`Some(x) == None::<i32>` (Some(3) vs None)");
}

#[test]
fn another_condition_shows_its_text() {
    let (x, flags) = (3, [false]);
    assert_eq!(failure!(flags[0]), "`flags[0]`");
    assert_eq!(failure!(&flags[0]), "`&flags[0]`");
    assert_eq!(failure!(x > 1 && flags[0]), "`x > 1 && flags[0]`");
    assert_eq!(failure!(!matches!(x, 1 | 3)), "`!matches!(x, 1 | 3)`");
    assert_eq!(failure!(flags.iter().any(|flag| *flag)), "`flags.iter().any(|flag| *flag)`");
}

#[test]
fn operands_without_debug_are_left_out() {
    #[derive(PartialEq)]
    struct Secret(u8);
    assert_eq!(failure!(Secret(1) == Secret(2)), "`Secret(1) == Secret(2)`");
}

#[test]
fn operands_are_borrowed_and_evaluated_once_from_the_left() {
    let (calls, text) = (Cell::new(0), String::from("a"));
    let next = || calls.replace(calls.get() + 1);
    assert_eq!(failure!(next() == next()), "`next() == next()` (0 vs 1)");
    assert_eq!(failure!(text == *"b"), r#"`text == *"b"` ("a" vs "b")"#);
    assert_eq!((calls.get(), text.len()), (2, 1));
}

#[test]
fn an_operands_type_may_be_inferred_after_the_check() {
    fn address(text: &str) -> Result<Ipv4Addr> {
        let address = text.parse()?;
        ensure!(address != Ipv4Addr::UNSPECIFIED);
        Ok(address)
    }
    assert!(address("0.0.0.0").unwrap_err().to_string().ends_with("(0.0.0.0 vs 0.0.0.0)"));
}

#[test]
fn a_check_that_passes_is_a_unit_and_makes_no_message() -> Result<()> {
    let (x, never) = (3, || -> String { panic!("the message was made") });
    ensure!(x == 3, "{}", never());
    ensure! { x < 4, never() }
    match x {
        3 => ensure!(x > 2),
        _ => ensure!(x.to_string().is_empty()),
    }
    Ok(())
}

#[test]
fn only_a_bare_message_is_held_as_a_str() {
    fn check(flag: bool, x: u8) -> Result<()> {
        ensure!(flag);
        ensure!(x > 1);
        Ok(())
    }
    assert!(check(false, 0).unwrap_err().is::<&str>());
    assert!(check(true, 0).unwrap_err().is::<String>());
}

#[test]
fn a_long_token_is_not_shown() {
    let (token, expected) = ("x".repeat(64), "y".repeat(64));
    assert_eq!(failure!(token == expected), "`token == expected`");
}
