//! Bodies that use the rayon pool that they are called from.

use std::time::{Duration, Instant};

use errframe::{ErrorKind, Maybe, just};
use rayon::prelude::*;

use super::cached;
use crate::support::{Count, pause};

const MILLISECOND: Duration = Duration::from_millis(1);

fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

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
fn a_true_cycle_is_one_lap_as_it_is_off_a_pool() {
    #[cached]
    fn node(n: u32) -> Maybe {
        just!(node((n + 1) % 5));
        Ok(())
    }
    let errors: Vec<_> = pool(8).install(|| (0..10).into_par_iter().map(|n| node(n % 5)).collect());
    for error in errors.into_iter().map(Result::unwrap_err) {
        assert_eq!((error.kind(), error.frames().len()), (ErrorKind::Cycle, 6));
    }
}

#[test]
fn a_true_cycle_through_the_pools_jobs_ends() {
    #[cached]
    fn node(n: u32) -> Maybe {
        (0..3).into_par_iter().filter(|&other| other != n).try_for_each(node)
    }
    assert_eq!(pool(8).install(|| node(0)).unwrap_err().kind(), ErrorKind::Cycle);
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
    assert!(runs < 140, "{runs} runs");
}

#[test]
fn jobs_that_a_worker_steals_do_not_pile_up_into_a_cycle() {
    let runs = pile_up!(4, 10 * MILLISECOND, |pool, ask| {
        pool.install(|| (0..2000).into_par_iter().with_max_len(1).for_each(|_| ask()))
    });
    assert!(runs < 600, "{runs} runs");
}

#[test]
fn jobs_that_trickle_in_do_not_pile_up_on_a_slow_body() {
    let runs = pile_up!(1, 200 * MILLISECOND, |pool, ask| pool.in_place_scope(|scope| {
        for _ in 0..200 {
            scope.spawn(|_| ask());
            std::thread::sleep(MILLISECOND);
        }
    }));
    assert!(runs < 140, "{runs} runs");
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
        let (own, other) = (pool(threads), std::sync::Arc::new(pool(64)));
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
fn a_true_cycle_is_soon_seen_on_top_of_jobs_of_spawn_fifo() {
    static RUNS: Count = Count::new();
    #[cached]
    fn endless() -> Maybe {
        assert!(RUNS.add() < 100);
        endless()
    }
    let result = pool(1).install(|| {
        (0..10).for_each(|_| rayon::spawn_fifo(|| ()));
        endless()
    });
    assert_eq!(result.unwrap_err().kind(), ErrorKind::Cycle);
}

/// Asserts that a cycle which calls `wait` in each lap is reported. Its frames are large, so laps are few.
fn check_cycle_that_waits(threads: usize, wait: fn()) {
    #[cached(skip(wait))]
    fn endless(threads: usize, wait: fn()) -> Maybe {
        let room = std::hint::black_box([0_u8; 30_000]);
        wait();
        just!(endless(threads, wait));
        std::hint::black_box(&room);
        Ok(())
    }
    let error = pool(threads).install(|| endless(threads, wait)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Cycle);
}

#[test]
fn a_true_cycle_whose_body_needs_every_worker_ends() {
    check_cycle_that_waits(3, || drop(rayon::broadcast(|_| ())));
}

#[test]
fn a_true_cycle_whose_body_blocks_on_another_worker_ends() {
    check_cycle_that_waits(2, || {
        let (send, receive) = std::sync::mpsc::channel();
        rayon::spawn(move || send.send(()).unwrap());
        receive.recv().unwrap();
    });
}

#[test]
fn a_true_cycle_whose_lap_takes_a_third_of_the_stack_ends() {
    #[cached]
    fn node(n: u32) -> Maybe {
        let room = [0_u8; 10_000];
        std::hint::black_box(&room);
        just!(node((n + 1) % 60));
        std::hint::black_box(&room);
        Ok(())
    }
    assert_eq!(pool(1).install(|| node(0)).unwrap_err().kind(), ErrorKind::Cycle);
}

#[test]
fn a_true_cycle_of_large_frames_ends_before_the_stack_does() {
    #[cached]
    fn node(n: u32) -> Maybe {
        let room = std::hint::black_box([0_u8; 40_000]);
        just!(node((n + 1) % 2));
        std::hint::black_box(&room);
        Ok(())
    }
    assert_eq!(pool(1).install(|| node(0)).unwrap_err().kind(), ErrorKind::Cycle);
}

#[test]
fn cycles_leave_no_jobs_in_the_workers_queue() {
    #[cached]
    fn endless() -> Maybe {
        endless()
    }
    let jobs_left = pool(1).install(|| {
        rayon::spawn(|| ());
        (0..20).for_each(|_| assert!(endless().is_err()));
        (0..).take_while(|_| rayon::yield_local() == Some(rayon::Yield::Executed)).count()
    });
    // The one that was spawned here, and one broadcast.
    assert_eq!(jobs_left, 2);
}

#[test]
fn a_true_cycle_is_soon_seen_even_if_its_body_waits() {
    static RUNS: Count = Count::new();
    #[cached(skip(other))]
    fn node(n: u32, other: Option<&rayon::ThreadPool>) -> Maybe {
        RUNS.add();
        other.inspect(|other| other.install(|| ()));
        node((n + 1) % 3, other)
    }
    let (own, other) = (pool(2), pool(1));
    assert_eq!(own.install(|| node(0, None)).unwrap_err().kind(), ErrorKind::Cycle);
    assert_eq!(own.install(|| node(0, Some(&other))).unwrap_err().kind(), ErrorKind::Cycle);
    assert!(RUNS.get() < 280, "{} runs", RUNS.get());
}

#[test]
fn a_true_cycle_whose_every_step_is_stolen_ends() {
    #[cached]
    fn endless() -> Maybe {
        rayon::join(|| std::thread::sleep(MILLISECOND), endless).1
    }
    assert_eq!(pool(4).install(endless).unwrap_err().kind(), ErrorKind::Cycle);
}

#[test]
fn a_true_cycle_of_futures_on_a_pool_ends() {
    #[cached]
    async fn step(n: u8) -> Maybe {
        pause().await;
        Box::pin(step((n + 1) % 3)).await
    }
    let error = pool(2).install(|| futures::executor::block_on(step(0))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Cycle);
}

#[test]
fn a_true_cycle_whose_lap_is_slow_is_seen_in_the_first_trial_that_is_sealed() {
    static RUNS: Count = Count::new();
    #[cached(skip(other))]
    fn node(n: u32, other: &rayon::ThreadPool) -> Maybe {
        assert!(RUNS.add() < 350);
        other.install(|| std::thread::sleep(15 * MILLISECOND));
        node((n + 1) % 50, other)
    }
    let other = pool(1);
    assert_eq!(pool(1).install(|| node(0, &other)).unwrap_err().kind(), ErrorKind::Cycle);
}

#[test]
fn a_true_cycle_that_comes_back_as_another_job_ends_before_the_stack_does() {
    #[cached(skip(own, other))]
    fn endless(own: &rayon::ThreadPool, other: &rayon::ThreadPool) -> Maybe {
        let room = std::hint::black_box([0_u8; 60_000]);
        just!(other.install(|| own.install(|| endless(own, other))));
        std::hint::black_box(&room);
        Ok(())
    }
    let (own, other) = (pool(1), pool(1));
    assert_eq!(own.install(|| endless(&own, &other)).unwrap_err().kind(), ErrorKind::Cycle);
}

fn pool_with_stack(bytes: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(bytes).build().unwrap()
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
fn a_true_cycle_ends_on_a_stack_of_any_size() {
    static RUNS: Count = Count::new();
    #[cached(skip(wait))]
    fn endless(bytes: usize, wait: fn()) -> Maybe {
        let room = std::hint::black_box([0_u8; 5_000]);
        assert!(RUNS.add() < 4200);
        wait();
        just!(endless(bytes, wait));
        std::hint::black_box(&room);
        Ok(())
    }
    // No seal can show a cycle that waits for a broadcast.
    for (bytes, wait) in
        [(256 << 10, (|| ()) as fn()), (64 << 20, || drop(rayon::broadcast(|_| ())))]
    {
        let error = pool_with_stack(bytes).install(|| endless(bytes, wait)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Cycle);
    }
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

#[test]
fn a_pile_that_cannot_be_held_is_no_cycle_on_a_large_stack() {
    #[cached]
    fn value() -> Maybe<u8> {
        let room = std::hint::black_box([0_u8; 10_000]);
        rayon::broadcast(|_| ());
        std::hint::black_box(&room);
        Ok(7)
    }
    let ask = || assert_eq!(value().unwrap(), 7);
    pool_with_stack(64 << 20).scope(|scope| (0..250).for_each(|_| scope.spawn(|_| ask())));
}

#[test]
fn a_worker_soon_stops_holding_back_jobs_in_vain() {
    static HELD_UP: Count = Count::new();
    #[cached]
    fn endless() -> Maybe {
        // Each job is a nap. A worker at rest takes about 20, and any other about 75.
        let jobs = (0..100).take_while(|_| rayon::yield_local() == Some(rayon::Yield::Executed));
        if jobs.count() > 50 {
            assert!(HELD_UP.add() < 10);
        }
        endless()
    }
    assert_eq!(pool_with_stack(64 << 20).install(endless).unwrap_err().kind(), ErrorKind::Cycle);
    assert!(HELD_UP.get() > 0);
}

/// Piles up more jobs than a worker's stack can take, while the body waits for longer than a worker usually does.
fn check_pile_on_a_slow_body(own: &rayon::ThreadPool, key: u8) {
    #[cached(skip(other, ready))]
    fn value(key: u8, other: &rayon::ThreadPool, ready: Instant) -> Maybe<u8> {
        let room = std::hint::black_box([0_u8; 3_000]);
        other.install(|| std::thread::sleep(ready.saturating_duration_since(Instant::now())));
        std::hint::black_box(&room);
        Ok(key)
    }
    let (other, ready) = (pool(1), Instant::now() + 3000 * MILLISECOND);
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
        endless()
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
