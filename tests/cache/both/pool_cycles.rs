//! True cycles on a worker of a rayon pool, whose calls could as well be other jobs.

use std::panic::AssertUnwindSafe;

use errframe::{ErrorKind, Maybe, just};
use futures::FutureExt;
use rayon::prelude::*;

use super::cached;
use super::pools::MILLISECOND;
use crate::support::{Count, like_a_job, pause, pool, pool_with_stack};

#[test]
fn a_true_cycle_is_one_lap_as_it_is_off_a_pool() {
    #[cached]
    fn node(n: u32) -> Maybe {
        just!(like_a_job(|| node((n + 1) % 5)));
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

#[test]
fn a_caller_of_a_cycle_through_a_scope_may_hold_a_lock_that_queued_jobs_need() {
    #[cached]
    fn endless() -> Maybe {
        let mut result = Ok(());
        rayon::scope(|scope| scope.spawn(|_| result = endless()));
        result
    }
    let lock = std::sync::Mutex::new(());
    let ask = || assert!(lock.try_lock().is_ok_and(|_held| endless().is_err()));
    pool(1).scope(|scope| (0..10).for_each(|_| scope.spawn(|_| ask())));
}

#[test]
fn a_true_cycle_is_soon_seen_on_top_of_jobs_of_spawn_fifo() {
    static RUNS: Count = Count::new();
    #[cached]
    fn endless() -> Maybe {
        assert!(RUNS.add() <= 3);
        like_a_job(endless)
    }
    let result = pool(1).install(|| {
        (0..10).for_each(|_| rayon::spawn_fifo(|| ()));
        like_a_job(endless)
    });
    assert_eq!(result.unwrap_err().kind(), ErrorKind::Cycle);
}

/// Asserts that a cycle which calls `wait` in each lap is reported.
fn check_cycle_that_waits(threads: usize, wait: fn()) {
    #[cached(skip(wait))]
    fn endless(threads: usize, wait: fn()) -> Maybe {
        let room = std::hint::black_box([0_u8; 3_000]);
        wait();
        just!(like_a_job(|| endless(threads, wait)));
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
        just!(like_a_job(|| node((n + 1) % 60)));
        std::hint::black_box(&room);
        Ok(())
    }
    assert_eq!(pool(1).install(|| node(0)).unwrap_err().kind(), ErrorKind::Cycle);
}

#[test]
fn a_true_cycle_of_large_frames_ends() {
    #[cached]
    fn node(n: u32) -> Maybe {
        let room = std::hint::black_box([0_u8; 200_000]);
        just!(like_a_job(|| node((n + 1) % 2)));
        std::hint::black_box(&room);
        Ok(())
    }
    assert_eq!(pool(1).install(|| node(0)).unwrap_err().kind(), ErrorKind::Cycle);
}

#[test]
fn the_jobs_that_cycles_leave_in_the_workers_queue_are_bounded() {
    #[cached]
    fn endless() -> Maybe {
        like_a_job(endless)
    }
    let jobs_left = pool(1).install(|| {
        (0..3000).for_each(|_| assert!(endless().is_err()));
        (0..).take_while(|_| rayon::yield_local() == Some(rayon::Yield::Executed)).count()
    });
    assert!(jobs_left <= 1024, "{jobs_left} jobs");
}

#[test]
fn a_true_cycle_is_soon_seen_even_if_its_body_waits() {
    static RUNS: Count = Count::new();
    #[cached(skip(other))]
    fn node(n: u32, other: Option<&rayon::ThreadPool>) -> Maybe {
        RUNS.add();
        other.inspect(|other| other.install(|| ()));
        like_a_job(|| node((n + 1) % 3, other))
    }
    let (own, other) = (pool(2), pool(1));
    assert_eq!(own.install(|| node(0, None)).unwrap_err().kind(), ErrorKind::Cycle);
    assert_eq!(own.install(|| node(0, Some(&other))).unwrap_err().kind(), ErrorKind::Cycle);
    assert!(RUNS.get() < 140, "{} runs", RUNS.get());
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
        AssertUnwindSafe(Box::pin(step((n + 1) % 3))).catch_unwind().await.unwrap()
    }
    let error = pool(2).install(|| futures::executor::block_on(step(0))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Cycle);
}

#[test]
fn a_true_cycle_whose_lap_is_slow_is_seen_within_a_few_laps() {
    static RUNS: Count = Count::new();
    #[cached(skip(other))]
    fn node(n: u32, other: &rayon::ThreadPool) -> Maybe {
        assert!(RUNS.add() < 700);
        other.install(|| std::thread::sleep(5 * MILLISECOND));
        like_a_job(|| node((n + 1) % 50, other))
    }
    let other = pool(1);
    assert_eq!(pool(1).install(|| node(0, &other)).unwrap_err().kind(), ErrorKind::Cycle);
}

#[test]
fn a_true_cycle_that_comes_back_as_another_job_ends() {
    #[cached(skip(own, other))]
    fn endless(own: &rayon::ThreadPool, other: &rayon::ThreadPool) -> Maybe {
        let room = std::hint::black_box([0_u8; 6_000]);
        just!(other.install(|| own.install(|| endless(own, other))));
        std::hint::black_box(&room);
        Ok(())
    }
    let (own, other) = (pool(1), pool(1));
    assert_eq!(own.install(|| endless(&own, &other)).unwrap_err().kind(), ErrorKind::Cycle);
}

#[test]
fn a_true_cycle_ends_on_a_stack_of_any_size() {
    static RUNS: Count = Count::new();
    #[cached(skip(wait))]
    fn endless(bytes: usize, wait: fn()) -> Maybe {
        let room = std::hint::black_box([0_u8; 5_000]);
        assert!(RUNS.add() < 1030);
        wait();
        just!(like_a_job(|| endless(bytes, wait)));
        std::hint::black_box(&room);
        Ok(())
    }
    // No gate can show a cycle that waits for a broadcast.
    for (bytes, wait) in
        [(256 << 10, (|| ()) as fn()), (64 << 20, || drop(rayon::broadcast(|_| ())))]
    {
        let error = pool_with_stack(bytes).install(|| endless(bytes, wait)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Cycle);
    }
}

#[test]
fn a_worker_seldom_holds_back_jobs_in_vain() {
    static HELD_UP: Count = Count::new();
    #[cached]
    fn endless() -> Maybe {
        // Each job is a nap of a gate.
        let jobs = (0..100).take_while(|_| rayon::yield_local() == Some(rayon::Yield::Executed));
        if jobs.count() > 50 {
            assert!(HELD_UP.add() < 11);
        }
        like_a_job(endless)
    }
    assert_eq!(pool(1).install(endless).unwrap_err().kind(), ErrorKind::Cycle);
    assert!(HELD_UP.get() > 0);
}

#[test]
fn a_true_cycle_runs_nothing_that_its_body_has_spawned_and_left() {
    static SPAWNED: Count = Count::new();
    #[cached]
    fn endless() -> Maybe {
        rayon::spawn(|| _ = SPAWNED.add());
        like_a_job(endless)
    }
    pool(1).install(|| assert!(endless().is_err() && SPAWNED.get() == 0));
}

#[test]
fn a_job_between_the_runs_of_a_cycle_is_not_taken_to_be_on_it() {
    #[cached(skip(other))]
    fn value(is_cyclic: bool, other: &rayon::ThreadPool) -> Maybe {
        other.install(|| std::thread::sleep(5 * MILLISECOND));
        if is_cyclic { like_a_job(|| value(true, other)) } else { Ok(()) }
    }
    let other = pool(4);
    let ask = |is_cyclic| assert_eq!(value(is_cyclic, &other).is_err(), is_cyclic);
    pool(1).scope(|scope| {
        for is_cyclic in [false, false, true, false, false, false, false, true] {
            scope.spawn(move |_| ask(is_cyclic));
        }
    });
}

#[test]
fn a_key_that_only_leads_to_a_cycle_is_not_taken_to_be_on_it() {
    #[cached(skip(other))]
    fn load(key: &str, other: &rayon::ThreadPool) -> Maybe<u8> {
        other.install(|| std::thread::sleep(5 * MILLISECOND));
        like_a_job(|| match key {
            "site" => load("page", other),
            "page" => Ok(load("loop", other).unwrap_or(7)),
            _ => load("loop", other),
        })
    }
    let other = pool(4);
    let ask = |key| assert_eq!(load(key, &other).ok(), (key != "loop").then_some(7), "{key}");
    pool(1).scope(|scope| {
        for key in ["page", "site", "loop", "page"] {
            scope.spawn(move |_| ask(key));
        }
    });
}
