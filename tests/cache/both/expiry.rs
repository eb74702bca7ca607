//! `ttl` and `error_ttl`. A slow machine can only make time pass, so what must still be served has
//! a limit of an hour.

use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use errframe::{Maybe, bail};

use super::cached;
use crate::support::Count;

const BRIEF: Duration = Duration::from_millis(20);
const HOUR: Duration = Duration::from_secs(3600);

#[test]
fn a_result_is_served_until_its_time_is_up() {
    static RUNS: Count = Count::new();
    #[cached(ttl = HOUR)]
    fn lasting() -> usize {
        RUNS.add()
    }
    #[cached(ttl = BRIEF)]
    fn brief() -> usize {
        RUNS.add()
    }
    assert_eq!([lasting(), brief()], [1, 2]);
    sleep(BRIEF);
    assert_eq!([lasting(), brief()], [1, 3]);
}

#[test]
fn reads_do_not_extend_a_failure() {
    static RUNS: Count = Count::new();
    #[cached(error_ttl = BRIEF)]
    fn connect() -> Maybe<usize> {
        if RUNS.add() == 1 {
            bail!("down");
        }
        Ok(RUNS.get())
    }
    let before = Instant::now();
    assert!(connect().is_err());
    let stored_by = Instant::now();
    loop {
        let is_due = stored_by.elapsed() >= BRIEF;
        if connect().is_ok() {
            break;
        }
        assert!(!is_due, "the failure was served after its time");
        sleep(BRIEF / 10);
    }
    assert!(before.elapsed() >= BRIEF, "the failure was not served for all its time");
    sleep(BRIEF);
    assert_eq!(connect().unwrap(), 2, "a success has no limit");
}

#[test]
fn error_ttl_overrides_ttl_for_any_result_type() {
    static RUNS: Count = Count::new();
    type Answer = Result<usize, usize>;
    #[cached(ttl = Duration::ZERO, error_ttl = HOUR)]
    fn answer(ok: bool) -> Answer {
        if ok { Ok(RUNS.add()) } else { Err(RUNS.add()) }
    }
    assert_eq!([true, true, false, false].map(answer), [Ok(1), Ok(2), Err(3), Err(3)]);
}

#[test]
fn ttl_covers_failures_too() {
    static RUNS: Count = Count::new();
    #[cached(ttl = Duration::ZERO)]
    fn fail() -> Result<(), usize> {
        Err(RUNS.add())
    }
    assert_eq!([fail(), fail()], [Err(1), Err(2)]);
}

#[test]
fn a_limit_beyond_the_clock_is_no_limit() {
    static RUNS: Count = Count::new();
    #[cached(ttl = Duration::MAX)]
    fn next() -> usize {
        RUNS.add()
    }
    assert_eq!([next(), next()], [1, 1]);
}

#[test]
fn an_expired_result_is_neither_counted_nor_invalidated() {
    #[cached(error_ttl = Duration::ZERO, handle = cache)]
    fn check(ok: bool) -> Result<(), ()> {
        if ok { Ok(()) } else { Err(()) }
    }
    assert_eq!([check(true), check(false)], [Ok(()), Err(())]);
    assert_eq!(cache().len(), 1);
    assert!(!cache().invalidate(&false));
}

#[test]
fn expired_results_do_not_pile_up() {
    #[cached(unbounded, ttl = Duration::ZERO, skip(token))]
    fn hold(_: u32, token: &Arc<()>) -> Arc<()> {
        Arc::clone(token)
    }
    let token = Arc::new(());
    for n in 0..2000 {
        hold(n, &token);
    }
    assert!(Arc::strong_count(&token) < 50);
}

#[test]
fn an_option_is_read_once_at_the_first_call() {
    static READS: Count = Count::new();
    #[cached(ttl = HOUR * READS.add() as u32)]
    fn echo(n: u8) -> u8 {
        n
    }
    assert_eq!(READS.get(), 0);
    assert_eq!(([1, 2, 1].map(echo), READS.get()), ([1, 2, 1], 1));
}
