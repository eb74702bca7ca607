//! How long a failure is served, and what it then shows.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use errframe::{Cache, Error, ErrorKind, Maybe, Traced, bail, shared_cached, thread_local_cached};

use crate::clock::{SECOND, advance, now};
use crate::support::{Count, Task, pause};

#[test]
fn a_shared_failure_is_served_for_five_seconds_and_a_thread_local_one_is_kept() {
    static RUNS: [Count; 4] = [const { Count::new() }; 4];
    fn fail(which: usize) -> Maybe {
        bail!(kind: ErrorKind::TimedOut, "run {}", RUNS[which].add())
    }
    #[shared_cached]
    fn shared() -> Maybe {
        fail(0)
    }
    #[shared_cached]
    fn foreign() -> Result<(), ErrorKind> {
        fail(1).map_err(|error| error.kind())
    }
    #[thread_local_cached]
    fn local() -> Maybe {
        fail(2)
    }
    let cache = Cache::new();
    let runs_after_calls = || {
        _ = (shared(), foreign(), local(), cache.get_or_run(&(), || fail(3)));
        RUNS.each_ref().map(Count::get)
    };
    assert_eq!([runs_after_calls(), runs_after_calls()], [[1; 4]; 2]);
    std::thread::sleep(5 * SECOND);
    assert_eq!(runs_after_calls(), [2, 2, 1, 2]);
}

#[test]
fn ttl_can_shorten_the_five_seconds_and_error_ttl_can_replace_them() {
    let builder = || Cache::<(), ()>::builder().clock(now);
    let builders = [
        builder(),
        builder().ttl(2 * SECOND),
        builder().ttl(9 * SECOND),
        builder().error_ttl(Duration::MAX),
    ];
    let seconds_served = builders.map(|builder| {
        let cache = builder.build();
        assert!(cache.get_or_run(&(), || bail!("down")).is_err());
        (0..20).take_while(|_| cache.get(&()).inspect(|_| advance(SECOND)).is_some()).count()
    });
    assert_eq!(seconds_served, [5, 2, 5, 20]);
}

fn refuse(user: &str) -> Error {
    Error::new(std::fmt::Error).with_field("user", user).with_help("try later")
}

#[track_caller]
fn check_copy(first: &Error, second: &Error) {
    let [first, second] = [first, second].map(|error| format!("{error:?} {}", error.record()));
    assert!(first.contains("lovelace") && !first.contains("cached"), "{first}");
    assert!(!second.contains("lovelace") && second.contains("try later"), "{second}");
    assert!(second.contains("cached"), "{second}");
}

#[test]
fn a_stored_failure_says_so_and_lacks_the_first_callers_fields() {
    #[shared_cached]
    fn shared() -> Maybe {
        Err(refuse("lovelace"))
    }
    #[thread_local_cached]
    fn typed() -> Maybe<(), Traced<std::fmt::Error>> {
        Err(refuse("lovelace").into_traced().unwrap())
    }
    check_copy(&shared().unwrap_err(), &shared().unwrap_err());
    check_copy(&typed().unwrap_err(), &typed().unwrap_err());
}

#[test]
fn a_waiting_call_gets_the_same_copy() {
    let cache = Cache::<(), ()>::new();
    let body = async |user| {
        pause().await;
        Err(refuse(user))
    };
    let calls =
        ["lovelace", "babbage"].map(|user| Task::start(cache.get_or_await(&(), body(user))));
    let [first, second] = calls.map(|call| call.finish().unwrap_err());
    check_copy(&first, &second);
}

#[test]
fn an_error_inside_a_programs_own_error_type_is_copied_too() {
    #[derive(Clone, Debug, thiserror::Error)]
    enum ApiError {
        #[error("refused")]
        Refused(#[from] Error),
    }
    #[shared_cached]
    fn wrapped() -> Result<(), ApiError> {
        Err(refuse("lovelace").into())
    }
    #[thread_local_cached]
    fn several() -> Result<(), Vec<Error>> {
        Err(vec![Error::msg("plain"), refuse("lovelace")])
    }
    let [first, second] = [(); 2].map(|()| Error::new(wrapped().unwrap_err()));
    check_copy(&first, &second);
    let [first, second] = [(); 2].map(|()| several().unwrap_err());
    check_copy(&first[1], &second[1]);
    // The next clone is an ordinary one again.
    check_copy(&first[1].clone(), &second[1]);
}

#[test]
fn an_error_in_an_arc_or_an_rc_is_copied_too() {
    #[shared_cached]
    fn shared() -> Result<u8, Arc<Error>> {
        Err(Arc::new(refuse("lovelace")))
    }
    #[thread_local_cached]
    async fn typed() -> Result<u8, Rc<Traced<std::fmt::Error>>> {
        Err(Rc::new(refuse("lovelace").into_traced().unwrap()))
    }
    check_copy(&shared().unwrap_err(), &shared().unwrap_err());
    let [first, second] = [(); 2].map(|()| futures::executor::block_on(typed()).unwrap_err());
    check_copy(&first, &second);
}

#[test]
fn a_success_is_stored_as_it_is_even_if_it_holds_errors() {
    #[shared_cached]
    fn warnings() -> Maybe<Vec<Error>> {
        Ok(vec![refuse("lovelace")])
    }
    assert_eq!([(); 2].map(|()| warnings().unwrap()[0].fields().count()), [1, 1]);
}

#[test]
fn failures_that_have_expired_do_not_crowd_out_successes() {
    // If the keys fall in one shard, its sweep can lag by several hundred entries.
    let [outer, inner] =
        [(); 2].map(|()| Cache::<u32, ()>::builder().capacity(4000).clock(now).build());
    (0..100).for_each(|key| inner.insert(key, Ok(())));
    for key in 100..20_000 {
        let fail = || inner.get_or_run(&key, || bail!("down"));
        assert!(if key % 2 == 0 { fail() } else { outer.get_or_run(&key, fail) }.is_err());
        advance(SECOND);
    }
    assert!((0..100).all(|key| inner.get(&key).is_some()));
}

#[test]
fn a_slow_recursion_with_a_cycle_is_not_made_exponential_either() {
    static RUNS: Count = Count::new();
    #[shared_cached(clock = now)]
    fn level(n: u32) -> Maybe {
        assert!(RUNS.add() < 1000);
        _ = if n < 2 { level(25) } else { level(n - 1).or_else(|_| level(n - 2)) };
        advance(6 * SECOND);
        bail!("down")
    }
    assert!(level(25).is_err());
}

#[test]
fn a_slow_recursion_is_not_made_exponential_by_failures_that_expire() {
    static RUNS: Count = Count::new();
    #[shared_cached(clock = now)]
    fn level(n: u32, is_dense: bool) -> Result<(), String> {
        assert!(RUNS.add() < 1000);
        for lower in if is_dense { Vec::from_iter(0..n) } else { (0..n).rev().take(2).collect() } {
            _ = level(lower, is_dense);
        }
        advance(6 * SECOND);
        Err("down".into())
    }
    assert!(level(40, false).is_err() && level(40, true).is_err());
}

#[test]
fn a_failure_that_recurs_is_served_longer_only_in_its_own_outermost_run() {
    let [outer, inner] = [(); 2].map(|()| Cache::<u8, Vec<usize>>::builder().clock(now).build());
    let seconds_served = |_| {
        assert!(inner.get_or_run(&0, || bail!("down")).is_err());
        (0..60).take_while(|_| inner.get(&0).inspect(|_| advance(SECOND)).is_some()).count()
    };
    let nested = |key| outer.get_or_run(&key, || Ok((0..4).map(seconds_served).collect())).unwrap();
    assert_eq!([nested(0), nested(1)], [[5, 5, 10, 20]; 2]);
    assert!((0..3).map(seconds_served).eq([5; 3]));

    let fails_twice = || {
        (0..3).for_each(|round| _ = seconds_served(round));
        inner.get_or_run(&0, || bail!("down"))
    };
    assert!(outer.get_or_run(&2, fails_twice).is_err());
    assert_eq!(nested(3)[0], 5);
}
