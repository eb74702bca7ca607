//! Cycles and piles on a rayon pool, on the systems where a cache can see where a job begins.

use std::hint::black_box;
use std::sync::{Arc, Mutex, mpsc};

use errframe::{ErrorKind, Maybe};

use super::cached;
use super::graphs::graphs;
use crate::support::{Count, pause, pool, pool_with_stack};

#[test]
fn a_body_runs_once_and_may_hold_a_lock() {
    #[cached(skip(locks))]
    fn node(n: usize, locks: &[Mutex<()>]) -> Maybe {
        let _held = locks[n].try_lock().expect("the body is not run again");
        rayon::broadcast(|_| ());
        node((n + 1) % locks.len(), locks)
    }
    let locks = [const { Mutex::new(()) }; 30];
    assert_eq!(pool(2).install(|| node(0, &locks)).unwrap_err().kind(), ErrorKind::Cycle);
}

#[test]
fn an_async_body_runs_once() {
    static RUNS: Count = Count::new();
    #[cached]
    async fn step(n: u8) -> Maybe {
        RUNS.add();
        pause().await;
        Box::pin(step((n + 1) % 3)).await
    }
    let error = pool(2).install(|| futures::executor::block_on(step(0))).unwrap_err();
    assert_eq!((error.kind(), RUNS.get()), (ErrorKind::Cycle, 3));
}

#[test]
fn a_caller_may_hold_a_lock_that_queued_jobs_need() {
    #[cached]
    fn endless() -> Maybe {
        endless()
    }
    let (lock, (send, receive)) = (Arc::new(Mutex::new(())), mpsc::channel());
    let job = move || send.send(lock.try_lock().map(|_held| endless()).is_ok()).unwrap();
    pool(1).install(move || (0..10).for_each(|_| rayon::spawn_fifo(job.clone())));
    assert_eq!(Vec::from_iter(receive), [true; 10]);
}

#[test]
fn jobs_on_top_of_each_other_give_the_answers_that_each_would_alone() {
    let pool = pool_with_stack(16 << 20);
    let cases = graphs(6, 4, 100).take(700).chain(graphs(6, 4, 70).take(700));
    for graph in cases.chain(graphs(20, 4, 85).take(100)) {
        let alone = Vec::from_iter(graph.roots.iter().map(|&root| graph.fresh().ask(root)));
        let (cache, graph) = (graph.fresh(), &graph);
        let check = |at: usize| assert_eq!(cache.ask(graph.roots[at]), alone[at], "{graph:?}");
        pool.scope(|scope| (0..alone.len()).for_each(|at| scope.spawn(move |_| check(at))));
        pool.install(|| (0..alone.len()).for_each(check));
    }
}

#[test]
fn a_job_that_moves_to_a_new_stack_goes_round_once() {
    #[cached]
    fn side(left: bool) -> Maybe<u8> {
        let room = black_box([0_u8; 100_000]);
        rayon::yield_local();
        let other = side(!left).unwrap_or(0);
        black_box(&room);
        Ok(other + 1)
    }
    let (left, right) = pool_with_stack(1 << 20).join(|| side(true), || side(false));
    assert_eq!([left.unwrap(), right.unwrap()], [2, 2]);
}

#[test]
fn a_pile_on_a_cycle_shares_its_runs() {
    static RUNS: Count = Count::new();
    #[cached]
    fn side(left: bool) -> Maybe<u8> {
        RUNS.add();
        rayon::broadcast(|_| ());
        Ok(side(!left).unwrap_or(0) + 1)
    }
    let ask = |left| assert_eq!(side(left).unwrap(), 2);
    pool(1).scope(|scope| (0..3000).for_each(|n| scope.spawn(move |_| ask(n % 2 == 0))));
    assert!(RUNS.get() < 400, "{} runs", RUNS.get());
}

#[test]
fn a_function_that_calls_itself_with_its_own_key_stores_the_outer_result() {
    #[cached(skip(depth))]
    fn count(depth: u32) -> u32 {
        if depth == 0 { 0 } else { count(depth - 1) + 1 }
    }
    assert_eq!(pool(1).install(|| [count(100), count(100)]), [100, 100]);
}

#[test]
fn a_caller_of_a_cycle_that_lends_nothing_runs_once_after_a_pile() {
    static RUNS: Count = Count::new();
    #[cached(ttl = std::time::Duration::ZERO)]
    fn side(left: bool) -> Maybe {
        if left { side(false).or(Ok(())) } else { side(true).and_then(|()| top().or(Ok(()))) }
    }
    #[cached]
    fn diamond(level: u8) -> Maybe {
        RUNS.add();
        if level == 0 { side(true) } else { diamond(level - 1).and(diamond(level - 1)) }
    }
    #[cached]
    fn waits() {
        rayon::yield_now();
    }
    #[cached]
    fn top() -> Maybe {
        rayon::join(waits, waits);
        side(false).and(diamond(12))
    }
    assert!(pool(1).install(top).is_ok());
    assert_eq!(RUNS.get(), 13);
}

#[test]
fn a_cycle_through_jobs_like_its_callers_is_soon_seen_beside_a_job_that_never_stops() {
    static RUNS: Count = Count::new();
    fn all(keys: [u32; 2]) -> Maybe {
        let result = Mutex::new(Ok(()));
        let ask = |key| _ = node(key).map_err(|error| *result.lock().unwrap() = Err(error));
        rayon::scope(|scope| keys.into_iter().for_each(|key| scope.spawn(move |_| ask(key))));
        result.into_inner().unwrap()
    }
    #[cached]
    fn node(key: u32) -> Maybe {
        assert!(RUNS.add() < 100);
        all([(key + 1) % 4, (key + 2) % 4])
    }
    fn poll(is_wanted: std::sync::Weak<()>) {
        if is_wanted.strong_count() > 0 {
            rayon::spawn(|| poll(is_wanted));
        }
    }
    let wanted = Arc::new(());
    let result = pool(1).install(|| {
        poll(Arc::downgrade(&wanted));
        all([0, 1])
    });
    assert_eq!(result.unwrap_err().kind(), ErrorKind::Cycle);
}

#[test]
fn the_older_jobs_of_a_scope_that_a_body_spawns_into_are_no_cycle() {
    #[cached(skip(scope))]
    fn value(joins: bool, scope: &rayon::ScopeFifo<'_>) -> Maybe<u8> {
        let spawn = || scope.spawn_fifo(|_| ());
        // Either runs the scope's oldest job.
        if joins {
            rayon::join(spawn, || ());
        } else {
            spawn();
            rayon::yield_now();
        }
        Ok(7)
    }
    for joins in [false, true] {
        let ask = move |scope: &rayon::ScopeFifo<'_>| assert_eq!(value(joins, scope).unwrap(), 7);
        pool(1).scope_fifo(|scope| (0..3000).for_each(|_| scope.spawn_fifo(ask)));
    }
}
