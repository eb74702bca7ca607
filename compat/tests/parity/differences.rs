//! Where the facade differs from anyhow, with both sides shown. `docs/from-anyhow.md` lists these.

use std::sync::LazyLock;
use std::{fmt, io};

use errframe_anyhow as facade;

use crate::support::{Boxed, Status};

/// Evaluates one expression against anyhow, and then against the facade.
macro_rules! each {
    (|$library:ident| $body:expr) => {
        (
            {
                use ::anyhow as $library;
                $body
            },
            {
                use errframe_anyhow as $library;
                $body
            },
        )
    };
}

/// Returns the message of an `ensure!` that must fail, from each library.
macro_rules! failures {
    ($($condition:tt)*) => {
        each!(|library| {
            let check = || {
                library::ensure!($($condition)*);
                library::Ok(())
            };
            check().unwrap_err().to_string()
        })
    };
}

#[test]
fn the_report_names_the_call_site() {
    let (error, line) = (facade::anyhow!("no"), line!());
    assert!(format!("{error:?}").contains(&format!("{}:{line}:", file!())));
}

#[test]
fn a_box_that_comes_back_is_the_error_again() {
    let found = each!(|library| {
        let error = library::Error::from_boxed(library::anyhow!(Status(1)).into());
        (error.is::<Status>(), error.is::<Boxed>())
    });
    assert_eq!(found, ((false, true), (true, false)));
}

#[test]
fn ensure_shows_operands_that_are_spaced_or_in_parentheses() {
    let spaced = [1, 2];
    for (theirs, ours) in [failures!(spaced == [3, 4]), failures!((spaced[0] == 2))] {
        assert!(!theirs.contains(" vs "), "{theirs}");
        assert!(ours.starts_with(&theirs) && ours.contains(" vs "), "{ours}");
    }
}

#[test]
fn ensure_quotes_the_condition_as_written() {
    let x = 3;
    #[rustfmt::skip]
    let (theirs, ours) = failures!(x>10);
    assert_eq!(theirs, "Condition failed: `x > 10` (3 vs 10)");
    assert_eq!(ours, "Condition failed: `x>10` (3 vs 10)");
}

#[test]
fn ensure_hides_a_literal_that_is_no_shown_operand() {
    let (theirs, ours) = failures!("app.json".ends_with(".toml"));
    assert_eq!(theirs, r#"Condition failed: `"app.json".ends_with(".toml")`"#);
    assert_eq!(ours, r#"Condition failed: `"…".ends_with("…")`"#);
}

#[test]
fn the_report_of_a_missing_value_names_its_kind() {
    let (theirs, ours) = each!(|library| {
        let error = library::Context::context(None::<u8>, "no port").unwrap_err();
        format!("{error:?}").lines().next().unwrap().to_owned()
    });
    assert_eq!([theirs, ours], ["no port", "no port [NotFound]"]);
}

#[test]
fn the_deref_of_a_message_and_the_box_ignore_width() {
    let (theirs, ours) = each!(|library| {
        let error = library::anyhow!("no");
        let view = format!("{:>4}", &*error);
        [view, format!("{:>4}", Boxed::from(error))]
    });
    assert_eq!([theirs, ours], [["  no", "  no"], ["no", "no"]]);
}

#[test]
fn the_deref_of_a_message_and_the_box_ignore_the_alternate_flag() {
    #[derive(Debug)]
    struct Terse;

    impl fmt::Display for Terse {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str(if f.alternate() { "long" } else { "short" })
        }
    }

    let (theirs, ours) = each!(|library| {
        let error = library::anyhow!(Terse);
        let view = format!("{:#}", &*error);
        [view, format!("{:#}", Boxed::from(error))]
    });
    assert_eq!([theirs, ours], [["long", "long"], ["short", "short"]]);
}

#[test]
fn root_cause_the_chain_and_the_deref_see_into_a_box() {
    let found = each!(|library| {
        let error = library::Error::from_boxed(Box::new(io::Error::other("no")));
        [error.root_cause(), error.chain().next().unwrap(), &*error].map(|it| it.is::<io::Error>())
    });
    assert_eq!(found, ([false; 3], [true; 3]));
}

#[test]
fn a_reference_to_an_error_gives_a_clone() {
    let (theirs, ours) = each!(|library| {
        // anyhow takes the reference as a message, so it must be `'static`.
        static STORED: LazyLock<library::Error> =
            LazyLock::new(|| library::anyhow!(Status(1)).context("fetching"));
        let error = library::anyhow!(&*STORED);
        (error.is::<Status>(), error.is::<&library::Error>(), error.chain().len())
    });
    assert_eq!([theirs, ours], [(false, true, 1), (true, false, 2)]);
}

#[test]
fn a_macro_in_a_track_caller_helper_records_the_helpers_line() {
    #[track_caller]
    fn by_macro() -> (facade::Error, u32) {
        (facade::anyhow!("no"), line!())
    }
    #[track_caller]
    fn by_function() -> facade::Error {
        facade::Error::msg("no")
    }
    let line = |error: facade::Error| error.frames().next().unwrap().line();

    let (error, helpers_line) = by_macro();
    assert_eq!(line(error), helpers_line);
    assert_eq!(line(by_function()), line!());
}
