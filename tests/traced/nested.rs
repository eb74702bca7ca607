use std::fmt::Write;
use std::num::ParseIntError;
use std::panic::catch_unwind;

use errframe::{Maybe, bail, ensure, just, traced};
use futures::executor::block_on;

use crate::{codes, fails, names};

#[test]
fn a_question_mark_in_a_closure_or_a_block_adds_a_frame_to_an_error() {
    #[traced]
    fn outer(way: u32) -> Maybe<u32> {
        let closure = || Ok(fails()? + 1);
        match way {
            0 => closure(),
            1 => block_on(async { Ok(fails()? + 1) }),
            _ => block_on((async || Ok(fails()? + 1))()),
        }
    }
    for way in 0..3 {
        assert_eq!(names(outer(way)), ["outer", "outer", "fails"]);
        assert_eq!(codes(outer(way))[1], "fails()");
    }
}

#[test]
fn a_closure_keeps_its_types_and_captures_nothing_more() {
    #[traced]
    fn run(text: &str) -> Maybe<u32> {
        let foreign = || Ok(text.parse::<u32>()? + 1);
        let foreign: Result<u32, ParseIntError> = foreign();
        let borrowing = || -> Result<u32, &str> { Ok(Err::<u32, _>(text)? + 1) };
        assert_eq!(borrowing(), Err(text));
        let pointer: fn(Option<u32>) -> Option<u32> = |number| Some(number? + 1);
        let early = |stop: bool| -> u32 {
            if stop {
                return 0;
            }
            1
        };
        Ok(foreign? + pointer(Some(1)).unwrap() + early(true))
    }
    assert_eq!(run("1").unwrap(), 4);
}

#[test]
fn a_function_that_cannot_fail_still_has_its_closures_traced() {
    #[traced]
    fn all_of() -> Vec<Maybe<u32>> {
        (0..1).map(|n| Ok(fails()? + n)).collect()
    }
    assert_eq!(names(all_of().remove(0)), ["all_of", "fails"]);
}

#[test]
fn a_question_mark_in_a_standard_macro_is_as_outside_it() {
    #[traced]
    fn expand(way: u32) -> Maybe<usize> {
        let mut text = String::new();
        match way {
            0 => return Ok(vec![1, fails()?].capacity()),
            1 => return Ok(std::vec![0; fails()? as usize].len()),
            2 => text = format!("{way} {0:>width$}", 1, width = fails()? as usize),
            3 => write!(text, "{}", fails()?)?,
            4 => assert!(fails()? > 0, "way {way}"),
            5 => assert_eq!(format!("{:?}", vec![fails()?]), ""),
            6 => assert!(matches!(fails()?, 1 | 2 if way > 0)),
            7 => bail!("{}", fails()?),
            8 => ensure!(fails()? > 0),
            _ => text.push(just!(char::from_u32(fails()?))),
        }
        Ok(text.len())
    }
    for way in 0..10 {
        assert_eq!(codes(expand(way)), ["fails()", "-"], "way {way}");
    }
}

#[test]
fn macros_still_show_the_text_that_was_written() {
    #[traced]
    fn check(way: u32) -> Maybe<&'static str> {
        assert!(Maybe::<u32>::Ok(way)? != 0);
        ensure!(Maybe::<u32>::Ok(way)? > 1);
        Ok(stringify!(fails()?))
    }
    let panic = catch_unwind(|| check(0)).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"assertion failed: Maybe::<u32>::Ok(way)? != 0"));
    assert_eq!(
        check(1).unwrap_err().to_string(),
        "Condition failed: `Maybe::<u32>::Ok(way)? > 1` (1 vs 1)"
    );
    assert_eq!(check(2).unwrap(), "fails()?");
}

#[test]
fn a_question_mark_deep_in_an_argument_leaves_the_text_around_it() {
    #[traced]
    fn check(way: u32) -> Maybe<char> {
        let one = Maybe::<u32>::Ok(1);
        match way {
            0 => ensure!(u32::is_power_of_two(u32::min(0, one?))),
            1 => ensure!(matches!((*Box::new(one))?, 0)),
            _ => {}
        }
        Ok(just!(char::from_u32(u32::max(0xD800, Maybe::<u32>::Ok(1)?))))
    }
    assert_eq!(codes(check(0)), ["u32::is_power_of_two(u32::min(0, one?))"]);
    assert_eq!(codes(check(1)), ["matches!((*Box::new(one))?, 0)"]);
    assert_eq!(codes(check(2)), ["char::from_u32(u32::max(0xD800, Maybe::<u32>::Ok(1)?))"]);
}

#[test]
fn a_jump_out_of_an_argument_is_traced_and_shown_as_it_was_written() {
    #[traced]
    fn pick(way: u32) -> Maybe<u32> {
        'found: {
            just!(match way {
                0 => return fails(),
                1 => break 'found if way > 0 { fails() } else { Ok(1) },
                _ => None,
            })
        }
    }
    assert_eq!([codes(pick(0)), codes(pick(1))], [["fails()", "-"]; 2]);
    assert_eq!(
        codes(pick(2)),
        [
            "match way { 0 => return fails(), 1 => break 'found if way > 0 { fails() } else { Ok(1) }, \
          _ => None }"
        ]
    );
}

#[test]
fn a_return_in_a_closure_leaves_only_the_closure() {
    #[traced]
    fn outer(text: &str) -> Maybe<u32> {
        let length = |stop: bool| {
            if stop {
                return text.len();
            }
            0
        };
        Ok(fails()? + u32::try_from(length(true))?)
    }
    assert_eq!(names(outer("a")), ["outer", "fails"]);
}

#[test]
fn each_argument_of_a_macro_is_traced() {
    #[traced]
    fn pair() -> Maybe<String> {
        Ok(format!("{}{}", Maybe::<u32>::Ok(1)?, fails()?))
    }
    assert_eq!(names(pair()), ["pair", "fails"]);
}

#[test]
fn another_crates_macro_of_a_known_name_gets_its_tokens_as_they_were() {
    mod other {
        pub(super) use std::stringify as format;
    }
    macro_rules! eprint {
        ($first:tt $mark:tt then $second:tt) => {
            stringify!($first$mark)
        };
    }
    #[traced]
    fn text() -> Maybe<[&'static str; 2]> {
        Ok([other::format!(a?), eprint![a? then b]])
    }
    assert_eq!(text().unwrap().map(|text| text.replace(' ', "")), ["a?"; 2]);
}

#[test]
fn an_assertion_with_braces_panics_with_its_text_as_a_str() {
    #[traced]
    fn check(one: Maybe<u32>) -> Maybe {
        assert!([one?].iter().all(|n| { *n > 1 }));
        Ok(())
    }
    let panic = catch_unwind(|| check(Ok(1))).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"assertion failed: [one?].iter().all(|n| { *n > 1 })"));
}

#[test]
fn a_closure_that_makes_a_failure_has_a_frame_under_the_functions_name() {
    use errframe::{Context, Error};
    #[traced]
    fn outer(way: u32) -> Maybe<u32> {
        let parse = |text: &str| text.parse::<u32>().map_err(Error::from);
        let explain = |text: &str| text.parse::<u32>().with_context(|| "parsing");
        let declared = |text: &str| -> Maybe<u32> { Ok(text.parse()?) };
        let result = [parse, explain, declared][way as usize]("x");
        Ok(result? + 1)
    }
    let inner = [0, 1, 2].map(|way| (names(outer(way)).remove(1), codes(outer(way)).remove(1)));
    let expected =
        ["text.parse::<u32>().map_err(Error::from)", "text.parse::<u32>()", "text.parse()"];
    assert_eq!(inner, expected.map(|code| ("outer".into(), code.into())));
}

#[test]
fn a_closure_may_end_in_a_map_err_that_is_no_results() {
    use futures::TryFutureExt;
    #[traced]
    fn outer() -> Maybe<u32> {
        let start = || async { fails() }.map_err(|error| error.context("late"));
        let boxed: fn() -> Result<u32, Box<dyn std::error::Error>> =
            || Err(Box::new(std::fmt::Error));
        let mut total = 0;
        let mut add = |text: &str| {
            // Only the fallback for integers tells the type of this failure.
            for step in 0..text.parse()? {
                total += step;
            }
            Ok::<_, ParseIntError>(())
        };
        assert!(add("3").is_ok() && boxed().is_err() && total == 3);
        block_on(start())
    }
    assert_eq!(names(outer()), ["outer", "-", "fails"]);
}

#[test]
fn a_traced_gets_a_frame_in_a_closure_and_under_another_error_type() {
    use errframe::Traced;
    fn typed() -> Maybe<u32, Traced<std::fmt::Error>> {
        bail!(std::fmt::Error)
    }
    #[traced]
    fn in_closure() -> Vec<Maybe<u32>> {
        (0..1).map(|n| Ok(typed()? + n)).collect()
    }
    #[traced]
    fn handler() -> Result<u32, Box<dyn std::error::Error>> {
        Ok(typed()? + 1)
    }
    assert!(names(in_closure().remove(0)).ends_with(&["in_closure".into(), "typed".into()]));
    let typed = handler().unwrap_err().downcast::<Traced<std::fmt::Error>>().unwrap();
    assert_eq!(typed.frames().next().unwrap().code(), Some("typed()"));
}
