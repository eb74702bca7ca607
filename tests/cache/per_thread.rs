//! What only `#[thread_local_cached]` does.

use std::rc::Rc;
use std::sync::{Arc, Barrier, mpsc};
use std::thread;

use errframe::{ErrorKind, Maybe, thread_local_cached};
use futures::executor::block_on;

use crate::heap::without_leaks;
use crate::support::{Count, Task, pause};

#[test]
fn each_thread_has_its_own_results_and_handle() {
    static RUNS: Count = Count::new();
    #[thread_local_cached(handle = cache)]
    fn number(_: Rc<str>) -> Rc<usize> {
        Rc::new(RUNS.add())
    }
    assert_eq!(*number("a".into()), 1);
    let handle = cache();
    let other = thread::spawn(move || {
        assert!(handle.is_empty());
        assert_eq!([*number("a".into()), *number("a".into())], [2, 2]);
        handle.clear();
    });
    other.join().unwrap();
    assert_eq!((*number("a".into()), cache().stats().hits), (1, 1));
}

#[test]
fn results_are_dropped_when_their_thread_ends() {
    #[thread_local_cached]
    fn hold<const N: u8>(token: &Arc<()>) -> Arc<()> {
        Arc::clone(token)
    }
    let token = Arc::new(());
    let lent = Arc::clone(&token);
    thread::spawn(move || drop((hold::<1>(&lent), hold::<2>(&lent)))).join().unwrap();
    assert_eq!(Arc::strong_count(&token), 1);
}

#[test]
fn interleaved_calls_each_run_and_the_first_to_finish_is_stored() {
    static RUNS: Count = Count::new();
    #[thread_local_cached(handle = cache)]
    async fn fetch() -> Maybe<usize> {
        let run = RUNS.add();
        pause().await;
        Ok(run)
    }
    let [first, second, third] = [(); 3].map(|()| Task::start(fetch()));
    drop(first);
    assert_eq!([third.finish().unwrap(), second.finish().unwrap()], [3, 2]);
    assert_eq!((block_on(fetch()).unwrap(), cache().len()), (3, 1));
}

#[test]
fn a_future_that_moves_to_another_thread_gives_its_result_and_stores_nothing() {
    static RUNS: Count = Count::new();
    #[thread_local_cached(handle = cache)]
    async fn fetch() -> Maybe<usize> {
        pause().await;
        Ok(RUNS.add())
    }
    let task = Task::start(fetch());
    let other = thread::spawn(move || (task.finish().unwrap(), cache().len()));
    assert_eq!(other.join().unwrap(), (1, 0));
    assert_eq!([block_on(fetch()).unwrap(), block_on(fetch()).unwrap()], [2, 2]);
}

#[test]
fn keys_of_futures_that_moved_away_do_not_pile_up() {
    #[thread_local_cached]
    async fn fetch(_: u32, _: Arc<()>) {
        pause().await;
    }
    let token = Arc::new(());
    for batch in 0..50_u32 {
        let start = |n: u32| Task::start(fetch(batch * 10 + n, Arc::clone(&token)));
        let tasks = Vec::from_iter((0..10).map(start));
        thread::spawn(move || drop(tasks)).join().unwrap();
    }
    assert!(Arc::strong_count(&token) < 60);
}

#[test]
fn a_future_is_send_even_if_its_key_and_result_are_not() {
    #[thread_local_cached(key: Rc<str> = name.into())]
    async fn share(name: &str) -> Rc<str> {
        pause().await;
        name.into()
    }
    assert_eq!(&*Task::start(share("a")).finish(), "a");
}

#[test]
fn a_value_dropped_as_its_thread_ends_can_call_the_function() {
    struct Farewell(mpsc::Sender<u8>);
    impl Drop for Farewell {
        fn drop(&mut self) {
            self.0.send(make(7, None).0).unwrap();
        }
    }
    #[thread_local_cached(skip(answers))]
    fn make(n: u8, answers: Option<mpsc::Sender<u8>>) -> (u8, Option<Rc<Farewell>>) {
        (n, answers.map(|answers| Rc::new(Farewell(answers))))
    }
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || drop(make(1, Some(sender)))).join().unwrap();
    assert_eq!(receiver.try_recv(), Ok(7));
}

#[test]
fn deep_runs_and_calls_from_destructors_leave_nothing_behind() {
    #[thread_local_cached]
    fn depth(n: u8) -> u8 {
        if n == 0 { 0 } else { depth(n - 1) + 1 }
    }
    struct Last;
    impl Drop for Last {
        fn drop(&mut self) {
            assert_eq!(depth(20), 20);
        }
    }
    thread_local!(static BEFORE: Last = const { Last });
    thread_local!(static AFTER: Last = const { Last });
    // Whatever the order of destructors, one of them runs after the cache has gone.
    without_leaks(|_| {
        BEFORE.with(|_| assert_eq!(depth(20), 20));
        AFTER.with(|_| ());
    });
}

#[test]
fn a_cycle_is_seen_after_the_caches_have_gone() {
    #[thread_local_cached]
    fn aside() {}
    #[thread_local_cached]
    fn circle() -> Maybe {
        aside();
        circle()
    }
    struct Last;
    impl Drop for Last {
        fn drop(&mut self) {
            assert_eq!(circle().unwrap_err().kind(), ErrorKind::Cycle);
        }
    }
    thread_local!(static BEFORE: Last = const { Last });
    thread_local!(static AFTER: Last = const { Last });
    without_leaks(|_| {
        BEFORE.with(|_| drop(circle()));
        AFTER.with(|_| ());
    });
}

#[test]
fn threads_that_miss_one_key_each_run_it_at_once() {
    static ALL_INSIDE: Barrier = Barrier::new(8);
    #[thread_local_cached]
    fn own_id() -> thread::ThreadId {
        ALL_INSIDE.wait();
        thread::current().id()
    }
    for thread in [(); 8].map(|()| thread::spawn(|| [own_id(), own_id()])) {
        let id = thread.thread().id();
        assert_eq!(thread.join().unwrap(), [id; 2]);
    }
}
