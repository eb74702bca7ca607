//! Bodies that recover from `Cycle` give the answers of a fresh cache.

use errframe::{Error, Maybe, just};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::cached;
use crate::support::{Count, like_a_job, pool};

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]
    #[test]
    fn no_answer_depends_on_what_was_asked_before(
        graph in prop::collection::vec(prop::collection::vec(0..6_usize, 0..3), 6),
        order in prop::collection::vec(0..6_usize, 8),
    ) {
        /// Spells out the calls beneath it. Which it makes depends on their answers.
        #[cached(skip(graph), handle = cache)]
        fn walk(key: usize, graph: &[Vec<usize>]) -> Maybe<String> {
            let call = |&next: &usize| walk(next, graph).unwrap_or_else(|_| "!".to_owned());
            let mut answers = String::new();
            for next in &graph[key] {
                answers += &call(next);
                if answers.len().is_multiple_of(3) {
                    break;
                }
            }
            Ok(format!("{key}({answers})"))
        }
        let fresh = |key| {
            cache().clear();
            walk(key, &graph).unwrap()
        };
        let expected = Vec::from_iter((0..6).map(fresh));
        cache().clear();
        for key in order {
            prop_assert_eq!(&walk(key, &graph).unwrap(), &expected[key]);
        }
    }
}

#[test]
fn an_error_kept_inside_ok_does_not_grow() {
    #[cached(handle = cache)]
    fn side(left: bool) -> Maybe<Error> {
        let pass = || -> Maybe { just!(Err(side(!left).unwrap_or_else(|error| error))) };
        Ok(pass().unwrap_err())
    }
    for left in (0..100).map(|step| step % 2 == 0) {
        cache().invalidate(&left);
        assert_eq!(side(left).unwrap().frames().len(), 3);
    }
}

#[test]
fn an_error_kept_inside_ok_does_not_grow_when_the_cycle_forms_later() {
    static ROUNDS: Count = Count::new();
    #[cached(handle = kept)]
    fn keeper() -> Maybe<Option<Error>> {
        Ok(thrower().err())
    }
    #[cached(handle = thrown)]
    fn thrower() -> Maybe {
        if ROUNDS.get() > 0 {
            just!(keeper()?.map_or(Ok(()), Err), "again");
        }
        Err(Error::msg("own"))
    }
    assert!(keeper().is_ok());
    let round = |_| {
        ROUNDS.add();
        thrown().clear();
        let frames = thrower().unwrap_err().frames().len();
        kept().clear();
        assert!(keeper().is_ok());
        frames
    };
    let frames: Vec<_> = (0..20).map(round).collect();
    assert_eq!(frames[1], frames[19]);
}

#[test]
fn a_caller_above_a_cycle_is_stored_and_the_cycle_is_not() {
    #[cached(handle = cache)]
    fn node(n: u8) -> Maybe<u8> {
        Ok(node([1, 2, 1][usize::from(n)]).unwrap_or(0) + 1)
    }
    assert_eq!((node(0).unwrap(), cache().len()), (3, 1));
    assert!(cache().invalidate(&0));
}

#[test]
fn a_stored_caller_of_a_small_cycle_is_not_used_inside_a_larger_one_with_its_keys() {
    #[cached(handle = cache)]
    fn walk(key: char) -> Maybe<String> {
        let recover = |next| walk(next).unwrap_or_else(|_| "!".to_owned());
        let inner = match key {
            'a' => recover('b'),
            // This gets as far as `t` only if `a` is not being computed.
            'b' => walk('a').map_or_else(|_| "?".to_owned(), |a| a + &recover('t')),
            'c' => recover('a'),
            _ => recover('b') + &recover('c'),
        };
        Ok(format!("{key}({inner})"))
    }
    let fresh = walk('t').unwrap();
    cache().clear();
    assert!(!fresh.contains(&walk('c').unwrap()));
    assert_eq!(walk('t').unwrap(), fresh);
}

#[test]
fn a_dense_graph_runs_each_key_once_even_with_no_room() {
    static RUNS: Count = Count::new();
    #[cached(capacity = 1)]
    fn node(_: u32) -> Maybe<usize> {
        RUNS.add();
        Ok(like_a_job(|| (0..30).flat_map(node).count()))
    }
    assert_eq!((node(0).unwrap(), RUNS.get()), (29, 30));
    assert_eq!(pool(1).install(|| node(0)).unwrap(), 29);
    assert!(RUNS.get() < 200, "{} runs", RUNS.get());
}

#[test]
fn layers_of_small_cycles_take_no_exponential_time() {
    static RUNS: Count = Count::new();
    #[cached]
    fn node(layer: u32, left: bool) -> Maybe {
        RUNS.add();
        _ = node(layer, !left);
        if layer > 0 {
            _ = [node(layer - 1, true), node(layer - 1, false)];
        }
        Ok(())
    }
    assert!(node(30, true).is_ok() && RUNS.get() <= 4 * 31, "{} runs", RUNS.get());
}
