//! Random calls, invalidations and panics, checked after each step against a map.

use std::collections::HashMap;
use std::panic::{catch_unwind, resume_unwind};
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::cached;

#[derive(Clone, Copy, Debug)]
enum Body {
    Returns,
    /// Returns what `cache_if` refuses.
    Refused,
    /// Returns a failure, which has expired by the next step.
    Fails,
    Panics,
    InvalidatesItself,
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Call(u8, Body),
    Invalidate(u8),
    Clear,
}

/// The step that computed it, and whether to store it.
type Answer = Result<(usize, bool), usize>;

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let body = prop_oneof![
        12 => Just(Body::Returns),
        1 => Just(Body::Refused),
        2 => Just(Body::Fails),
        1 => Just(Body::Panics),
        1 => Just(Body::InvalidatesItself),
    ];
    let step = prop_oneof![
        400 => (0..120_u8, body).prop_map(|(key, body)| Step::Call(key, body)),
        60 => (0..120_u8).prop_map(Step::Invalidate),
        1 => Just(Step::Clear),
    ];
    prop::collection::vec(step, 0..600)
}

fn answer(body: Body, now: usize) -> Answer {
    match body {
        Body::Returns | Body::InvalidatesItself => Ok((now, true)),
        Body::Refused => Ok((now, false)),
        Body::Fails => Err(now),
        Body::Panics => resume_unwind(Box::new(())),
    }
}

/// The map holds all that may be served. A cache with room for every key must serve just that; a
/// smaller one may have evicted any of it.
macro_rules! model {
    ($name:ident, $capacity:literal) => {
        proptest! {
            #![proptest_config(Config {
                cases: 40,
                rng_seed: RngSeed::Fixed(7),
                failure_persistence: None,
                ..Config::default()
            })]
            #[test]
            fn $name(steps in steps()) {
                #[cached(
                    capacity = $capacity,
                    error_ttl = Duration::ZERO,
                    cache_if = |answer| !matches!(answer, Ok((_, false))),
                    skip(body, now),
                    handle = cache
                )]
                fn call(key: u8, body: Body, now: usize) -> Answer {
                    if let Body::InvalidatesItself = body {
                        cache().invalidate(&key);
                    }
                    answer(body, now)
                }

                let has_room = $capacity >= 120;
                let mut map = HashMap::new();
                cache().clear();
                for (now, step) in steps.into_iter().enumerate() {
                    match step {
                        Step::Call(key, body) => {
                            let before = cache().stats();
                            let got = catch_unwind(|| call(key, body, now)).ok();
                            let hits = cache().stats().hits - before.hits;
                            prop_assert_eq!(hits + cache().stats().misses - before.misses, 1);
                            if hits == 1 {
                                prop_assert_eq!(got, Some(map[&key]));
                            } else {
                                prop_assert!(map.remove(&key).is_none() || !has_room);
                                prop_assert_eq!(got, catch_unwind(|| answer(body, now)).ok());
                                if let Body::Returns = body {
                                    map.insert(key, answer(body, now));
                                    prop_assert_eq!(call(key, Body::Panics, now), map[&key]);
                                }
                            }
                        }
                        Step::Invalidate(key) => {
                            let (found, known) = (cache().invalidate(&key), map.remove(&key));
                            prop_assert!(found == known.is_some() || !(found || has_room));
                        }
                        Step::Clear => {
                            cache().clear();
                            map.clear();
                        }
                    }
                    prop_assert!(cache().len() <= map.len().min($capacity));
                    prop_assert!(cache().len() == map.len() || !has_room);
                }
            }
        }
    };
}

model!(a_cache_with_room_is_a_map, 120);
model!(a_tiny_cache_is_part_of_a_map, 5);
model!(a_full_cache_is_part_of_a_map, 64);
