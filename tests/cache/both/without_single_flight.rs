//! `single_flight = false`.

use errframe::Maybe;
use futures::StreamExt;
use rayon::prelude::*;

use super::cached;
use crate::support::{Count, Task, pause};

#[test]
fn rayon_can_run_a_call_on_top_of_a_body_with_the_same_key() {
    #[cached(single_flight = false, handle = cache)]
    fn total(key: u64) -> Maybe<u64> {
        let slowly = |n| {
            std::thread::yield_now();
            n + key
        };
        Ok((0..64_u64).into_par_iter().map(slowly).sum())
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap();
    for _ in 0..10 {
        pool.broadcast(|_| cache().clear());
        let check = |n: u64| assert_eq!(total(n % 3).unwrap(), 2016 + 64 * (n % 3));
        pool.install(|| (0..256_u64).into_par_iter().for_each(check));
    }
}

#[test]
fn a_loop_can_ask_for_a_key_that_its_stream_has_buffered() {
    #[cached(single_flight = false)]
    async fn fetch(key: u8) -> Maybe<u8> {
        for _ in 0..=key {
            pause().await;
        }
        Ok(key)
    }
    let mut task = Task::start(async {
        let (mut stream, mut seen) = (futures::stream::iter(0..4).map(fetch).buffered(3), vec![]);
        while let Some(key) = stream.next().await {
            seen.push(fetch(key.unwrap() + 1).await.unwrap());
        }
        seen
    });
    let seen = (0..100).find_map(|_| match task.poll() {
        std::task::Poll::Ready(seen) => Some(seen),
        std::task::Poll::Pending => None,
    });
    assert_eq!(seen, Some(vec![1, 2, 3, 4]));
}

#[test]
fn a_call_for_its_own_key_recurses() {
    static RUNS: Count = Count::new();
    #[cached(single_flight = false)]
    fn retry() -> Maybe<usize> {
        if RUNS.add() < 3 { Ok(retry()? + 10) } else { Ok(0) }
    }
    assert_eq!([retry().unwrap(), retry().unwrap(), RUNS.get()], [20, 20, 3]);
}

#[test]
fn the_first_result_is_stored_unless_it_was_invalidated() {
    static RUNS: Count = Count::new();
    #[cached(single_flight = false, handle = cache)]
    async fn version() -> usize {
        let version = RUNS.add();
        pause().await;
        version
    }
    let old = [(); 2].map(|()| Task::start(version()));
    cache().invalidate(&());
    let [third, fourth] = [(); 2].map(|()| Task::start(version()));
    assert_eq!((old.map(Task::finish), cache().len()), ([1, 2], 0));
    assert_eq!([fourth.finish(), third.finish()], [4, 3]);
    assert_eq!((futures::executor::block_on(version()), cache().len()), (4, 1));
}
