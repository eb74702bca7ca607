//! `#[shared_cached]` runs the body once for concurrent calls with one key.

use std::hash::{Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Barrier};
use std::task::{Context, Waker};
use std::thread;

use errframe::{Maybe, bail, just, shared_cached, try_};

use crate::support::{Count, Task, functions, pause};

fn on_threads<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<thread::Result<T>> {
    thread::scope(|scope| {
        let work = &work;
        let threads = Vec::from_iter((0..count).map(|n| scope.spawn(move || work(n))));
        threads.into_iter().map(|thread| thread.join()).collect()
    })
}

/// A key that counts its comparisons. While nothing is stored, each is a caller that has found
/// the run in flight, and will wait for it.
#[derive(Clone)]
struct Watched(&'static Count);

impl Watched {
    fn await_waiters(&self, count: usize) {
        while self.0.get() < count {
            thread::yield_now();
        }
    }
}

impl Hash for Watched {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl PartialEq for Watched {
    fn eq(&self, _: &Self) -> bool {
        self.0.add() > 0
    }
}

impl Eq for Watched {}

#[test]
fn threads_that_miss_one_key_share_a_run_even_if_it_is_not_stored() {
    static WAITERS: Count = Count::new();
    #[shared_cached(cache_if = Result::is_ok, handle = cache)]
    fn load(key: Watched) -> Maybe {
        key.await_waiters(7);
        bail!("down")
    }
    let call = |n| try_!(load(Watched(&WAITERS)), "caller {n}").unwrap_err();
    let errors = Vec::from_iter(on_threads(8, call).into_iter().map(Result::unwrap));
    for (n, error) in errors.iter().enumerate() {
        assert_eq!(format!("{error:#}"), format!("caller {n}: down"));
        assert!(error.same_origin(&errors[0]) && error.frames().len() == 2);
    }
    assert_eq!((cache().stats().misses, cache().stats().hits, cache().len()), (1, 7, 0));
}

#[test]
fn threads_that_miss_different_keys_run_at_once() {
    static ALL_INSIDE: Barrier = Barrier::new(8);
    #[shared_cached(capacity = 8)]
    fn square(n: usize) -> usize {
        ALL_INSIDE.wait();
        n * n
    }
    for (n, result) in on_threads(8, square).into_iter().enumerate() {
        assert_eq!([result.unwrap(), square(n)], [n * n; 2]);
    }
}

#[test]
fn a_waiting_thread_takes_over_after_a_panic() {
    static WAITERS: Count = Count::new();
    static RUNS: Count = Count::new();
    #[shared_cached]
    fn load(key: Watched) -> usize {
        key.await_waiters(3);
        assert!(RUNS.add() > 1, "the first run panics");
        RUNS.get()
    }
    let results = on_threads(4, |_| load(Watched(&WAITERS)));
    assert_eq!(Vec::from_iter(results.into_iter().flatten()), [2, 2, 2]);
}

#[test]
fn tasks_wait_without_blocking_and_each_adds_its_own_path() {
    #[shared_cached]
    async fn load() -> Maybe {
        pause().await;
        bail!("down")
    }
    async fn follow() -> Maybe {
        just!(load().await);
        Ok(())
    }
    let (leader, mut waiter) = (Task::start(load()), Task::start(follow()));
    assert!(waiter.poll().is_pending() && !waiter.was_woken());
    let led = leader.finish().unwrap_err();
    assert!(waiter.was_woken());
    let followed = waiter.finish().unwrap_err();
    assert!(followed.same_origin(&led));
    assert_eq!((functions(&led), functions(&followed)), (vec!["load"], vec!["follow", "load"]));
}

#[test]
fn a_waiting_task_takes_over_after_a_cancellation_or_a_panic() {
    static RUNS: Count = Count::new();
    #[shared_cached]
    async fn load() -> usize {
        let run = RUNS.add();
        pause().await;
        assert!(run != 2, "the second run panics");
        run
    }
    let [first, mut second, mut third, mut fourth] = [(); 4].map(|()| Task::start(load()));
    drop(first);
    assert!(second.was_woken() && third.was_woken());
    assert!(second.poll().is_pending() && third.poll().is_pending());
    assert!(catch_unwind(AssertUnwindSafe(|| second.finish())).is_err());
    assert!(third.poll().is_pending() && fourth.poll().is_pending());
    assert_eq!([third.finish(), fourth.finish(), RUNS.get()], [3; 3]);
}

#[test]
fn a_cancelled_waiter_disturbs_no_one() {
    static RUNS: Count = Count::new();
    #[shared_cached]
    async fn load() -> usize {
        pause().await;
        RUNS.add()
    }
    let [leader, cancelled, waiter] = [(); 3].map(|()| Task::start(load()));
    drop(cancelled);
    assert_eq!([leader.finish(), waiter.finish()], [1, 1]);
}

#[test]
fn a_waiter_from_before_an_invalidation_gets_the_result() {
    static RUNS: Count = Count::new();
    #[shared_cached(handle = cache)]
    async fn load() -> usize {
        pause().await;
        RUNS.add()
    }
    let [leader, waiter] = [(); 2].map(|()| Task::start(load()));
    thread::spawn(|| cache().clear()).join().unwrap();
    assert_eq!([leader.finish(), waiter.finish(), cache().len()], [1, 1, 0]);
}

#[test]
fn waiters_are_released_if_the_result_cannot_be_cloned() {
    static CLONES: Count = Count::new();
    struct Brittle;
    impl Clone for Brittle {
        fn clone(&self) -> Self {
            assert!(CLONES.add() > 1, "the first clone panics");
            Brittle
        }
    }
    #[shared_cached(capacity = 0)]
    async fn load() -> Brittle {
        pause().await;
        Brittle
    }
    let [leader, mut waiter] = [(); 2].map(|()| Task::start(load()));
    assert!(catch_unwind(AssertUnwindSafe(|| leader.finish())).is_err());
    assert!(waiter.was_woken() && waiter.poll().is_pending());
    waiter.finish();
}

#[test]
fn a_result_that_another_thread_invalidates_in_flight_is_not_stored() {
    static MEETING: Barrier = Barrier::new(2);
    #[shared_cached(skip(is_slow), handle = cache)]
    fn load(is_slow: bool) -> bool {
        if is_slow {
            MEETING.wait();
            MEETING.wait();
        }
        is_slow
    }
    for invalidate in [|| _ = cache().invalidate(&()), || cache().clear()] {
        let leader = thread::spawn(|| load(true));
        MEETING.wait();
        invalidate();
        MEETING.wait();
        assert_eq!([leader.join().unwrap(), load(false)], [true, false]);
        cache().clear();
    }
}

#[test]
fn a_cancelled_waiter_lets_go_of_its_waker() {
    #[shared_cached]
    async fn fetch() {
        pause().await;
    }
    let _leader = Task::start(fetch());
    let wakes = Arc::new(Count::new());
    let waker = Waker::from(Arc::clone(&wakes));
    assert!(Box::pin(fetch()).as_mut().poll(&mut Context::from_waker(&waker)).is_pending());
    drop(waker);
    assert_eq!(Arc::strong_count(&wakes), 1);
}
