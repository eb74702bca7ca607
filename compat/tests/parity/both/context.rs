use std::convert::Infallible;
use std::fmt;

use super::anyhow::{Context, Error, Result};
use crate::support::{Note, Status, texts};

#[test]
fn context_goes_on_a_standard_error_an_error_and_none() {
    let typed = || Err::<(), _>(Status(1));
    let erased = || Err::<(), _>(Error::new(Status(1)));
    for result in [
        typed().context("why"),
        typed().with_context(|| "why"),
        erased().context("why"),
        erased().with_context(|| "why"),
    ] {
        assert_eq!(texts(result.unwrap_err().chain()), ["why", "status 1"]);
    }
    for result in [None::<()>.context("why"), None::<()>.with_context(|| "why")] {
        assert_eq!(texts(result.unwrap_err().chain()), ["why"]);
    }
}

#[test]
fn success_passes_through_without_running_the_closure() {
    let never = || -> String { panic!("the context was made") };
    assert_eq!(Ok::<_, Status>(1).with_context(never).unwrap(), 1);
    assert_eq!(Some(2).with_context(never).unwrap(), 2);
    assert_eq!(Some(3).context("unused").unwrap(), 3);
}

#[test]
fn a_context_needs_only_display() {
    struct Bare;
    impl fmt::Display for Bare {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("bare")
        }
    }
    let error = None::<()>.context(Bare).context(Bare).unwrap_err().context(Bare);
    assert_eq!(format!("{error:#}"), "bare: bare: bare");
}

#[test]
fn an_error_used_as_context_adds_only_its_own_message() {
    let error = Error::msg("inner").context(super::layered());
    assert_eq!(texts(error.chain()), ["starting", "inner"]);
    assert_eq!(error.downcast_ref::<Error>().unwrap().chain().len(), 4);
}

#[test]
fn the_trait_serves_as_a_bound() {
    fn explain<T, E>(outcome: impl Context<T, E>) -> Result<T> {
        outcome.with_context::<Note, _>(|| Note("why"))
    }
    assert!(explain::<(), Infallible>(None).unwrap_err().is::<Note>());
    assert!(explain::<(), Status>(Err(Status(1))).unwrap_err().is::<Status>());
}
