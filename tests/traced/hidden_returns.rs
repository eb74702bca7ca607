//! A `?` or a `return` that the attribute cannot rewrite, since a macro holds it.

use errframe::{Maybe, bail, ensure, traced};
use futures::executor::block_on;

use crate::{codes, fails, names};

macro_rules! attempt {
    ($result:expr) => {
        $result?
    };
}

macro_rules! attempt_each {
    ($($name:ident = $result:expr),* $(,)?) => {
        $(let $name = attempt!($result);)*
    };
}

macro_rules! refuse {
    () => {
        return fails()
    };
}

macro_rules! twice {
    ($number:expr $(,)?) => {
        2 * $number
    };
}

fn fails_if(condition: bool) -> Maybe<u32> {
    if condition { fails() } else { Ok(1) }
}

#[test]
fn the_frame_is_at_the_call_of_the_macro_that_returned() {
    #[traced]
    fn leave(way: u32) -> Maybe<u32> {
        let sum = attempt!(fails_if(way == 0)) + attempt!(fails_if(way == 1));
        attempt_each!(more = fails_if(way == 2));
        fails_if(way == 3)?;
        ensure!(way != 4, "four");
        match way {
            5 => refuse!(),
            6 => Ok(twice!(fails()?)),
            7 => Ok(sum + more),
            _ => fails(),
        }
    }
    let expected = [
        "attempt!(fails_if(way == 0))",
        "attempt!(fails_if(way == 1))",
        "attempt_each!(more = fails_if(way == 2))",
        "fails_if(way == 3)",
    ];
    assert_eq!([0, 1, 2, 3].map(|way| codes(leave(way))), expected.map(|code| [code, "-"]));
    assert_eq!(codes(leave(4)), ["way != 4"]);
    let expected = ["refuse!()", "twice!(fails()?)", "fails()"];
    assert_eq!([5, 6, 8].map(|way| codes(leave(way))), expected.map(|code| [code, "-"]));
    assert_eq!(leave(7).unwrap(), 3);
}

#[test]
fn each_level_of_a_recursion_has_one_frame() {
    #[traced]
    fn descend(depth: u32) -> Maybe<u32> {
        if depth == 0 {
            bail!("the bottom");
        }
        Ok(attempt!(descend(depth - 1)) + 1)
    }
    assert_eq!(names(descend(2)), ["descend"; 3]);
}

#[test]
fn a_future_stays_send_and_a_method_may_return_a_borrow() {
    struct Store(Vec<u32>);
    #[traced]
    impl Store {
        fn first(&mut self) -> Maybe<&mut u32> {
            attempt!(fails_if(self.0.is_empty()));
            Ok(&mut self.0[0])
        }

        async fn later(&self, name: String) -> Maybe<Box<dyn std::fmt::Debug + Send>> {
            Ok(Box::new((attempt!(async { fails() }.await), name)))
        }
    }
    fn send<F: Send>(future: F) -> F {
        future
    }
    assert_eq!(names(Store(vec![]).first()), ["first", "fails"]);
    assert_eq!(names(block_on(send(Store(vec![]).later(String::new())))), ["later", "fails"]);
}

#[test]
fn the_body_does_with_its_arguments_what_a_function_may() {
    #[traced]
    fn second(mut numbers: &mut [u32]) -> Maybe<&mut u32> {
        attempt!(fails_if(numbers.len() < 2));
        numbers = &mut numbers[1..];
        Ok(&mut numbers[0])
    }
    #[traced]
    async fn shout(mut word: &str) -> Maybe<u32> {
        let loud = word.to_uppercase();
        word = &loud;
        Ok(attempt!(word.parse()))
    }
    #[traced]
    fn count(seen: std::cell::Cell<u32>) -> impl Future<Output = Maybe<u32>> + Send {
        async move { Ok(attempt!(async { fails() }.await) + seen.get()) }
    }
    assert_eq!(*second(&mut [1, 2]).unwrap(), 2);
    let report = format!("{:?}", block_on(shout("x")).unwrap_err());
    assert!(report.contains("::shout (") && report.matches("    at ").count() == 1, "{report}");
    assert_eq!(names(block_on(count(1.into()))), ["count", "fails"]);
}

#[test]
fn a_macro_that_cannot_return_leaves_the_body_in_its_function() {
    #[traced]
    fn place() -> Maybe<&'static str> {
        fails_if(twice!(1) == 3)?;
        Ok(std::any::type_name_of_val(&|| ()))
    }
    assert!(place().unwrap().ends_with("::place::{{closure}}"));
}
