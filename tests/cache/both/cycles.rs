//! Recursion, and calls that need their own result.

use errframe::{ErrorKind, Maybe, Traced, bail, just};
use futures::executor::block_on;

use super::cached;
use crate::support::{Count, functions, pause};

#[test]
fn recursion_runs_each_key_once() {
    static RUNS: Count = Count::new();
    #[cached]
    fn fib(n: u64) -> u64 {
        RUNS.add();
        if n < 2 { n } else { fib(n - 1) + fib(n - 2) }
    }
    assert_eq!((fib(90), RUNS.get()), (2_880_067_194_370_816_120, 91));
}

#[test]
fn a_long_chain_of_keys_is_no_cycle() {
    #[cached(capacity = 10)]
    fn depth(n: u32) -> Maybe<u32> {
        Ok(if n == 0 { 0 } else { just!(depth(n - 1)) + 1 })
    }
    assert_eq!(depth(1000).unwrap(), 1000);
}

#[test]
fn a_cycle_fails_with_the_way_round() {
    type Renamed = std::result::Result<u8, errframe::Error>;
    #[cached(handle = cache)]
    fn a() -> Renamed {
        Ok(just!(b()))
    }
    #[cached]
    fn b() -> Maybe<u8> {
        Ok(just!(a()))
    }
    let error = a().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Cycle);
    assert_eq!(error.to_string(), "`a` needs its own result");
    assert_eq!(functions(&error), ["a", "b", "a"]);
    assert!(error.frames().all(|frame| frame.file() == file!()));
    assert_eq!((cache().stats().hits, cache().stats().misses, cache().len()), (0, 2, 0));
    assert_eq!(functions(&b().unwrap_err()), ["b", "a", "b"]);
}

#[test]
fn a_caller_can_recover_from_a_cycle() {
    #[cached]
    fn setting() -> Maybe<u8> {
        Ok(setting().unwrap_or(7) + 1)
    }
    assert_eq!([setting().unwrap(), setting().unwrap()], [8, 8]);
}

#[test]
fn a_function_that_is_no_maybe_runs_again() {
    static RUNS: Count = Count::new();
    type Maybe<T> = Result<T, String>;
    #[cached]
    fn retry() -> Maybe<usize> {
        if RUNS.add() < 3 { Ok(retry()? + 10) } else { Ok(0) }
    }
    assert_eq!([retry(), retry()], [Ok(20), Ok(20)]);
    assert_eq!(RUNS.get(), 3);
}

#[test]
fn clearing_the_cache_does_not_hide_a_cycle() {
    #[cached(handle = cache)]
    fn restless() -> Maybe {
        cache().clear();
        restless()
    }
    assert_eq!(restless().unwrap_err().kind(), ErrorKind::Cycle);
}

#[test]
fn a_cycle_is_seen_across_awaits() {
    #[cached]
    async fn step(n: u8) -> Maybe {
        pause().await;
        just!(Box::pin(step((n + 1) % 3)).await);
        Ok(())
    }
    let error = block_on(step(0)).unwrap_err();
    assert_eq!((error.kind(), error.frames().len()), (ErrorKind::Cycle, 4));
}

#[test]
fn two_calls_with_one_key_inside_a_run_are_no_cycle() {
    #[cached]
    async fn leaf() -> Maybe<u8> {
        pause().await;
        Ok(1)
    }
    #[cached]
    async fn diamond() -> Maybe<u8> {
        let (left, right) = futures::future::join(leaf(), leaf()).await;
        Ok(left? + right?)
    }
    assert_eq!(block_on(diamond()).unwrap(), 2);
}

#[test]
fn a_cycle_is_seen_in_a_generic_method_with_an_opaque_value() {
    #[derive(Clone, Hash, PartialEq, Eq)]
    struct Ring(u8);
    impl Ring {
        #[cached]
        fn walk<T: Clone + Send + Sync + 'static>(&self) -> Maybe<T> {
            Ring((self.0 + 1) % 3).walk()
        }
        #[cached]
        fn describe(&self) -> Maybe<impl Clone + Send + Sync + use<>> {
            self.describe().map(|_| 1)
        }
    }
    assert_eq!(Ring(0).walk::<String>().unwrap_err().kind(), ErrorKind::Cycle);
    assert_eq!(Ring(0).describe().err().unwrap().kind(), ErrorKind::Cycle);
}

#[test]
fn interleaved_calls_that_start_at_either_end_both_get_a_cycle() {
    #[cached]
    async fn side(left: bool) -> Maybe {
        pause().await;
        just!(Box::pin(side(!left)).await);
        Ok(())
    }
    let (left, right) = block_on(futures::future::join(side(true), side(false)));
    assert_eq!([left, right].map(|end| end.unwrap_err().kind()), [ErrorKind::Cycle; 2]);
}

#[test]
fn cache_if_can_call_the_function() {
    #[cached(cache_if = |_| number().is_err_and(|error| error.kind() == ErrorKind::Cycle))]
    fn number() -> Maybe<usize> {
        static RUNS: Count = Count::new();
        Ok(RUNS.add())
    }
    assert_eq!([number().unwrap(), number().unwrap()], [1, 1]);
}

#[derive(Debug, thiserror::Error)]
enum BuildError {
    #[error("unreadable")]
    Unreadable,
    #[error("cannot build")]
    Other(#[from] errframe::Error),
}

#[test]
fn a_traced_that_can_hold_a_cycle_gets_one_and_stays_flat() {
    #[cached(skip(needs_other), handle = cache)]
    fn side(left: bool, needs_other: bool) -> Maybe<(), Traced<BuildError>> {
        if !needs_other {
            bail!(BuildError::Unreadable);
        }
        just!(side(!left, true));
        Ok(())
    }
    assert!(side(true, false).is_err() && side(false, true).is_err());
    for left in (0..100).map(|step| step % 2 == 0) {
        cache().invalidate(&left);
        let error = side(left, true).unwrap_err();
        assert_eq!((error.kind(), error.frames().len()), (ErrorKind::Cycle, 3));
        assert!(matches!(error.get(), BuildError::Other(_)));
    }
}

#[test]
#[should_panic = "a cycle of cached calls: `circle` needs its own result"]
fn a_traced_that_cannot_hold_a_cycle_panics() {
    #[cached]
    fn circle(n: u8) -> Maybe<(), Traced<std::fmt::Error>> {
        circle((n + 1) % 2)
    }
    _ = circle(0);
}

#[test]
fn keys_that_hash_alike_each_run_once_when_all_fail() {
    static RUNS: Count = Count::new();
    #[derive(Clone, PartialEq, Eq)]
    struct Key(u32);
    impl std::hash::Hash for Key {
        fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
    }
    #[cached(handle = cache)]
    fn level(key: Key) -> Maybe {
        RUNS.add();
        if key.0 < 2 {
            bail!("down");
        }
        level(Key(key.0 - 1)).or_else(|_| level(Key(key.0 - 2)))
    }
    assert!(level(Key(25)).is_err() && RUNS.get() == 26);
    cache().invalidate(&Key(25));
    assert!(level(Key(26)).is_err() && RUNS.get() == 28);
}
