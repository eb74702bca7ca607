//! The `handle` option.

use std::path::Path;

use super::cached;
use crate::support::{Count, Task, pause};

#[test]
fn a_handle_counts_invalidates_and_clears() {
    #[cached(handle = cache)]
    fn length(text: &str) -> usize {
        text.len()
    }
    assert!(cache().is_empty() && !cache().invalidate("a"));
    assert_eq!(["a", "bb", "a", "a"].map(length), [1, 2, 1, 1]);
    assert_eq!((cache().len(), cache().stats().hits, cache().stats().misses), (2, 2, 2));

    assert!(!cache().is_empty() && format!("{:?}", cache()).starts_with("Handle"));
    assert!(cache().invalidate("a"));
    assert!(!cache().invalidate(&String::from("a")));
    assert_eq!(["a", "bb"].map(length), [1, 2]);
    assert_eq!((cache().stats().hits, cache().stats().misses), (3, 3));

    cache().clear();
    assert!(cache().is_empty());
    length("bb");
    assert_eq!((cache().stats().hits, cache().stats().misses), (3, 4));
}

#[test]
fn a_tuple_key_can_be_named_owned_or_borrowed() {
    #[cached(handle = cache)]
    fn visit(_: &str, _: String, _: &Path, _: u64) {}
    let path = Path::new("c");
    visit("a", "b".into(), path, 1);
    visit("a", "b".into(), path, 2);
    assert!(!cache().invalidate(&("a", "x", path, 1)));
    assert!(cache().invalidate(&("a", "b", path, 1)));
    assert!(cache().invalidate(&("a".to_owned(), "b".to_owned(), path.to_owned(), 2)));
}

#[test]
fn empty_and_custom_keys_can_be_named() {
    #[cached(handle = empty)]
    fn first() {}
    #[cached(handle = custom, key: (String, u8) = (name.to_lowercase(), 1))]
    fn second(name: &str) {}
    first();
    second("A");
    assert!(empty().invalidate(&()) && custom().invalidate(&("a", 1)));
}

#[test]
fn a_handle_is_as_visible_as_its_function() {
    mod inner {
        #[super::cached(handle = cache)]
        pub fn double(cache: u8) -> u8 {
            cache * 2
        }
    }
    assert_eq!((inner::double(2), inner::cache().len()), (4, 1));
}

#[test]
fn a_result_invalidated_in_flight_is_not_stored() {
    static RUNS: Count = Count::new();
    #[cached(handle = cache, skip(meanwhile))]
    fn compute(_: u8, meanwhile: fn()) -> usize {
        meanwhile();
        RUNS.add()
    }
    assert_eq!(compute(1, || assert!(!cache().invalidate(&1))), 1);
    assert_eq!(compute(1, || cache().clear()), 2);
    assert_eq!(compute(1, || _ = cache().invalidate(&2)), 3);
    assert_eq!(compute(1, || ()), 3);
}

#[test]
fn a_call_after_an_invalidation_does_not_share_the_run_before_it() {
    static RUNS: Count = Count::new();
    #[cached(handle = cache)]
    async fn version() -> usize {
        let version = RUNS.add();
        pause().await;
        version
    }
    let old = Task::start(version());
    cache().invalidate(&());
    let new = Task::start(version());
    assert_eq!([new.finish(), old.finish()], [2, 1]);
    assert_eq!(futures::executor::block_on(version()), 2);
}

#[test]
fn one_argument_that_is_a_tuple_is_invalidated_like_several() {
    #[cached(handle = cache)]
    fn width(entry: (&str, usize)) -> usize {
        entry.0.len() + entry.1
    }
    assert_eq!(width(("a", 1)), 2);
    let handle: errframe::CacheHandle<(String, usize), true> = cache();
    assert!(handle.invalidate(&("a", 1)));
}

#[test]
fn a_container_with_no_borrow_is_stored_as_it_is() {
    #[cached(handle = cache)]
    fn sum(numbers: [u8; 2]) -> u8 {
        numbers.iter().sum()
    }
    assert_eq!(sum([1, 2]), 3);
    let handle: errframe::CacheHandle<[u8; 2]> = cache();
    assert_eq!(handle.len(), 1);
}
