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

#[test]
fn a_macro_may_stand_for_a_place_or_borrow_a_temporary() {
    macro_rules! top {
        ($stack:expr) => {
            *$stack.last_mut().map_or_else(|| fails().map(|_| unreachable!()), Ok)?
        };
    }
    macro_rules! text {
        ($result:expr) => {
            &$result?.to_string()
        };
    }
    #[traced]
    #[deny(unreachable_code)]
    #[allow(clippy::diverging_sub_expression)]
    fn bump(pairs: &mut [(u32, u32)], lists: &mut [Vec<usize>]) -> Maybe<u32> {
        top!(pairs).0 += 1;
        top!(lists) = Vec::new();
        let text = text!(fails_if(false));
        top!(lists).push(text.len());
        let _ = text.len() == 1 || refuse!();
        Ok([0; { if cfg!(unix) { 1 } else { 2 } }][0])
    }
    let (mut pairs, mut lists) = ([(0, 0)], [vec![7]]);
    bump(&mut pairs, &mut lists).unwrap();
    assert_eq!((pairs, lists), ([(1, 0)], [vec![1]]));
    assert_eq!(codes(bump(&mut pairs, &mut [])), ["top!(lists)", "-"]);
}

#[test]
fn a_future_stays_sync() {
    #[traced]
    async fn hidden() -> Maybe<u32> {
        Ok(attempt!(async { fails() }.await) + 1)
    }
    #[traced(fields(id))]
    async fn with_field(id: u32) -> Maybe<u32> {
        async { fails() }.await
    }
    fn sync(_: impl Send + Sync) {}
    sync((hidden(), with_field(1)));
}

#[test]
fn the_fields_of_self_are_dropped_in_order() {
    struct Noisy<'a>(u32, &'a std::cell::RefCell<Vec<u32>>);
    impl Drop for Noisy<'_> {
        fn drop(&mut self) {
            self.1.borrow_mut().push(self.0);
        }
    }
    struct Both<'a>(#[expect(dead_code)] Noisy<'a>, Noisy<'a>);
    #[traced]
    impl Both<'_> {
        fn finish(self) -> Maybe<u32> {
            let second = &self.1;
            Ok(attempt!(fails_if(second.0 == 0)) + 1)
        }
    }
    let log = Default::default();
    Both(Noisy(1, &log), Noisy(2, &log)).finish().unwrap();
    assert_eq!(log.take(), [1, 2]);
}

#[test]
fn arguments_with_patterns_are_dropped_in_order() {
    struct Noisy<'a>(u32, &'a std::cell::RefCell<Vec<u32>>);
    impl Drop for Noisy<'_> {
        fn drop(&mut self) {
            self.1.borrow_mut().push(self.0);
        }
    }
    macro_rules! order {
        ($(#[$attribute:meta])*) => {{
            $(#[$attribute])*
            fn take(first: Noisy<'_>, _: Noisy<'_>, (left, _right): (Noisy<'_>, Noisy<'_>)) -> Maybe<u32> {
                Ok(attempt!(fails_if(first.0 == left.0)) + 1)
            }
            let log = Default::default();
            take(Noisy(1, &log), Noisy(2, &log), (Noisy(3, &log), Noisy(4, &log))).unwrap();
            log.take()
        }};
    }
    assert_eq!(order!(#[traced]), order!());
}

#[test]
fn an_unused_argument_is_still_reported() {
    #[traced]
    #[deny(unfulfilled_lint_expectations)]
    #[expect(unused_variables)]
    fn first(used: String, unused: String) -> Maybe<u32> {
        Ok(attempt!(fails_if(used.is_empty())) + 1)
    }
    assert!(first(String::new(), String::new()).is_err());
}

#[test]
fn an_optional_reference_can_be_pointed_at_a_local() {
    #[traced]
    async fn length(mut word: Option<&str>) -> Maybe<usize> {
        let local = word.unwrap_or("tea").repeat(2);
        word = Some(&local);
        attempt!(fails_if(false));
        Ok(word.map_or(0, str::len))
    }
    assert_eq!(block_on(length(None)).unwrap(), 6);
}

#[test]
fn a_condition_reads_as_it_was_written() {
    #[traced]
    #[expect(clippy::redundant_closure_call)]
    fn check() -> Maybe {
        ensure!([1].iter().all(|_| (|| -> Maybe<u32> { fails() })().is_ok()));
        Ok(())
    }
    assert_eq!(
        check().unwrap_err().to_string(),
        "Condition failed: `[1].iter().all(|_| (|| -> Maybe<u32> { fails() })().is_ok())`"
    );
}

#[test]
fn each_side_of_a_condition_has_its_own_frame() {
    macro_rules! is_one {
        ($result:expr) => {
            $result? == 1
        };
    }
    #[traced]
    fn both(way: u32) -> Maybe<bool> {
        Ok(is_one!(fails_if(way == 0)) && is_one!(fails_if(way == 1)))
    }
    let expected = ["is_one!(fails_if(way == 0))", "is_one!(fails_if(way == 1))"];
    assert_eq!([0, 1].map(|way| codes(both(way))), expected.map(|code| [code, "-"]));
}

#[test]
fn a_condition_that_holds_such_a_macro_reads_as_it_was_written() {
    #[traced]
    fn check() -> Maybe {
        ensure!(u32::is_power_of_two(3 * attempt!(fails_if(false))));
        Ok(())
    }
    assert_eq!(codes(check()), ["u32::is_power_of_two(3 * attempt!(fails_if(false)))"]);
}
