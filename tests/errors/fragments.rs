//! A fragment from the user's own `macro_rules!` means what it would without our macros.

use errframe::{Maybe, ensure, format_err, just, traced, try_};

macro_rules! with_fragments {
    ($sum:expr, $negative:expr, $range:expr, $closure:expr, $reference:ty, $pattern:pat) => {
        #[test]
        fn in_just_and_try() {
            let run = || -> Maybe<i32> { Ok(just!(Some($sum * 2))) };
            assert_eq!(run().unwrap(), 6);
            let values = try_!(Some((10 - $sum, $negative.abs(), $range.len(), $closure(1))));
            assert_eq!(values.unwrap(), (7, 5, 3, 2));
            let cast = try_!(Some(&1_u8 as $reference).filter(|n| matches!(**n, $pattern)));
            assert_eq!(cast.unwrap(), &1);
        }

        #[test]
        fn in_messages_and_conditions() {
            assert_eq!(format_err!("{}", $sum * 2).to_string(), "6");
            let check = || -> Maybe {
                ensure!($sum * 2 == 5);
                Ok(())
            };
            assert!(check().unwrap_err().to_string().ends_with("(6 vs 5)"));
        }

        #[test]
        fn under_an_attribute() {
            #[traced]
            fn run(one: Maybe<i32>) -> Maybe<i32> {
                Ok($sum * 2 * one?)
            }
            assert_eq!(run(Ok(1)).unwrap(), 6);
        }
    };
}

with_fragments!(1 + 2, -5_i32, 0..3, |n| n + 1, &u8, 1 | 3);

#[test]
fn a_fragment_stays_whole_before_a_cast_or_a_question_mark() {
    macro_rules! check {
        ($sum:expr, $borrowed:expr, $range:expr) => {
            assert_eq!(try_!(Some($sum as u8)).unwrap(), 2);
            assert_eq!(try_!(Some((&mut $range).len())).unwrap(), 3);
            let read = || Some(try_!(Some($borrowed?)).unwrap());
            assert_eq!(read(), Some(7));
        };
    }
    let borrowed = &Some(7);
    check!(1.5_f32 + 1.0, *borrowed, 0..3);
}

#[test]
fn a_fragment_that_is_a_format_string_is_formatted() {
    macro_rules! fail {
        ($message:expr) => {
            format_err!($message)
        };
    }
    assert_eq!(fail!("{{braces}}").to_string(), "{braces}");
}

#[test]
fn a_fragment_that_is_a_comparison_shows_its_operands_unless_one_is_a_field() {
    #[repr(C, packed)]
    struct Packed(u8, u32);
    macro_rules! message {
        ($left:expr => $right:expr) => {
            message!($left == $right)
        };
        ($condition:expr) => {{
            let check = || -> Maybe {
                ensure!($condition);
                Ok(())
            };
            check().unwrap_err().to_string()
        }};
    }
    let (packed, one) = (&Packed(0, 4), 1);
    assert!(message!(one > packed.0 + 1).ends_with("(1 vs 1)"));
    assert!(message!(packed.1 => 5).ends_with("5`"));
    assert!(message!((packed.1) == 5).ends_with("5`"));
}

#[test]
fn a_fragment_stays_whole_in_an_attributes_options() {
    macro_rules! check {
        ($sum:expr, $closure:expr) => {
            #[traced(fields(twice = $sum * 2))]
            fn fail() -> Maybe {
                Err(format_err!("no"))
            }
            assert!(fail().unwrap_err().fields().eq([("twice", "6")]));

            #[cfg(feature = "cache")]
            {
                #[errframe::thread_local_cached(key: u32 = n % $sum, cache_if = $closure)]
                fn local(n: u32) -> Maybe<u32> {
                    Ok(n)
                }
                #[errframe::shared_cached(key: u32 = n % $sum)]
                fn shared(n: u32) -> Maybe<u32> {
                    Ok(n)
                }
                for cached in [local, shared] {
                    assert_eq!([1, 2, 4].map(|n| cached(n).unwrap()), [1, 2, 1]);
                }
            }
        };
    }
    check!(1 + 2, |result| result.is_ok());
}

#[test]
#[deny(unused_braces)]
fn a_fragment_that_ends_in_a_block_is_a_statement_without_a_semicolon() {
    macro_rules! check {
        ($sum:ident, $block:block, $($step:expr),*) => {
            #[traced]
            fn run(mut $sum: u32) -> Maybe<u32> {
                $block $($step)*
                #[cfg(any())] $block
                match $sum { 0 => $block _ => {} }
                Ok($sum)
            }
            assert_eq!(run(0).unwrap(), 63);
        };
    }
    unsafe fn add(sum: &mut u32, more: u32) {
        *sum += more;
    }
    check!(
        sum,
        { sum += 1 },
        if sum == 1 {
            sum += 2
        },
        match sum {
            3 => sum += 4,
            _ => sum = 0,
        },
        for more in [3, 5] {
            sum += more
        },
        while sum < 31 {
            sum += 8
        },
        // SAFETY: it only adds.
        unsafe { add(&mut sum, 16) },
        loop {
            sum += 8;
            if sum >= 63 {
                break;
            }
        },
        const {}
    );
}

#[test]
fn a_struct_literal_in_a_condition_and_a_type_with_bounds_stay_whole() {
    struct Flag {
        is_set: bool,
    }
    macro_rules! check {
        ($condition:expr, $block:block, $object:ty) => {
            #[traced]
            fn show(first: &$object, second: &mut $object) -> Maybe<String> {
                if $condition $block
                if $condition { Ok(format!("{first:?}{second:?}")) } else { Ok(String::new()) }
            }
            assert_eq!(show(&1, &mut 2).unwrap(), "12");
        };
    }
    check!(Flag { is_set: true }.is_set, {}, dyn std::fmt::Debug + Send);
}

#[test]
fn a_fragment_stays_whole_among_arguments_that_are_passed_on_unread() {
    macro_rules! check {
        ($sum:expr, $borrowed:expr) => {
            assert_eq!(format_err!("{}", $sum as u8).to_string(), "2");
            let read = || Some(format_err!("{}", $borrowed?).to_string());
            assert_eq!(read().unwrap(), "7");
        };
    }
    let borrowed = &Some(7);
    check!(1.5_f32 + 1.0, *borrowed);
}

#[test]
fn a_range_pattern_and_the_name_of_a_struct_get_no_parentheses() {
    struct Flag {
        is_set: bool,
    }
    macro_rules! check {
        ($least:expr, $name:path) => {
            #[traced]
            fn is_near(number: i32) -> Maybe<bool> {
                let $name { is_set } = Flag { is_set: matches!(number, $least..=0) };
                Ok(is_set)
            }
            assert_eq!([-6, -5].map(|number| is_near(number).unwrap()), [false, true]);
        };
    }
    check!(-5, Flag);
}
