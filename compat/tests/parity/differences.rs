//! Where the facade differs from anyhow, with both sides shown. `docs/from-anyhow.md` lists these.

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
fn the_deref_view_cannot_be_downcast() {
    assert_eq!(each!(|library| (*library::anyhow!(Status(1))).is::<Status>()), (true, false));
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
fn an_error_inside_another_is_shared_with_it() {
    let granted = each!(|library| {
        #[derive(Debug, thiserror::Error)]
        #[error("outer")]
        struct Outer(#[source] library::Error);

        let mut error = library::anyhow!(Outer(library::anyhow!(Status(1))));
        error.downcast_mut::<Outer>().unwrap().0.downcast_mut::<Status>().is_some()
    });
    assert_eq!(granted, (true, false));
}

#[test]
fn ensure_shows_operands_that_are_long_spaced_or_in_parentheses() {
    let (long, spaced) = ("x".repeat(39), [1, 2]);
    for (theirs, ours) in
        [failures!(long == "y"), failures!(spaced == [3, 4]), failures!((spaced[0] == 2))]
    {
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
