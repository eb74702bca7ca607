//! Arguments with a borrow inside them are keys, stored owned.

use std::borrow::Cow;
use std::path::Path;

use errframe::CacheHandle;
use futures::executor::block_on;

use super::cached;
use crate::heap::Account;
use crate::support::{Task, pause};

#[test]
fn an_option_and_a_cow_are_compared_by_content() {
    #[cached(handle = cache)]
    fn greet(title: Option<&str>, name: Cow<str>) -> String {
        format!("{title:?} {name}")
    }
    for _ in 0..2 {
        let title = String::from("Dr");
        assert_eq!(greet(Some(&title), Cow::Borrowed("a")), r#"Some("Dr") a"#);
        assert_eq!(greet(Some(&title), Cow::Owned("a".into())), r#"Some("Dr") a"#);
        assert_eq!(greet(Some(""), "a".into()), r#"Some("") a"#);
        assert_eq!(greet(None, "a".into()), "None a");
    }
    let handle: CacheHandle<(Option<String>, String), true> = cache();
    assert_eq!(handle.stats().misses, 3);
    assert!(handle.invalidate(&(Some("Dr".to_owned()), "a")) && handle.invalidate(&(None, "a")));
}

#[test]
fn borrows_are_found_in_sequences_and_tuples() {
    #[cached(handle = cache)]
    fn count(words: &[&str], (_, n): (&Path, usize), more: Vec<Option<Cow<'_, [u8]>>>) -> usize {
        words.len() + n + more.len()
    }
    let call = |words: &[&str]| count(words, (Path::new("p"), 10), vec![Some(vec![1].into())]);
    assert_eq!([&["a", "b"][..], &["a"], &["ab"], &["a", "b"]].map(call), [13, 12, 12, 13]);
    assert_eq!(cache().len(), 3);
    let key = (vec!["ab".to_owned()], (Path::new("p").to_owned(), 10), vec![Some(vec![1])]);
    assert!(cache().invalidate(&key));
}

#[test]
fn a_future_with_such_a_key_is_send() {
    #[cached]
    async fn length(text: Option<&str>, other: &Option<&str>, words: [&str; 1]) -> usize {
        pause().await;
        text.or(*other).unwrap_or(words[0]).len()
    }
    let text = String::from("abc");
    assert_eq!(Task::start(length(None, &Some(&text), [""])).finish(), 3);
    assert_eq!(block_on(length(None, &None, ["a"])), 1);
}

#[test]
fn a_hit_copies_none_of_them() {
    #[cached]
    fn visit(_: Option<&str>, _: Cow<'_, str>, _: &[&str]) {}
    let account = Account::open();
    account.on_threads(1, || {
        let call = || visit(Some("a"), "b".into(), &["c"]);
        assert_ne!(account.allocations_in(call), 0);
        assert_eq!(account.allocations_in(call), 0);
    });
}

#[test]
fn a_handle_finds_a_slice_of_borrowed_integers() {
    #[cached(handle = cache)]
    fn count(ids: &[&u32]) -> usize {
        ids.len()
    }
    for len in [0, 3, 100] {
        let ids: Vec<u32> = (0..len).collect();
        assert_eq!(count(&ids.iter().collect::<Vec<_>>()), ids.len());
        assert!(cache().invalidate(&ids));
    }
}

#[test]
fn keys_whose_hashes_collide_are_told_apart() {
    #[derive(Clone, PartialEq, Eq)]
    struct Unhashed(u8);
    impl std::hash::Hash for Unhashed {
        fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
    }
    #[cached]
    fn sum(one: Option<&Unhashed>, more: &[&Unhashed]) -> u8 {
        one.iter().chain(more).map(|it| it.0).sum()
    }
    let (a, b) = (&Unhashed(1), &Unhashed(2));
    assert_eq!([sum(Some(a), &[a, a]), sum(Some(b), &[a, a]), sum(Some(b), &[a, b])], [3, 4, 5]);

    // A table compares only 7 bits of two hashes, so about one pair in 128 comes to its keys.
    #[cached(handle = cache)]
    fn is_some(pair: u32, text: Option<&str>) -> bool {
        text.is_some() && pair < u32::MAX
    }
    for pair in 0..4_000 {
        assert!(is_some(pair, Some(&pair.to_string())) && !is_some(pair, None));
        cache().clear();
    }
}
