use std::cell::RefCell;
use std::fmt::{Debug, Display};
use std::future::ready;
use std::rc::Rc;

use super::anyhow::{Error, Result, anyhow, bail, ensure, format_err};
use super::{LAYERS, layered};
use crate::support::{Boxed, Note, Request, Status, texts};

/// Gives the same arguments to each macro that makes an error.
macro_rules! each {
    ($($arguments:tt)*) => {{
        let bails = || -> Result<()> { bail!($($arguments)*) };
        let ensures = |holds: bool| -> Result<()> {
            ensure!(holds, $($arguments)*);
            Ok(())
        };
        let (bailed, ensured) = (bails().unwrap_err(), ensures(false).unwrap_err());
        [anyhow!($($arguments)*), format_err!($($arguments)*), bailed, ensured]
    }};
}

#[track_caller]
fn assert_hold<V>(errors: [Error; 4], expected: V)
where
    V: PartialEq + Display + Debug + Send + Sync + 'static,
{
    for error in errors {
        assert_eq!(error.downcast_ref(), Some(&expected));
    }
}

#[test]
fn a_plain_literal_is_held_as_a_str() {
    assert_hold(each!("plain"), "plain");
    assert_hold(each!("comma",), "comma");
    assert_hold(each!("{{braces}}"), "{braces}");
    assert_hold(each!(r#"a "raw" one"#), r#"a "raw" one"#);
    assert_hold(each!(""), "");
}

#[test]
fn a_formatted_message_is_held_as_a_string() {
    let (name, width) = ("ada", 5);
    assert_hold(each!("no {name}"), String::from("no ada"));
    assert_hold(each!("{} and {:?}", 1, name,), String::from(r#"1 and "ada""#));
    assert_hold(each!("{0}{0}{kind}", 'a', kind = width), String::from("aa5"));
    assert_hold(each!("{name:>width$}|{:.*}", 1, 0.75), String::from("  ada|0.8"));
    assert_hold(each!(concat!("{}", "!"), name), String::from("ada!"));
}

#[test]
fn another_expression_is_held_as_it_is() {
    let (braces, number) = ("{not a format}", 7_u8);
    assert_hold(each!(braces), braces);
    assert_hold(each!(concat!("{", "}")), "{}");
    assert_hold(each!(format!("n = {number}")), String::from("n = 7"));
    assert_hold(each!(Note("late"),), Note("late"));
    assert_hold(each!(Status(1 + 1)), Status(2));
    assert_hold(each!(if number < 9 { "few" } else { "many" }), "few");
    assert_hold(each!(Ok::<u8, ()>(number).map_or(0, |n| n | 8)), 15_u8);
}

#[test]
fn an_error_keeps_its_sources() {
    let typed = each!(Request(Status(503)));
    for error in typed.into_iter().chain(each!(Boxed::from(Request(Status(503))))) {
        assert_eq!(texts(error.chain()), LAYERS[2..]);
    }
    for error in each!(layered()) {
        assert_eq!(texts(error.chain()), LAYERS);
        assert_eq!(error.downcast::<Request>().unwrap(), Request(Status(503)));
    }
}

#[test]
fn a_generic_value_is_taken_by_its_bounds() {
    fn printable(value: impl Display + Debug + Send + Sync + 'static) -> Error {
        anyhow!(value)
    }
    fn convertible(value: impl Into<Error>) -> Error {
        anyhow!(value)
    }
    assert_eq!(printable(Request(Status(1))).chain().len(), 1);
    assert_eq!(convertible(Request(Status(1))).chain().len(), 2);
}

#[test]
fn fragments_of_another_macro_work() {
    macro_rules! forward {
        (literal $message:literal) => { each!($message) };
        (expr $message:expr $(, $argument:expr)*) => { each!($message $(, $argument)*) };
    }
    let n = 3;
    assert_hold(forward!(literal "n = {n}"), String::from("n = 3"));
    assert_hold(forward!(expr "n = {n}"), String::from("n = 3"));
    assert_hold(forward!(expr "n = {}", n + 1), String::from("n = 4"));
    assert_hold(forward!(expr Status(1)), Status(1));
}

#[test]
fn temporaries_end_with_the_macro() {
    let last = RefCell::new(String::from("late"));
    let (error, free) = (anyhow!(last.borrow().clone()), last.try_borrow_mut().is_ok());
    assert_eq!((error.to_string(), free), (String::from("late"), true));
    let (error, free) = (anyhow!("{}", last.borrow()), last.try_borrow_mut().is_ok());
    assert_eq!((error.to_string(), free), (String::from("late"), true));
}

#[test]
fn a_future_stays_send() {
    fn spawnable(_: impl Future + Send) {}
    spawnable(async {
        let n = 1;
        drop(ready(anyhow!("{n}")).await);
        drop(ready(anyhow!("{}", Rc::new(n))).await);
        drop(ready(anyhow!(Rc::new(n).to_string())).await);
        ensure!(ready(n).await == ready(2).await);
        ensure!(ready(false).await, "{}", ready(n).await);
        Ok(())
    });
}

#[test]
fn bail_has_any_type() {
    fn half(n: u8) -> Result<u8> {
        let Some(n) = n.checked_sub(1) else { bail!("zero") };
        Ok(if n % 2 == 0 { n / 2 } else { bail!("odd") })
    }
    assert_eq!(half(5).unwrap(), 2);
    assert_eq!([0, 2].map(|n| half(n).unwrap_err().to_string()), ["zero", "odd"]);
}
