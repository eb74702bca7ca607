#![cfg(feature = "std")]

use std::error::Error as StdError;
use std::panic::catch_unwind;
use std::sync::Arc;
use std::{fmt, io};

use errframe::{Error, ErrorKind, format_err};

use crate::{Status, function_names, messages};

#[derive(Debug, thiserror::Error)]
enum App {
    #[error(transparent)]
    Transparent(Error),
    #[error("outer")]
    Source(#[source] Box<App>),
    #[error("other")]
    Other,
}

/// Forwards `source()` by hand, with a prefix of its own or none.
#[derive(Debug)]
struct ByHand(&'static str, Error);

impl fmt::Display for ByHand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.0, self.1)
    }
}

impl StdError for ByHand {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        self.1.source()
    }
}

fn origin() -> Error {
    format_err!(kind: ErrorKind::TimedOut, Status(504)).with_field("id", 7)
}

#[test]
fn each_wrapper_keeps_the_frames_the_kind_and_the_details() {
    let boxed = |error: Error| error.into_boxed_dyn_error();
    for (inner, text) in [(origin(), "status 504"), (origin().context("why"), "why: status 504")] {
        let inner = || inner.clone();
        let errors = [
            Error::new(App::Transparent(inner())),
            Error::new(Arc::new(App::Transparent(inner()))),
            Error::new(Arc::<dyn StdError + Send + Sync>::from(boxed(inner()))),
            Error::new(io::Error::other(App::Transparent(inner()))),
            Error::new(ByHand("", inner())),
            Error::from_boxed(anyhow::Error::from_boxed(boxed(inner())).into()),
        ];
        for error in errors {
            assert_eq!(function_names(&error)[1..], function_names(&inner()));
            assert_eq!((error.kind(), error.fields().count()), (ErrorKind::TimedOut, 1));
            assert_eq!([format!("{error:#}"), messages(&error).join(": ")], [text; 2]);
            assert!(
                error.same_origin(&inner()) && error.frames().next().unwrap().message().is_none()
            );
        }
    }
}

#[test]
fn one_is_found_among_the_sources_too() {
    let error = Error::new(App::Source(Box::new(App::Transparent(origin()))));
    assert_eq!(function_names(&error), ["-", "origin"]);
    assert_eq!(format!("{error:#}"), "outer: status 504");
}

#[test]
fn a_wrapper_with_text_of_its_own_keeps_that_text() {
    let error = Error::new(ByHand("billing: ", origin().context("why")));
    assert_eq!(format!("{error:#}"), "billing: why: status 504");
}

#[test]
fn wrapping_formats_no_message() {
    #[derive(Debug)]
    struct Unformatted;
    impl fmt::Display for Unformatted {
        fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
            panic!("formatted")
        }
    }
    assert_eq!(Error::new(App::Transparent(Error::msg(Unformatted))).frames().len(), 2);
}

#[test]
fn a_wrapper_that_is_changed_shows_its_new_message() {
    let mut error = Error::new(App::Transparent(origin()));
    *error.downcast_mut().unwrap() = App::Other;
    assert_eq!(error.to_string(), "other");
}

#[test]
fn a_wrapper_that_panics_leaves_other_errors_as_they_were() {
    #[derive(Debug)]
    struct Panics;
    impl fmt::Display for Panics {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("panics")
        }
    }
    impl StdError for Panics {
        fn source(&self) -> Option<&(dyn StdError + 'static)> {
            panic!("no source")
        }
    }
    assert!(catch_unwind(|| Error::new(Panics)).is_err());
    assert!(origin().context("why").source().is_some());
}

#[test]
fn a_wrapper_that_forwards_its_source_but_prints_nothing_keeps_its_own_message() {
    #[derive(Debug)]
    struct Silent(Box<dyn StdError + Send + Sync>);

    impl fmt::Display for Silent {
        fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
            Ok(())
        }
    }

    impl StdError for Silent {
        fn source(&self) -> Option<&(dyn StdError + 'static)> {
            self.0.source()
        }
    }
    assert_eq!(format!("{:#}", Error::new(Silent(format_err!("hidden").into()))), "");
}
