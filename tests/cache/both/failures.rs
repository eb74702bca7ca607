//! Failures are cached like any result, and traces stay each caller's own.

use std::io;

use errframe::{Maybe, bail, just, traced};

use super::cached;
use crate::support::{Count, functions};

fn read() -> Maybe<u8> {
    bail!("no such record")
}

#[test]
fn a_cached_failure_shows_only_this_callers_path() {
    #[cached]
    fn load() -> Maybe<u8> {
        Ok(just!(read()))
    }
    fn from_billing() -> Maybe<u8> {
        Ok(just!(load(), "billing"))
    }
    fn from_search() -> Maybe<u8> {
        Ok(just!(load()))
    }
    let (billing, search) = (from_billing().unwrap_err(), from_search().unwrap_err());
    assert_eq!(functions(&billing), ["from_billing", "load", "read"]);
    assert_eq!(functions(&search), ["from_search", "load", "read"]);
    assert_eq!(format!("{search:#}"), "no such record");
    assert!(search.same_origin(&billing));
}

#[test]
fn a_cached_failure_keeps_its_typed_cause() {
    #[cached]
    fn open() -> Maybe {
        just!(Err(io::Error::from(io::ErrorKind::TimedOut)), "opening")
    }
    for _ in 0..2 {
        let error = open().unwrap_err();
        assert_eq!(error.downcast_ref::<io::Error>().unwrap().kind(), io::ErrorKind::TimedOut);
        assert_eq!(error.chain().count(), 2);
    }
}

#[test]
fn traced_stacks_in_either_order() {
    #[traced]
    #[cached]
    fn inner() -> Maybe<u8> {
        Ok(read()? + 1)
    }
    #[cached]
    #[traced]
    fn middle() -> Maybe<u8> {
        Ok(inner()? + 1)
    }
    #[traced]
    #[cached]
    async fn outer() -> Maybe<u8> {
        Ok(middle()? + 1)
    }
    #[cached]
    #[traced]
    async fn outermost() -> Maybe<u8> {
        Ok(outer().await? + 1)
    }
    for _ in 0..2 {
        let error = futures::executor::block_on(outermost()).unwrap_err();
        assert_eq!(functions(&error), ["outermost", "outer", "middle", "inner", "read"]);
    }
}

#[test]
fn cache_if_chooses_what_is_stored() {
    static RUNS: Count = Count::new();
    #[cached(cache_if = Result::is_ok)]
    fn connect() -> Result<usize, usize> {
        Some(RUNS.add()).filter(|&run| run > 2).ok_or(RUNS.get())
    }
    assert_eq!([connect(), connect(), connect(), connect()], [Err(1), Err(2), Ok(3), Ok(3)]);
}

#[test]
fn cache_if_takes_a_closure() {
    static RUNS: Count = Count::new();
    #[cached(cache_if = |text| text.len() < 3, capacity = 8)]
    fn repeat(times: usize) -> String {
        RUNS.add();
        "x".repeat(times)
    }
    assert_eq!([1, 1, 5, 5].map(repeat), ["x", "x", "xxxxx", "xxxxx"]);
    assert_eq!(RUNS.get(), 3);
}

#[test]
fn the_cache_adds_no_frame() {
    #[cached]
    fn blocking() -> Maybe<u8> {
        read()
    }
    #[cached]
    async fn awaiting() -> Maybe<u8> {
        read()
    }
    for _ in 0..2 {
        assert_eq!(blocking().unwrap_err().frames().len(), 1);
        assert_eq!(futures::executor::block_on(awaiting()).unwrap_err().frames().len(), 1);
    }
}

#[test]
fn a_traced_impl_reaches_its_cached_methods() {
    struct Records;
    #[traced]
    impl Records {
        #[cached(skip(self))]
        fn next(&self) -> Maybe<u8> {
            Ok(read()? + 1)
        }
    }
    let [first, second] = [(); 2].map(|()| Records.next().unwrap_err());
    assert_eq!(functions(&second), ["next", "read"]);
    assert!(second.same_origin(&first));
}

#[test]
fn a_failure_is_cached_after_a_run_for_its_key_has_panicked() {
    static RUNS: Count = Count::new();
    #[cached]
    fn load() -> Maybe<u8> {
        assert!(RUNS.add() > 1, "the first run");
        read()
    }
    assert!(std::panic::catch_unwind(load).is_err());
    assert!(load().unwrap_err().same_origin(&load().unwrap_err()));
}
