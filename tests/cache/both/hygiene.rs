//! Expansions depend on no name of the user's, and raise no lint.
#![deny(warnings, clippy::pedantic, clippy::nursery, unused_results, unused_qualifications)]

use futures::executor::block_on;

use super::cached;

#[no_implicit_prelude]
#[allow(dead_code)]
mod hostile {
    use super::cached;

    mod core {}
    mod std {}
    mod errframe {}
    struct Ok;
    struct Err;
    struct Some;
    struct None;
    struct Result;
    struct Option;
    const SLOT: usize = 2;
    const SITE: usize = 3;

    #[cached(capacity = SLOT, handle = cache, ttl = ::core::time::Duration::MAX)]
    pub fn sum(key: usize, cache: usize, error: &str, value: usize, miss: usize) -> usize {
        key + cache + error.len() + value + miss + SLOT + SITE
    }

    #[cached(key: usize = key + SLOT)]
    pub async fn later(key: usize) -> ::errframe::Maybe<usize> {
        ::core::future::ready(::core::result::Result::Ok(key + SLOT)).await
    }
}

#[test]
fn the_users_names_mean_what_they_say() {
    assert_eq!(hostile::sum(10, 20, "abc", 40, 50), 128);
    assert_eq!(hostile::cache().len(), 1);
    assert_eq!(block_on(hostile::later(1)).unwrap(), 3);
}

#[test]
fn the_crate_can_go_by_another_path() {
    mod facade {
        pub use errframe as renamed;
    }
    #[cached(crate = facade::renamed, handle = cache)]
    fn first((a, b): (u8, u8), _unused: u8, text: &str) -> String {
        format!("{a}{b}{text}")
    }
    assert_eq!((first((1, 2), 3, "x").as_str(), cache().len()), ("12x", 1));
}

#[test]
fn a_body_that_never_ends_raises_no_lint() {
    #[cached]
    fn unfinished(n: u8) -> u8 {
        unimplemented!("{n}")
    }
    assert!(std::panic::catch_unwind(|| unfinished(1)).is_err());
}
