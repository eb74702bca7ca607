//! What compiles and what is inferred. This crate denies warnings, so compiling is a part of each test.

use std::collections::HashMap;
use std::fmt::Debug;

use errframe::{Maybe, traced};

use crate::{fails, names};

fn stop() -> ! {
    panic!("stopped")
}

#[test]
fn an_exit_that_never_returns_raises_no_lint() {
    macro_rules! fatal {
        () => {
            stop()
        };
    }
    macro_rules! or_next {
        ($option:expr) => {
            if let Some(value) = $option { value } else { continue }
        };
    }
    #[traced]
    fn choose(way: u32) -> Maybe<u32> {
        for attempt in [None, Some(1)] {
            if way > 3 {
                return match way {
                    4 => fails().map(|n| n + 1).or(Ok(or_next!(attempt))),
                    5 => fatal!(),
                    _ => stop(),
                };
            }
        }
        match way {
            0 => stop(),
            1 => fatal!(),
            2 => unreachable!(),
            _ => fails(),
        }
    }
    assert_eq!(names(choose(3)), ["choose", "fails"]);
    assert_eq!(choose(4).unwrap(), 1);
}

#[test]
fn an_exit_is_still_coerced_and_inferred() {
    #[traced]
    fn boxed(way: u32) -> Maybe<Box<dyn Debug>> {
        match way {
            0 => Ok(Box::new(1)),
            1 => Some(2).map(|n| Box::new(n) as _).ok_or_else(|| unreachable!()),
            _ => Maybe::Ok(Box::new("text")),
        }
    }
    #[traced]
    fn collected() -> Maybe<Vec<u32>> {
        (0..2).map(Ok).collect()
    }
    #[traced]
    fn borrowed(map: &mut HashMap<u32, u32>) -> Maybe<&mut u32> {
        map.entry(1).or_insert(2);
        map.get_mut(&1).ok_or_else(|| unreachable!())
    }
    #[traced]
    fn opaque() -> Maybe<impl Iterator<Item = u32>> {
        collected().map(Vec::into_iter)
    }
    assert_eq!(format!("{:?}", [0, 1, 2].map(boxed)), r#"[Ok(1), Ok(2), Ok("text")]"#);
    assert_eq!(*borrowed(&mut HashMap::new()).unwrap(), 2);
    assert!(opaque().unwrap().eq([0, 1]));
}

#[test]
fn a_name_in_the_body_does_not_hide_the_return_type() {
    #[traced]
    fn shadowing() -> Maybe<u32> {
        struct Maybe;
        let _ = Maybe;
        fails()
    }
    assert_eq!(names(shadowing()), ["shadowing", "fails"]);
}

#[test]
fn a_recursion_takes_no_more_stack_for_a_result_in_registers() {
    fn address() -> usize {
        let local = 0_u8;
        std::hint::black_box(&raw const local).addr()
    }
    macro_rules! bytes_for_a_level {
        ($(#[$attribute:meta])*) => {{
            $(#[$attribute])*
            fn descend(depth: u32) -> Maybe<usize> {
                if depth == 0 {
                    return Ok(address());
                }
                Ok(std::hint::black_box(descend(depth - 1)?))
            }
            descend(1).unwrap().abs_diff(descend(101).unwrap()) / 100
        }};
    }
    let (plain, with_frames) = (bytes_for_a_level!(), bytes_for_a_level!(#[traced]));
    assert!(with_frames * 100 <= plain * 115, "{with_frames} bytes against {plain}");
}
