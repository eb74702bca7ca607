//! A run that nobody polls holds no call for ever, and one that is only slow is shared.

use std::time::Duration;

use errframe::{Cache, Maybe, shared_cached};
use futures::executor::block_on;
use futures::{FutureExt, StreamExt, stream};
use tokio::time::sleep;

use crate::support::{Count, Task, pause};

#[tokio::test]
async fn a_loop_can_await_a_key_that_its_stream_has_buffered() {
    #[shared_cached]
    async fn fetch(key: u64) -> Maybe<u64> {
        for _ in 0..=key * 3 {
            tokio::task::yield_now().await;
        }
        Ok(key)
    }
    let (mut keys, mut seen) = (stream::iter(0..4).map(fetch).buffered(2), vec![]);
    while let Some(key) = keys.next().await {
        seen.push(fetch(key.unwrap() + 1).await.unwrap());
    }
    assert_eq!(seen, [1, 2, 3, 4]);
}

#[test]
fn a_future_that_is_kept_holds_up_no_other_thread() {
    let cache = Cache::new();
    let kept = Task::start(cache.get_or_await(&(), pause().map(|()| Ok(1))));
    let other = || block_on(cache.get_or_await(&(), async { Ok(2) })).unwrap();
    assert_eq!(std::thread::scope(|scope| scope.spawn(other).join().unwrap()), 2);
    assert_eq!([kept.finish().unwrap(), cache.get(&()).unwrap().unwrap()], [1, 2]);
}

#[tokio::test]
async fn a_call_can_block_the_thread_of_the_run_that_it_waits_for() {
    let cache = Cache::new();
    let awaiting = cache.get_or_await(&(), sleep(Duration::from_millis(5)).map(|()| Ok(1)));
    let (first, second) = tokio::join!(awaiting, async { cache.get_or_run(&(), || Ok(2)) });
    assert_eq!([first.unwrap(), second.unwrap()], [1, 2]);
}

#[tokio::test]
async fn a_slow_run_is_shared_even_if_its_executor_stalls() {
    let (cache, runs) = (Cache::new(), Count::new());
    let body = || sleep(Duration::from_millis(2000)).map(|()| Ok(runs.add()));
    let stall = async {
        sleep(Duration::from_millis(30)).await;
        std::thread::sleep(Duration::from_millis(1300));
    };
    let calls = futures::future::join_all([(); 3].map(|()| cache.get_or_await(&(), body())));
    assert!(tokio::join!(calls, stall).0.into_iter().all(|result| result.unwrap() == 1));
}

#[test]
fn a_slow_blocking_run_is_shared() {
    let (cache, runs) = (Cache::new(), Count::new());
    let body = || {
        std::thread::sleep(Duration::from_millis(1500));
        Ok(runs.add())
    };
    let call = || assert_eq!(cache.get_or_run(&(), body).unwrap(), 1);
    std::thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(call)));
}
