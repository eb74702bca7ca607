//! Cycles whose runs are on different threads or tasks.

use std::sync::Barrier;
use std::task::Poll;
use std::thread;

use errframe::{Cache, ErrorKind, Maybe, just, shared_cached, thread_local_cached};
use futures::FutureExt;
use futures::future::BoxFuture;

use crate::support::{Count, Task, functions, pause};

#[test]
fn two_threads_that_start_at_either_end_get_a_cycle() {
    static BOTH_INSIDE: Barrier = Barrier::new(2);
    #[shared_cached]
    fn a() -> Maybe<u8> {
        BOTH_INSIDE.wait();
        Ok(just!(b()))
    }
    #[shared_cached]
    fn b() -> Maybe<u8> {
        BOTH_INSIDE.wait();
        Ok(just!(a()))
    }
    let threads = [thread::spawn(a), thread::spawn(b)];
    let errors = threads.map(|thread| thread.join().unwrap().unwrap_err());
    assert!(errors[0].same_origin(&errors[1]) && errors[0].kind() == ErrorKind::Cycle);
    assert!(functions(&errors[0]) == ["a", "b", "a"] || functions(&errors[1]) == ["b", "a", "b"]);
}

#[test]
fn a_ring_of_threads_through_both_kinds_of_cache_gets_a_cycle() {
    static ALL_INSIDE: Barrier = Barrier::new(5);
    #[shared_cached]
    fn node(n: u8) -> Maybe {
        ALL_INSIDE.wait();
        edge(n)
    }
    #[thread_local_cached]
    fn edge(n: u8) -> Maybe {
        node((n + 1) % 5)
    }
    for thread in [0, 1, 2, 3, 4].map(|n| thread::spawn(move || node(n))) {
        assert_eq!(thread.join().unwrap().unwrap_err().kind(), ErrorKind::Cycle);
    }
}

#[test]
fn thread_local_cycles_on_two_threads_are_separate() {
    static BOTH_INSIDE: Barrier = Barrier::new(2);
    #[thread_local_cached]
    fn side(left: bool) -> Maybe<u8> {
        BOTH_INSIDE.wait();
        Ok(just!(side(!left)))
    }
    for thread in [true, false].map(|left| thread::spawn(move || side(left))) {
        let error = thread.join().unwrap().unwrap_err();
        assert_eq!((error.kind(), error.frames().len()), (ErrorKind::Cycle, 3));
    }
}

#[test]
fn threads_on_a_cycle_that_cannot_fail_run_the_body_again() {
    static BOTH_INSIDE: Barrier = Barrier::new(2);
    static RUNS: Count = Count::new();
    #[shared_cached]
    fn side(left: bool) -> u8 {
        if RUNS.add() > 2 {
            return 0;
        }
        BOTH_INSIDE.wait();
        side(!left) + 1
    }
    let threads = [true, false].map(|left| thread::spawn(move || side(left)));
    assert_eq!(threads.map(|thread| thread.join().unwrap()).iter().sum::<u8>(), 1 + 2);
}

#[test]
fn tasks_that_start_at_either_end_get_a_cycle() {
    #[shared_cached]
    async fn side(left: bool) -> Maybe<u8> {
        pause().await;
        Ok(just!(Box::pin(side(!left)).await))
    }
    let [mut left, right] = [true, false].map(|left| Task::start(side(left)));
    // A second poll replaces the wait that the first one began.
    assert!(left.poll().is_pending() && left.poll().is_pending());
    assert_eq!(right.finish().unwrap_err().kind(), ErrorKind::Cycle);
    let error = left.finish().unwrap_err();
    assert_eq!((error.kind(), error.frames().len()), (ErrorKind::Cycle, 3));
}

#[test]
fn a_wait_that_was_given_up_is_no_part_of_a_cycle() {
    #[shared_cached]
    async fn side(impatient: bool) -> Maybe<u8> {
        if impatient {
            let mut wait = Box::pin(side(false));
            assert!((0..2).all(|_| wait.as_mut().now_or_never().is_none()));
            drop(wait);
            pause().await;
            return Ok(1);
        }
        pause().await;
        Ok(just!(Box::pin(side(true)).await) + 1)
    }
    let [mut patient, impatient] = [false, true].map(|flag| Task::start(side(flag)));
    assert!(patient.poll().is_pending());
    assert_eq!([impatient.finish().unwrap(), patient.finish().unwrap()], [1, 2]);
}

#[test]
fn a_call_that_began_to_wait_outside_a_run_gets_a_cycle_once_that_run_awaits_it() {
    let cache = Cache::<u8, u8>::new();
    let (send, receive) = futures::channel::oneshot::channel::<BoxFuture<'_, Maybe<u8>>>();
    let run = Task::start(cache.get_or_await(&1, async { receive.await?.await }));
    let mut waiting = cache.get_or_await(&1, async { Ok(2) }).boxed();
    assert!((&mut waiting).now_or_never().is_none());
    assert!(send.send(waiting).is_ok());
    assert_eq!(run.finish().unwrap_err().kind(), ErrorKind::Cycle);
}

#[test]
fn a_run_waits_for_another_until_the_last_of_its_calls_gives_up() {
    for (given_up, expected) in [(1, Some(ErrorKind::Cycle)), (2, None)] {
        let cache = Cache::<char, ()>::new();
        let mut b = Task::start(cache.get_or_await(&'b', async {
            pause().await;
            cache.get_or_await(&'a', async { Ok(()) }).await
        }));
        let _a = Task::start(cache.get_or_await(&'a', async {
            let wait_for_b = || Task::start(cache.get_or_await(&'b', async { Ok(()) }));
            let mut calls = vec![wait_for_b(), wait_for_b()];
            calls.truncate(2 - given_up);
            std::future::pending().await
        }));
        let kind = b.poll().map(|result| result.unwrap_err().kind());
        assert_eq!(kind, expected.map_or(Poll::Pending, Poll::Ready));
    }
}

#[test]
fn a_cycle_that_crosses_into_a_pool_does_not_grow() {
    #[errframe::shared_cached(handle = results)]
    fn ring(key: u32) -> errframe::Maybe {
        errframe::just!(rayon::join(|| ring(1 - key), || ()).0, "{key}");
        Ok(())
    }

    let frames = |key| ring(key).unwrap_err().frames().len();
    let first = frames(0);
    for turn in 1..=10 {
        results().invalidate(&(turn % 2));
        assert_eq!(frames(turn % 2), first);
    }
}
