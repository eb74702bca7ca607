//! Each reader of a stored failure sees its own path above the one origin.

use std::sync::LazyLock;
use std::{io, thread};

use errframe::{Maybe, bail, just, thread_local_cached};

use crate::{function_names, messages};

fn read() -> Maybe<u32> {
    Err(io::Error::new(io::ErrorKind::PermissionDenied, "locked"))?
}

#[thread_local_cached]
fn load() -> Maybe<u32> {
    Ok(just!(read(), "loading"))
}

fn from_billing() -> Maybe<u32> {
    Ok(just!(load(), "billing"))
}

fn from_search() -> Maybe<u32> {
    Ok(just!(load(), "searching"))
}

#[test]
fn two_callers_each_see_their_own_path_and_message() {
    let (billing, search) = (from_billing().unwrap_err(), from_search().unwrap_err());

    assert_eq!(function_names(&billing), ["from_billing", "load", "-"]);
    assert_eq!(function_names(&search), ["from_search", "load", "-"]);
    assert_eq!(messages(&billing), ["billing", "loading", "locked"]);
    assert_eq!(messages(&search), ["searching", "loading", "locked"]);
    assert!(billing.same_origin(&search));
}

#[test]
fn a_caller_that_has_gone_leaves_no_frame() {
    fn first() -> Maybe<u32> {
        Ok(just!(load()))
    }

    drop(first());
    assert_eq!(function_names(&load().unwrap_err()), ["load", "-"]);
}

#[test]
fn a_cached_failure_keeps_its_typed_cause() {
    for _ in 0..2 {
        let error = from_search().unwrap_err();
        let cause: &io::Error = error.downcast_ref().unwrap();
        assert_eq!(cause.kind(), io::ErrorKind::PermissionDenied);
        assert!(error.chain().last().unwrap().is::<io::Error>());
    }
}

#[test]
fn each_reader_of_a_static_failure_stands_above_the_one_origin() {
    static SETTING: LazyLock<Maybe<String>> = LazyLock::new(setting);

    fn setting() -> Maybe<String> {
        bail!("unset")
    }
    fn length() -> Maybe<usize> {
        Ok(just!(&*SETTING).len())
    }
    fn is_empty() -> Maybe<bool> {
        Ok(just!(&*SETTING).is_empty())
    }

    let here = length().unwrap_err();
    let there = thread::spawn(is_empty).join().unwrap().unwrap_err();

    assert_eq!(function_names(&here), ["length", "setting"]);
    assert_eq!(function_names(&there), ["is_empty", "setting"]);
    assert_eq!(function_names(SETTING.as_ref().unwrap_err()), ["setting"]);
    assert!(here.same_origin(&there));
}
