//! Jobs of a rayon pool that ask for a key which their worker is computing.

use std::sync::Arc;
use std::time::{Duration, Instant};

use errframe::{ErrorKind, Maybe};
use rayon::prelude::*;

use super::cached;
use crate::support::{Count, like_a_job, pool, pool_with_stack};

pub(super) const MILLISECOND: Duration = Duration::from_millis(1);

#[test]
fn nested_parallel_iterators_give_the_values() {
    #[cached(handle = cache)]
    fn total(key: u64) -> Maybe<u64> {
        let slowly = |n| {
            std::thread::sleep(Duration::from_micros(50));
            n + key
        };
        Ok((0..32_u64).into_par_iter().map(slowly).sum())
    }
    let pool = pool(8);
    for keys in [16, 16, 16, 3, 1] {
        pool.broadcast(|_| cache().clear());
        let check = |n: u64| assert_eq!(total(n % keys).unwrap(), 496 + 32 * (n % keys));
        pool.install(|| (0..256_u64).into_par_iter().for_each(check));
    }
}

#[test]
fn a_job_on_top_of_a_run_of_its_key_gets_the_value() {
    #[cached(skip(runs_other_jobs))]
    fn value(runs_other_jobs: bool) -> Maybe<u8> {
        if runs_other_jobs {
            rayon::yield_now();
        }
        Ok(7)
    }
    let pool = pool(1);
    let (first, second) = pool.join(|| value(true), || value(false));
    assert_eq!([first.unwrap(), second.unwrap()], [7, 7]);
}

#[test]
fn what_rayon_calls_between_its_jobs_gets_the_value() {
    static VALUES: Count = Count::new();
    #[cached]
    fn value(wait: usize) -> Maybe<usize> {
        let waits: [fn(); 3] = [
            || _ = rayon::yield_now(),
            || _ = rayon::yield_local(),
            || _ = rayon::broadcast(|_| ()),
        ];
        waits[wait]();
        Ok(1)
    }
    for wait in 0..3 {
        // Nothing between the handler and the run catches panics.
        let handler = move |_| _ = value(wait).map(|_| VALUES.add());
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).panic_handler(handler);
        pool.build().unwrap().install(|| {
            rayon::spawn(|| std::panic::resume_unwind(Box::new(())));
            value(wait).unwrap();
        });
    }
    assert_eq!(VALUES.get(), 3);
}

/// Runs jobs that all ask for one key, whose body waits for another pool. Gives how often that ran.
macro_rules! pile_up {
    ($threads:expr, $body_time:expr, |$pool:ident, $ask:ident| $jobs:expr) => {{
        static RUNS: Count = Count::new();
        #[cached(skip(other))]
        fn value(other: &rayon::ThreadPool) -> Maybe<u8> {
            RUNS.add();
            other.install(|| std::thread::sleep($body_time));
            Ok(7)
        }
        let ($pool, other) = (pool($threads), pool(64));
        let $ask = || assert_eq!(value(&other).unwrap(), 7);
        $jobs;
        RUNS.get()
    }};
}

#[test]
fn jobs_in_a_workers_own_queue_do_not_pile_up_into_a_cycle() {
    let runs = pile_up!(1, MILLISECOND, |pool, ask| {
        pool.scope(|scope| (0..500).for_each(|_| scope.spawn(|_| ask())))
    });
    assert!(runs < 80, "{runs} runs");
}

#[test]
fn jobs_that_a_worker_steals_do_not_pile_up_into_a_cycle() {
    let runs = pile_up!(4, 10 * MILLISECOND, |pool, ask| {
        pool.install(|| (0..2000).into_par_iter().with_max_len(1).for_each(|_| ask()))
    });
    assert!(runs < 320, "{runs} runs");
}

#[test]
fn jobs_that_trickle_in_do_not_pile_up_on_a_slow_body() {
    let runs = pile_up!(1, 200 * MILLISECOND, |pool, ask| pool.in_place_scope(|scope| {
        for _ in 0..200 {
            scope.spawn(|_| ask());
            std::thread::sleep(MILLISECOND);
        }
    }));
    assert!(runs < 100, "{runs} runs");
}

#[test]
fn a_body_that_needs_its_worker_for_another_job_gets_it() {
    #[cached(skip(own, other))]
    fn value(own: &rayon::ThreadPool, other: &rayon::ThreadPool) -> Maybe<u8> {
        Ok(other.install(|| own.install(|| 7)))
    }
    let (own, other) = (pool(1), pool(2));
    let ask = || assert_eq!(value(&own, &other).unwrap(), 7);
    own.scope(|scope| (0..100).for_each(|_| scope.spawn(|_| ask())));
}

#[test]
fn jobs_that_are_taken_in_the_order_of_their_spawning_get_the_value() {
    #[cached]
    fn value() -> Maybe<u8> {
        rayon::spawn_fifo(|| ());
        rayon::yield_now();
        Ok(7)
    }
    let (send, receive) = std::sync::mpsc::channel();
    let spawn =
        |send: std::sync::mpsc::Sender<_>| rayon::spawn_fifo(move || send.send(value()).unwrap());
    pool(1).install(move || (0..200).for_each(|_| spawn(send.clone())));
    assert_eq!(receive.iter().flatten().count(), 200);
}

#[test]
fn broadcasts_do_not_pile_up_into_a_cycle() {
    #[cached(skip(other), handle = cache)]
    fn value(other: &rayon::ThreadPool) -> Maybe<u8> {
        other.install(|| std::thread::sleep(50 * MILLISECOND));
        Ok(7)
    }
    for threads in [1, 3] {
        let (own, other) = (pool(threads), Arc::new(pool(64)));
        let (send, receive) = std::sync::mpsc::channel();
        cache().clear();
        for _ in 0..200 {
            let (send, other) = (send.clone(), other.clone());
            // The other workers are idle, and steal what they can.
            own.spawn_broadcast(move |context| {
                if context.index() == 0 {
                    send.send(value(&other)).unwrap();
                }
            });
        }
        assert_eq!(receive.iter().take(200).flatten().count(), 200);
    }
}

#[test]
fn a_deep_recursion_on_top_of_another_is_no_cycle_on_a_large_stack() {
    #[cached]
    fn chain(n: u32) -> Maybe<u32> {
        let room = std::hint::black_box([0_u8; 10_000]);
        let below = if n > 0 {
            chain(n - 1)
        } else {
            rayon::yield_now();
            Ok(0)
        };
        std::hint::black_box(&room);
        Ok(below? + 1)
    }
    let (first, second) = pool_with_stack(64 << 20).join(|| chain(400), || chain(400));
    assert_eq!([first.unwrap(), second.unwrap()], [401, 401]);
}

#[test]
fn recursions_that_need_every_worker_give_their_values() {
    #[cached]
    fn chain(key: u32, n: u32) -> Maybe<u32> {
        if n == 0 {
            rayon::broadcast(|_| std::thread::sleep(MILLISECOND));
            return Ok(0);
        }
        Ok(chain(key, n - 1)? + 1)
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(4).stack_size(16 << 20).build().unwrap();
    let total: Maybe<u32> =
        pool.install(|| (0..256).into_par_iter().map(|it| chain(it % 4, 9)).sum());
    assert_eq!(total.unwrap(), 256 * 9);
}

/// Piles up more jobs than a worker's stack can take, while the body waits for a second.
fn check_pile_on_a_slow_body(own: &rayon::ThreadPool, key: u8) {
    #[cached(skip(other, ready))]
    fn value(key: u8, other: &rayon::ThreadPool, ready: Instant) -> Maybe<u8> {
        let room = std::hint::black_box([0_u8; 3_000]);
        other.install(|| std::thread::sleep(ready.saturating_duration_since(Instant::now())));
        std::hint::black_box(&room);
        Ok(key)
    }
    let (other, ready) = (pool(1), Instant::now() + 1000 * MILLISECOND);
    let ask = || assert_eq!(value(key, &other, ready).unwrap(), key);
    own.scope(|scope| (0..1000).for_each(|_| scope.spawn(|_| ask())));
}

#[test]
fn piles_on_a_slow_body_are_no_cycle_and_hide_none() {
    static RUNS: Count = Count::new();
    #[cached]
    fn endless() -> Maybe {
        assert!(RUNS.add() < 300);
        std::thread::sleep(MILLISECOND);
        like_a_job(endless)
    }
    let own = pool_with_stack(2 << 20);
    (0..2).for_each(|key| check_pile_on_a_slow_body(&own, key));
    assert_eq!(own.install(endless).unwrap_err().kind(), ErrorKind::Cycle);
}

#[test]
fn one_repeat_near_the_end_of_the_stack_is_no_cycle() {
    #[cached]
    fn value() -> Maybe<u8> {
        rayon::yield_now();
        Ok(7)
    }
    fn ask_twice_below(top: usize) -> (Maybe<u8>, Maybe<u8>) {
        let room = std::hint::black_box([0_u8; 1000]);
        let is_deep = top - room.as_ptr().addr() > 1850 << 10;
        let values = if is_deep { rayon::join(value, value) } else { ask_twice_below(top) };
        std::hint::black_box(&room);
        values
    }
    let (first, second) = pool_with_stack(2 << 20).install(|| {
        let top = 0_u8;
        ask_twice_below((&raw const top).addr())
    });
    assert_eq!([first.unwrap(), second.unwrap()], [7, 7]);
}

/// Gives `jobs` a call whose body no gate can hold jobs back for, and asserts that it seldom runs.
fn check_pile_that_broadcasts(key: u8, jobs: impl FnOnce(&(dyn Fn() + Sync))) {
    #[cached(skip(runs))]
    fn value(_key: u8, runs: &Count) -> Maybe<u8> {
        runs.add();
        // The worker comes to a broadcast only when its own queue is empty.
        rayon::broadcast(|_| ());
        Ok(7)
    }
    let runs = Count::new();
    jobs(&|| assert_eq!(value(key, &runs).unwrap(), 7));
    assert!((1..80).contains(&runs.get()), "{} runs", runs.get());
}

#[test]
fn a_pile_that_no_gate_can_hold_may_be_larger_than_the_stack() {
    check_pile_that_broadcasts(0, |ask| {
        pool_with_stack(256 << 10).scope(|scope| (0..2000).for_each(|_| scope.spawn(|_| ask())));
    });
}

#[test]
fn a_pile_with_other_work_between_its_jobs_shares_its_runs() {
    check_pile_that_broadcasts(1, |ask| {
        pool(1).scope(|scope| {
            for _ in 0..300 {
                scope.spawn(|_| ask());
                scope.spawn(|_| std::thread::sleep(MILLISECOND));
            }
        });
    });
}

#[test]
fn a_function_that_cannot_fail_shares_its_runs_too_and_its_pile_stays_low() {
    static RUNS: Count = Count::new();
    static BEGUN: Count = Count::new();
    static ENDED: Count = Count::new();
    #[cached(skip(other))]
    fn value(other: &rayon::ThreadPool) -> u8 {
        RUNS.add();
        other.install(|| std::thread::sleep(5 * MILLISECOND));
        7
    }
    let other = pool(64);
    let ask = || {
        assert!(BEGUN.add() - ENDED.get() < 10_000);
        assert_eq!(value(&other), 7);
        ENDED.add();
    };
    pool(1).scope(|scope| (0..100_000).for_each(|_| scope.spawn(|_| ask())));
    assert!(RUNS.get() < 80, "{} runs", RUNS.get());
}

#[test]
fn a_function_that_cannot_fail_may_call_itself_with_its_own_key() {
    #[cached(skip(depth))]
    fn count(depth: u32) -> u32 {
        if depth == 0 { 0 } else { like_a_job(|| count(depth - 1)) + 1 }
    }
    assert_eq!(pool(2).install(|| count(100)), 100);
}

#[test]
fn a_worker_that_has_held_back_jobs_in_vain_does_not_do_so_for_the_next_pile() {
    static HELD_UP: Count = Count::new();
    #[cached(skip(asked))]
    fn value(_round: u8, asked: &Count) -> u8 {
        // Each job that does not ask is a nap of a gate.
        let (before, mut naps) = (asked.get(), 0);
        while asked.get() == before && rayon::yield_local() == Some(rayon::Yield::Executed) {
            naps += 1;
        }
        if naps > 200 {
            HELD_UP.add();
        }
        7
    }
    let pool = pool(1);
    for round in 0..10 {
        let asked = Count::new();
        let ask = || _ = (asked.add(), value(round, &asked));
        pool.scope(|scope| (0..70).for_each(|_| scope.spawn(|_| ask())));
    }
    assert!(HELD_UP.get() < 5, "{} times", HELD_UP.get());
}

#[test]
fn a_pile_shares_a_result_that_is_not_stored_but_a_later_call_does_not() {
    static RUNS: Count = Count::new();
    #[cached(cache_if = |_| false)]
    fn value() -> Maybe<usize> {
        RUNS.add();
        let run = RUNS.get();
        rayon::broadcast(|_| ());
        Ok(run)
    }
    let ask = || {
        let (before, run) = (RUNS.get(), value().unwrap());
        assert!(run > before);
    };
    pool(1).scope(|scope| (0..4200).for_each(|_| scope.spawn(|_| ask())));
    assert!(RUNS.get() < 80, "{} runs", RUNS.get());

    let ask_again = || (0..2).for_each(|_| ask());
    pool(1).scope(|scope| (0..100).for_each(|_| scope.spawn(|_| ask_again())));
}

#[test]
fn a_result_that_a_pile_shared_is_dropped_with_it() {
    #[cached(skip(token), cache_if = |_| false)]
    fn value(token: &Arc<()>) -> Arc<()> {
        rayon::broadcast(|_| ());
        Arc::clone(token)
    }
    let (pool, token) = (pool(1), Arc::new(()));
    pool.scope(|scope| (0..100).for_each(|_| scope.spawn(|_| drop(value(&token)))));
    assert_eq!(Arc::strong_count(&token), 1);
}

#[test]
fn a_pile_of_many_keys_with_a_time_limit_is_no_cycle() {
    #[cached(ttl = Duration::from_secs(300))]
    fn value(key: u32) -> Maybe<u32> {
        rayon::broadcast(|_| ());
        Ok(key)
    }
    let ask = |key| assert_eq!(value(key).unwrap(), key);
    pool(1).scope(|scope| (0..20_000).for_each(|n| scope.spawn(move |_| ask(n % 20))));
}

#[test]
fn a_recursion_whose_own_jobs_pile_up_is_no_cycle() {
    #[cached(skip(other), handle = cache)]
    fn level(n: u32, other: &rayon::ThreadPool) -> Maybe<u64> {
        other.install(|| std::thread::sleep(MILLISECOND / 10));
        let Some(n) = n.checked_sub(1) else { return Ok(1) };
        let (left, right) = rayon::join(|| level(n, other), || level(n, other));
        Ok(left? + right?)
    }
    for threads in [1, 1, 4, 4] {
        let (own, other) = (pool(threads), pool(2));
        cache().clear();
        assert_eq!(own.install(|| level(6, &other)).unwrap(), 64);
    }
}

#[test]
fn a_pile_inside_a_run_that_other_jobs_are_kept_off_is_no_cycle() {
    #[cached(skip(begun))]
    fn inner(begun: &Count) -> Maybe {
        // It needs all the other jobs to have begun, so no gate can hold them back.
        while begun.get() < 1500 {
            rayon::yield_now();
        }
        Ok(())
    }
    #[cached(skip(is_first))]
    fn outer(is_first: bool) -> Maybe {
        let begun = Count::new();
        let ask = || (begun.add(), inner(&begun).unwrap()).1;
        if is_first {
            rayon::yield_now();
        } else {
            rayon::scope(|scope| (0..1500).for_each(|_| scope.spawn(|_| ask())));
        }
        Ok(())
    }
    let (first, second) = pool(1).join(|| outer(true), || outer(false));
    assert!(first.is_ok() && second.is_ok());
}
