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
