//! `clock`, `ttl_from` and `stale_if_error`, and the freeing of what has expired.

use std::time::Duration;

use errframe::{Maybe, bail};
use futures::executor::block_on;

use super::cached;
use crate::clock::{SECOND, advance, now};
use crate::heap::Account;
use crate::support::{Count, Task, pause};

#[test]
fn a_result_expires_at_the_very_time_that_the_clock_says() {
    static RUNS: Count = Count::new();
    #[cached(ttl = SECOND, clock = now, handle = cache)]
    fn next() -> usize {
        RUNS.add()
    }
    assert_eq!(next(), 1);
    advance(SECOND - Duration::from_nanos(1));
    assert_eq!((next(), cache().len()), (1, 1));
    advance(Duration::from_nanos(1));
    assert_eq!((cache().len(), next()), (0, 2));
}

#[test]
fn ttl_from_comes_before_both_other_limits() {
    type Answer = Result<Option<u32>, Option<u32>>;
    fn own_limit(answer: &Answer) -> Option<Duration> {
        answer.unwrap_or_else(|seconds| seconds).map(|seconds| seconds * SECOND)
    }
    #[cached(ttl = 2 * SECOND, error_ttl = 3 * SECOND, ttl_from = own_limit, clock = now, handle = cache)]
    fn echo(answer: Answer) -> Answer {
        answer
    }
    let by_lifetime = [Err(Some(1)), Ok(None), Err(None), Ok(Some(4))];
    assert_eq!(by_lifetime.map(echo), by_lifetime);
    for (expired, answer) in by_lifetime.iter().enumerate() {
        assert_eq!(cache().len(), 4 - expired);
        advance(SECOND);
        assert!(!cache().invalidate(answer));
    }
}

#[test]
fn a_failed_run_gives_the_last_success_until_the_window_ends() {
    #[cached(ttl = SECOND, stale_if_error = 5 * SECOND, clock = now, skip(source), handle = cache)]
    fn read(source: Result<u8, u8>) -> Result<u8, u8> {
        source
    }
    assert_eq!(read(Ok(1)), Ok(1));
    advance(SECOND);
    assert_eq!([read(Err(1)), read(Err(2))], [Ok(1), Ok(1)]);
    let stats = cache().stats();
    assert_eq!((stats.hits, stats.misses, stats.stale, cache().len()), (0, 3, 2, 0));

    assert_eq!([read(Ok(2)), read(Err(3))], [Ok(2), Ok(2)]);
    advance(5 * SECOND);
    assert_eq!(read(Err(4)), Ok(2));
    advance(SECOND);
    assert_eq!([read(Err(5)), read(Ok(3))], [Err(5), Err(5)]);
    advance(SECOND);
    assert_eq!(read(Err(6)), Err(6), "an expired failure is no fallback");
    assert_eq!(cache().stats().stale, 3);
}

#[test]
fn error_ttl_spaces_the_attempts_but_does_not_extend_the_window() {
    static RUNS: Count = Count::new();
    #[cached(
        ttl = SECOND,
        error_ttl = 2 * SECOND,
        stale_if_error = 5 * SECOND,
        clock = now,
        handle = cache
    )]
    async fn read() -> Result<usize, usize> {
        pause().await;
        Some(RUNS.add()).filter(|&run| run == 1).ok_or(RUNS.get())
    }
    let each_second = [(); 8].map(|()| {
        let seen = (block_on(read()), RUNS.get());
        advance(SECOND);
        seen
    });
    let stale = |runs| (Ok(1), runs);
    let failed = (Err(5), 5);
    assert_eq!(
        each_second,
        [(Ok(1), 1), stale(2), stale(2), stale(3), stale(3), stale(4), failed, failed]
    );
    assert_eq!(cache().stats().stale, 5);
}

#[test]
fn invalidating_drops_the_stale_success_even_from_the_body() {
    #[cached(ttl = Duration::ZERO, stale_if_error = Duration::MAX, skip(body), handle = cache)]
    fn read(body: fn() -> Maybe<u8>) -> Maybe<u8> {
        body()
    }
    let revoked = || {
        cache().invalidate(&());
        bail!("revoked")
    };
    assert_eq!([read(|| Ok(1)).ok(), read(|| bail!("down")).ok()], [Some(1); 2]);
    assert_eq!(read(revoked).unwrap_err().to_string(), "revoked");

    assert!(read(|| Ok(2)).is_ok() && !cache().invalidate(&()));
    assert!(read(|| bail!("down")).is_err());
}

#[test]
fn every_concurrent_call_gets_the_stale_success() {
    static RUNS: Count = Count::new();
    #[cached(ttl = Duration::ZERO, stale_if_error = Duration::MAX, handle = cache)]
    async fn read() -> Maybe<u8> {
        pause().await;
        if RUNS.add() > 1 {
            bail!("down");
        }
        Ok(7)
    }
    assert_eq!(block_on(read()).unwrap(), 7);
    let calls = [(); 3].map(|()| Task::start(read()));
    assert_eq!(calls.map(|call| call.finish().unwrap()), [7; 3]);
    assert_eq!(cache().stats().stale, 3);
}

#[test]
fn misses_of_other_keys_leave_a_stale_success_until_its_window_ends() {
    #[cached(ttl = SECOND, stale_if_error = SECOND, clock = now, skip(source))]
    fn read(_: u32, source: Result<u8, u8>) -> Result<u8, u8> {
        source
    }
    assert!(read(0, Ok(1)).is_ok());
    advance(SECOND);
    assert!((1..200).all(|key| read(key, Err(0)).is_err()));
    assert_eq!(read(0, Err(0)), Ok(1));
}

#[test]
fn misses_that_store_nothing_free_what_has_expired() {
    #[cached(ttl = SECOND, cache_if = Result::is_ok, clock = now)]
    fn read(key: u32) -> Result<Vec<u8>, ()> {
        if key == 0 { Err(()) } else { Ok(vec![0; 100]) }
    }
    let account = Account::open();
    account.on_threads(1, || {
        assert!((1..20_000).all(|key| read(key).is_ok()));
        assert!(account.live_bytes() > 2_000_000);
        advance(SECOND);
        assert!((0..2000).all(|_| read(0).is_err()));
        assert!(account.live_bytes() < 128 * 1024, "{} bytes stay", account.live_bytes());
    });
}

#[test]
fn cancelled_runs_leave_nothing_after_a_clear() {
    #[cached(handle = cache)]
    async fn read(_: u32) {
        pause().await;
    }
    let account = Account::open();
    account.on_threads(1, || {
        let start = || Vec::from_iter((0..20_000).map(|key| Task::start(read(key))));
        drop(start());
        let elsewhere = start();
        std::thread::scope(|scope| _ = scope.spawn(|| drop(elsewhere)).join());
        cache().clear();
        assert!(account.live_bytes() < 8192, "{} bytes stay", account.live_bytes());
    });
}

#[test]
fn under_stale_if_error_a_failure_with_no_limit_is_tried_again() {
    #[cached(
        ttl_from = |lease| Some(lease.ok()? * SECOND),
        stale_if_error = SECOND,
        clock = now,
        skip(source)
    )]
    fn lease(source: Result<u32, ()>) -> Result<u32, ()> {
        source
    }
    assert_eq!([Err(()), Ok(1), Ok(2)].map(lease), [Err(()), Ok(1), Ok(1)]);
    advance(2 * SECOND);
    assert_eq!([Err(()), Ok(3)].map(lease), [Err(()), Ok(3)]);
}

#[test]
fn a_success_that_is_not_stored_still_ends_the_stale_one() {
    #[cached(
        ttl = SECOND,
        stale_if_error = 9 * SECOND,
        cache_if = |user| matches!(user, Ok(Some(_))),
        clock = now,
        skip(source)
    )]
    fn user(source: Result<Option<u8>, ()>) -> Result<Option<u8>, ()> {
        source
    }
    assert_eq!(user(Ok(Some(1))), Ok(Some(1)));
    advance(SECOND);
    assert_eq!([Err(()), Ok(None), Err(())].map(user), [Ok(Some(1)), Ok(None), Err(())]);
}

#[test]
fn a_result_that_has_expired_on_arrival_evicts_nothing() {
    #[cached(capacity = 1, error_ttl = Duration::ZERO, clock = now, skip(source))]
    fn read(key: u8, source: Result<u8, u8>) -> Result<u8, u8> {
        source.map(|value| value + key)
    }
    assert_eq!([read(0, Ok(1)), read(1, Err(2)), read(0, Ok(3))], [Ok(1), Err(2), Ok(1)]);
}

#[test]
fn a_result_with_no_limit_outlasts_any_reading_of_the_clock() {
    #[cached(error_ttl = SECOND, clock = now, skip(source), handle = cache)]
    fn read(source: Result<u8, u8>) -> Result<u8, u8> {
        source
    }
    assert_eq!(read(Ok(1)), Ok(1));
    advance(Duration::from_secs(1 << 50));
    assert_eq!((read(Ok(2)), cache().len()), (Ok(1), 1));
    cache().clear();
    assert_eq!([read(Ok(3)), read(Ok(4))], [Ok(3); 2]);
}

#[test]
fn a_success_past_its_window_is_no_fallback_even_if_it_has_not_been_freed() {
    #[cached(ttl = SECOND, stale_if_error = SECOND, clock = now, skip(source))]
    fn read(key: u32, source: Result<u8, u8>) -> Result<u8, u8> {
        source.inspect(|_| assert!(key < 1_000))
    }
    (0..1_000).for_each(|key| _ = read(key, Ok(1)));
    advance(2 * SECOND);
    assert!((0..1_000).all(|key| read(key, Err(2)) == Err(2)));
}
