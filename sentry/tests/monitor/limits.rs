//! A large error still gives an event that Sentry takes, with its origin.

use std::fmt;

use errframe::{Error, try_};
use sentry::protocol::Event;

use crate::load;

fn cut_event(error: &Error) -> Event<'static> {
    let event = errframe_sentry::event(error);
    assert!(serde_json::to_vec(&event).unwrap().len() < 1_000_000);
    assert!(event.exception.len() <= 64);
    assert_eq!(event.tags["errframe.truncated"], "true");
    event
}

fn has_origin(event: &Event<'_>) -> bool {
    event.exception.iter().any(|exception| exception.ty == "monitor::QueryFailed")
}

#[test]
fn a_long_path_or_chain_loses_its_middle() {
    let rethrow = |error, _| try_!(Err::<(), _>(error)).unwrap_err();
    let event = cut_event(&(0..20_000).fold(load().unwrap_err(), rethrow));
    let stack = event.exception[1].stacktrace.as_ref().unwrap();
    assert_eq!(stack.frames.last().unwrap().function.as_deref(), Some("monitor::query"));
    assert_eq!(stack.frames_omitted, Some((250, 20_002 - 250)));

    let event = cut_event(&(0..20_000).fold(load().unwrap_err(), Error::context));
    assert!(has_origin(&event));
    assert_eq!(event.exception.last().unwrap().value.as_deref(), Some("19999"));
}

#[test]
fn wide_and_deep_joins_keep_a_failure() {
    let long = "é".repeat(10_000);
    let branch = load().unwrap_err().context(long.clone()).with_field("a", &long).with_help(&long);
    assert!(has_origin(&cut_event(&Error::join(vec![branch.clone(); 5_000]).unwrap())));

    let double = |error: Error, n| Error::join([error.clone(), error]).unwrap().context(n);
    assert!(has_origin(&cut_event(&(0..10_000).fold(branch, double))));
}

#[test]
fn a_display_that_fails_gives_what_it_wrote() {
    struct Failing;

    impl fmt::Display for Failing {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("half").and(Err(fmt::Error))
        }
    }

    let event = errframe_sentry::event(&Error::msg("a").context(Failing));
    assert_eq!(event.exception[1].value.as_deref(), Some("half"));
}

#[test]
fn many_long_details_are_cut_in_number_and_in_length() {
    let long = "x".repeat(10_000);
    let error = (0..1_000).fold(Error::msg(long.clone()), |error, _| error.with_help(&long));
    let event = cut_event(&error);
    assert_eq!(event.exception[0].value.as_ref().unwrap().len(), 2048);
}
