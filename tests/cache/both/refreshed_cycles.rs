//! However the keys on a cycle are refreshed, their stored failures do not grow.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use errframe::{Cache, Error, ErrorKind, Maybe, bail, collect_all, just};
use futures::executor::block_on;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::cached;
use crate::clock::{SECOND, advance, now};
use crate::support::{Count, pause};

fn frames(result: Maybe) -> usize {
    result.unwrap_err().frames().len()
}

#[test]
fn invalidating_a_ring_in_any_order_leaves_at_most_one_lap() {
    #[cached(handle = cache)]
    fn node(n: usize, ring: usize) -> Maybe {
        just!(node((n + 1) % ring, ring));
        Ok(())
    }
    for (ring, stride) in [(1, 1), (2, 1), (3, 1), (3, 2), (50, 1), (50, 49), (50, 7)] {
        for n in (0..110).map(|step| step * stride % ring) {
            cache().invalidate(&(n, ring));
            assert!((2..=ring + 1).contains(&frames(node(n, ring))));
        }
    }
}

#[test]
fn async_keys_that_expire_in_turn_leave_at_most_one_lap() {
    #[cached(ttl_from = |_| Some(3 * SECOND), clock = now)]
    async fn side(left: bool) -> Maybe {
        // The two are stored at different times, so they expire at different times.
        pause().await;
        let other = Box::pin(side(!left)).await;
        advance(SECOND);
        just!(other);
        Ok(())
    }
    for step in 0..500 {
        advance(SECOND);
        assert!((2..=3).contains(&frames(block_on(side(step % 3 == 0)))));
    }
}

#[test]
fn a_cycle_that_appears_between_stored_failures_is_found() {
    #[cached(skip(needs_other), handle = cache)]
    fn side(left: bool, needs_other: bool) -> Maybe {
        if !needs_other {
            bail!("unreadable");
        }
        just!(side(!left, true));
        Ok(())
    }
    // No call has met a cycle when these two are stored.
    assert_eq!([frames(side(true, false)), frames(side(false, true))], [1, 2]);
    cache().invalidate(&true);
    assert_eq!(side(true, true).unwrap_err().kind(), ErrorKind::Cycle);
}

#[test]
fn a_ring_through_every_kind_of_cache_and_result_stays_one_lap() {
    #[cached(handle = first)]
    fn maybe(values: &'static Values) -> Maybe {
        just!(wrapped(values).map_err(|[error]| error));
        Ok(())
    }
    #[cached(handle = second)]
    fn wrapped(values: &'static Values) -> Result<(), [Error; 1]> {
        unstored(values).map_err(|error| [error.context("wrapped")])
    }
    #[cached(cache_if = Result::is_ok)]
    fn unstored(values: &'static Values) -> Maybe {
        VALUES.with(|cache| cache.get_or_run(&(), || errframe::try_!(maybe(values))))
    }
    #[derive(Hash, PartialEq, Eq)]
    struct Values;
    thread_local!(static VALUES: Cache<(), ()> = Cache::new());

    for _ in 0..100 {
        first().invalidate(&&Values);
        assert!(frames(maybe(&Values)) <= 5);
        second().invalidate(&&Values);
        assert!(wrapped(&Values).unwrap_err()[0].frames().len() <= 5);
        VALUES.with(Cache::clear);
        assert!(frames(unstored(&Values)) <= 5);
    }
}

#[test]
fn a_failure_off_a_cycle_outlasts_what_it_was_built_on() {
    static RUNS: Count = Count::new();
    #[cached(handle = cache)]
    fn level(n: u8) -> Maybe {
        RUNS.add();
        if n == 0 {
            bail!("down");
        }
        just!(level(n - 1));
        Ok(())
    }
    assert_eq!(frames(level(2)), 3);
    assert!(cache().invalidate(&0));
    assert_eq!((frames(level(3)), RUNS.get()), (4, 4));
}

#[test]
fn a_refresh_in_a_dense_graph_runs_each_key_at_most_once() {
    const KEYS: usize = 40;
    static RUNS: Count = Count::new();
    #[cached(handle = cache)]
    fn node(n: usize) -> Maybe {
        RUNS.add();
        let results = Vec::from_iter((0..KEYS).filter(|&other| other != n).map(node));
        just!(results.into_iter().collect::<Maybe>());
        Ok(())
    }
    for n in (0..20).map(|step| step * 7 % KEYS) {
        let before = RUNS.get();
        cache().invalidate(&n);
        assert!(frames(node(n)) <= KEYS + 1);
        assert!(RUNS.get() - before <= KEYS, "{} runs", RUNS.get() - before);
    }
}

const KEYS: usize = 8;

/// What one key needs, and how it passes their failures on.
#[derive(Clone, Debug, Default)]
struct Rule {
    needs: Vec<usize>,
    joins: bool,
    fails: bool,
}

#[derive(Clone, Debug)]
enum Step {
    Call(usize),
    Refresh(usize),
    Wait,
    Rewrite(usize, Rule),
}

thread_local! {
    static GRAPH: RefCell<Vec<Rule>> = const { RefCell::new(Vec::new()) };
    static RUNS: Cell<usize> = const { Cell::new(0) };
}

fn graph_and_steps() -> impl Strategy<Value = (Vec<Rule>, Vec<Step>)> {
    let rule = || {
        (prop::collection::vec(0..KEYS, 0..4), any::<bool>(), any::<bool>())
            .prop_map(|(needs, joins, fails)| Rule { needs, joins, fails })
    };
    let step = prop_oneof![
        10 => (0..KEYS).prop_map(Step::Call),
        20 => (0..KEYS).prop_map(Step::Refresh),
        4 => Just(Step::Wait),
        1 => (0..KEYS, rule()).prop_map(|(key, rule)| Step::Rewrite(key, rule)),
    ];
    (prop::collection::vec(rule(), KEYS), prop::collection::vec(step, 0..400))
}

/// How many runs a failure has passed, on its longest path.
#[derive(Debug)]
struct Height(usize);

impl std::fmt::Display for Height {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

fn height(result: &Maybe) -> usize {
    let height = result.as_ref().err().and_then(|error| error.downcast_ref());
    height.map_or(0, |Height(height)| *height)
}

fn follow_rule(key: usize, node: fn(usize) -> Maybe) -> Maybe {
    RUNS.set(RUNS.get() + 1);
    let rule = GRAPH.with_borrow(|graph| graph[key].clone());
    let failures = rule.needs.into_iter().map(node).filter(Result::is_err);
    let failures = Vec::from_iter(failures.take(if rule.joins { usize::MAX } else { 1 }));
    let tallest = failures.iter().map(height).max().unwrap_or(0);
    let result: Maybe<Vec<()>> = collect_all(failures);
    let own = rule.fails.then(|| Error::msg("broken"));
    result.err().or(own).map_or(Ok(()), |error| Err(error.context(Height(tallest + 1))))
}

macro_rules! model {
    ($name:ident, $capacity:literal) => {
        proptest! {
            #![proptest_config(Config {
                cases: 60,
                rng_seed: RngSeed::Fixed(11),
                failure_persistence: None,
                ..Config::default()
            })]
            #[test]
            fn $name((graph, steps) in graph_and_steps()) {
                #[cached(
                    capacity = $capacity,
                    error_ttl = Duration::from_secs(5),
                    clock = now,
                    handle = cache
                )]
                fn node(key: usize) -> Maybe {
                    follow_rule(key, node)
                }

                GRAPH.set(graph);
                cache().clear();
                for step in steps {
                    RUNS.set(0);
                    match step {
                        Step::Call(key) => prop_assert!(height(&node(key)) <= KEYS),
                        Step::Refresh(key) => {
                            cache().invalidate(&key);
                            prop_assert!(height(&node(key)) <= KEYS);
                        }
                        Step::Wait => advance(SECOND),
                        Step::Rewrite(key, rule) => GRAPH.with_borrow_mut(|graph| graph[key] = rule),
                    }
                    prop_assert!(RUNS.get() <= 2 * KEYS || $capacity < KEYS);
                }
            }
        }
    };
}

model!(no_refresh_or_expiry_takes_a_failure_through_a_key_twice, 8);
model!(no_eviction_takes_a_failure_through_a_key_twice, 5);

#[test]
fn a_deep_recursion_that_fails_runs_each_key_once_and_again_when_refreshed() {
    static RUNS: Count = Count::new();
    #[cached(handle = cache, error_ttl = Duration::MAX)]
    fn level(n: usize) -> Maybe {
        RUNS.add();
        if n < 2 {
            bail!("down");
        }
        level(n - 1).or_else(|_| level(n - 2))
    }
    let work = || {
        assert!(level(2000).is_err() && RUNS.get() == 2001);
        (1000..2000).for_each(|n| _ = cache().invalidate(&n));
        assert!(level(1999).is_err() && RUNS.get() == 3001);
    };
    std::thread::Builder::new().stack_size(64 << 20).spawn(work).unwrap().join().unwrap();
}
