//! `Cache` and its builder.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Barrier};
use std::thread;
use std::time::Duration;

use errframe::{Cache, ErrorKind, Maybe, bail, just, shared_cached};
use futures::executor::block_on;

use crate::clock::{SECOND, advance, now};
use crate::heap::Account;
use crate::support::{Count, Task, pause, pool};

async fn paused<T>(result: Maybe<T>) -> Maybe<T> {
    pause().await;
    result
}

#[test]
fn each_cache_has_its_own_results_and_counts() {
    let [one, other]: [Cache<String, u8>; 2] = Default::default();
    assert_eq!([1, 2].map(|n| one.get_or_run("a", || Ok(n)).unwrap()), [1, 1]);
    assert_eq!([3, 4].map(|n| block_on(other.get_or_await("a", paused(Ok(n)))).unwrap()), [3, 3]);
    assert_eq!((one.get("a").unwrap().unwrap(), one.get("b").is_none()), (1, true));
    assert_eq!((one.stats().hits, one.stats().misses, one.len()), (2, 2, 1));

    assert!(one.invalidate("a") && !one.invalidate("a") && one.is_empty() && !other.is_empty());
    other.clear();
    assert_eq!((other.len(), other.stats().hits), (0, 1));
}

#[test]
fn a_failure_is_stored_and_gains_no_frame() {
    let cache = Cache::<u8, ()>::new();
    let [first, second] = [(); 2].map(|()| cache.get_or_run(&1, || bail!("down")).unwrap_err());
    assert!(second.same_origin(&first) && second.frames().len() == 1);
}

#[test]
fn it_is_send_sync_and_debug_without_showing_its_contents() {
    fn check<T: Send + Sync + std::panic::RefUnwindSafe>(_: &T) {}
    #[derive(Clone, Hash, PartialEq, Eq)]
    struct Secret;
    let builder = Cache::builder().capacity(3);
    assert!(format!("{builder:?}").starts_with("CacheBuilder { capacity: 3,"));
    let cache = builder.build();
    cache.insert(Secret, Ok(Secret));
    check(&cache);
    assert!(format!("{cache:?}").starts_with("Cache { len: 1,"));
}

#[test]
fn keys_and_results_may_borrow() {
    let text = String::from("a b");
    let cache = Cache::new();
    assert_eq!(cache.get_or_run(&&text[..1], || Ok(&text[2..])).unwrap(), "b");
}

#[test]
fn the_builder_has_each_option() {
    let small = Cache::builder().capacity(70).build();
    let large = Cache::builder().capacity(70).unbounded().build();
    for key in 0..1000 {
        small.insert(key, Ok(()));
        large.insert(key, Ok(()));
        assert!(small.get(&key).is_some());
    }
    assert_eq!([small.len(), large.len()], [70, 1000]);

    let timed = Cache::builder()
        .clock(now)
        .error_ttl(SECOND)
        .ttl(2 * SECOND)
        .ttl_from(|result| matches!(result, Ok(3)).then_some(3 * SECOND))
        .cache_if(|result| !matches!(result, Ok(0)))
        .build();
    assert!(timed.get_or_run(&1, || bail!("down")).is_err());
    assert_eq!([0, 2, 3].map(|n| timed.get_or_run(&n, || Ok(n)).unwrap()), [0, 2, 3]);
    for expired in 0..=3 {
        assert!((0..=3).all(|n| timed.get(&n).is_some() == (n > expired)));
        advance(SECOND);
    }

    let unshared = Cache::builder().single_flight(false).build();
    assert_eq!(unshared.get_or_run(&(), || unshared.get_or_run(&(), || Ok(1))).unwrap(), 1);
}

#[test]
#[should_panic = "`stale_if_error` needs `ttl` or `ttl_from`"]
fn stale_if_error_is_refused_if_no_success_expires() {
    _ = Cache::<u8, u8>::builder().error_ttl(SECOND).stale_if_error(SECOND).build();
}

#[test]
fn no_clock_is_read_for_a_success_without_a_time_limit() {
    let cache = Cache::builder().capacity(1).clock(|| panic!("the clock was read")).build();
    assert!(cache.get_or_run(&1, || Ok(())).is_ok() && cache.get(&1).is_some());
    cache.insert(2, Ok(()));
    assert!(cache.len() == 1 && cache.invalidate(&2));
}

#[test]
fn an_insert_wins_over_a_run_in_flight() {
    let cache = Cache::new();
    let [runner, waiter] = [1, 2].map(|n| Task::start(cache.get_or_await("a", paused(Ok(n)))));
    assert!(cache.get("a").is_none());
    cache.insert("a".to_owned(), Ok(3));
    assert_eq!([runner.finish().unwrap(), waiter.finish().unwrap()], [1, 1]);
    assert_eq!((cache.get("a").unwrap().unwrap(), cache.len()), (3, 1));
}

#[test]
fn an_insert_replaces_the_result_even_if_it_is_not_stored() {
    let cache = Cache::builder().capacity(2).cache_if(Result::is_ok).build();
    [(1, 1), (2, 2), (2, 3)].into_iter().for_each(|(key, value)| cache.insert(key, Ok(value)));
    assert_eq!([1, 2].map(|key| cache.get(&key).unwrap().unwrap()), [1, 3]);
    cache.insert(2, Err(errframe::Error::msg("gone")));
    assert!(cache.get(&2).is_none());
}

#[test]
fn an_inserted_success_serves_as_a_stale_one() {
    let cache = Cache::builder().ttl(SECOND).stale_if_error(SECOND).clock(now).build();
    cache.insert(1, Ok("old"));
    advance(SECOND);
    assert!(cache.get(&1).is_none());
    assert_eq!(cache.get_or_run(&1, || bail!("down")).unwrap(), "old");
}

#[test]
fn a_cycle_error_is_at_the_call_that_closed_the_cycle() {
    let cache = Cache::<u8, ()>::new();
    let line = line!();
    let blocking = cache.get_or_run(&1, || cache.get_or_run(&1, || Ok(())));
    let awaiting = block_on(cache.get_or_await(&2, cache.get_or_await(&2, async { Ok(()) })));
    for (result, line) in [(blocking, line + 1), (awaiting, line + 2)] {
        let error = result.unwrap_err();
        let places = Vec::from_iter(error.frames().map(|frame| (frame.file(), frame.line())));
        assert_eq!((error.kind(), places), (ErrorKind::Cycle, vec![(file!(), line)]));
    }
}

#[test]
fn one_key_in_two_caches_is_no_cycle() {
    let [outer, inner] = [Cache::new(), Cache::new()];
    assert!(inner.get_or_run(&1, || bail!("down")).is_err());
    let result: Maybe = outer.get_or_run(&1, || inner.get_or_run(&1, || unreachable!()));
    assert_eq!(result.unwrap_err().to_string(), "down");
}

#[test]
fn threads_on_a_cycle_through_a_cache_and_a_function_get_an_error() {
    static BOTH_INSIDE: Barrier = Barrier::new(2);
    #[shared_cached(skip(cache))]
    fn function(cache: &Cache<(), ()>) -> Maybe {
        BOTH_INSIDE.wait();
        just!(value(cache));
        Ok(())
    }
    fn value(cache: &Cache<(), ()>) -> Maybe {
        cache.get_or_run(&(), || {
            BOTH_INSIDE.wait();
            function(cache)
        })
    }
    let cache = Cache::new();
    thread::scope(|scope| {
        for thread in [scope.spawn(|| function(&cache)), scope.spawn(|| value(&cache))] {
            assert_eq!(thread.join().unwrap().unwrap_err().kind(), ErrorKind::Cycle);
        }
    });
}

#[test]
fn a_waiting_run_is_not_given_a_failure_that_came_through_its_own_key() {
    async fn side(cache: &Cache<bool, ()>, left: bool) -> Maybe {
        let body = async {
            let other = Box::pin(side(cache, !left)).await;
            pause().await;
            just!(other);
            Ok(())
        };
        cache.get_or_await(&left, body).await
    }
    let cache = Cache::new();
    cache.insert(true, Err(errframe::Error::msg("old")));
    let mut right = Box::pin(side(&cache, false));
    assert!(futures::FutureExt::now_or_never(right.as_mut()).is_none());
    cache.invalidate(&true);
    let (left, right) = block_on(futures::future::join(side(&cache, true), right));
    assert_eq!(right.unwrap_err().to_string(), "old");
    assert_eq!(left.unwrap_err().kind(), ErrorKind::Cycle);
}

#[test]
fn dropping_it_frees_everything() {
    let account = Account::open();
    account.on_threads(1, || {
        let time = Arc::new(AtomicU64::new(0));
        let clock = move || Duration::from_secs(time.fetch_add(1, SeqCst));
        let cache = Cache::builder().ttl(100 * SECOND).clock(clock).build();
        for key in (0..1000).map(|n| n.to_string()) {
            let calls = [(); 2].map(|()| Task::start(cache.get_or_await(&key, paused(Ok(1)))));
            assert_eq!(calls.map(|call| call.finish().unwrap()), [1, 1]);
            assert!(cache.get_or_run(&format!("no {key}"), || bail!("down")).is_err());
        }
    });
    // The thread that watches waits may be in use for another test.
    assert!(account.live_bytes() < 3000, "{} bytes left", account.live_bytes());
}

#[test]
fn the_body_is_in_the_future_once() {
    let cache = Cache::new();
    let body = async {
        let buffer = [1_u8; 4096];
        pause().await;
        Ok(std::hint::black_box(&buffer)[0])
    };
    assert!(size_of_val(&cache.get_or_await(&1, body)) < 4096 + 256);
}

#[test]
fn every_hit_is_counted_while_threads_read_one_key() {
    static RUNS: Count = Count::new();
    #[derive(Debug)]
    struct Slow;
    impl Clone for Slow {
        // Makes readers overlap under the lock.
        fn clone(&self) -> Self {
            thread::yield_now();
            Slow
        }
    }
    let cache = Cache::new();
    let call = |_| _ = cache.get_or_run(&1, || Ok((RUNS.add(), Slow))).unwrap();
    thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(|| (0..500).for_each(call))));
    assert_eq!((cache.stats().hits, cache.stats().misses, RUNS.get()), (1999, 1, 1));
}

#[test]
fn inserting_a_result_that_has_expired_removes_only_that_of_its_key() {
    let cache = Cache::builder().capacity(1).error_ttl(Duration::ZERO).clock(now).build();
    cache.insert(1, Ok(1));
    cache.insert(2, Err(errframe::format_err!("down")));
    assert!(cache.get(&1).is_some());
    cache.insert(1, Err(errframe::format_err!("down")));
    assert!(cache.is_empty());
}

#[test]
fn a_success_that_is_inserted_during_a_failing_run_is_not_stale() {
    let cache = Cache::builder().ttl(SECOND).stale_if_error(SECOND).clock(now).build();
    let fallback = cache.get_or_run(&1, || {
        cache.insert(1, Ok("inserted"));
        bail!("down")
    });
    assert_eq!((fallback.unwrap(), cache.get(&1).unwrap().unwrap()), ("inserted", "inserted"));
    assert_eq!(cache.stats().stale, 0);
}

#[test]
fn a_full_cache_holds_exactly_as_many_results_as_its_capacity() {
    let (cache, result) = (Cache::builder().capacity(1_000).build(), Arc::new(()));
    for key in 1..=5_000 {
        cache.insert(key, Ok(Arc::clone(&result)));
        assert_eq!(Arc::strong_count(&result) - 1, key.min(1_000));
    }
}

#[test]
fn calls_that_are_far_apart_among_the_jobs_of_a_pool_are_no_cycle() {
    let cache = Cache::new();
    let ask = || cache.get_or_run(&0, || Ok(rayon::broadcast(|_| ()))).unwrap();
    // The newest job runs first, so each gap is wider than the pile is high.
    pool(1).scope(|scope| {
        for gap in (10..1100).rev() {
            (0..gap).for_each(|_| scope.spawn(|_| ()));
            scope.spawn(|_| drop(ask()));
        }
    });
}
