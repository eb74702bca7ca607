//! Timeouts and cancellations, on both of tokio's runtimes.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use errframe::{Cache, ErrorKind, Maybe, bail, shared_cached};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use tokio::time::{Instant, sleep, timeout};

use crate::support::{Count, Task, pause};

const MILLISECOND: Duration = Duration::from_millis(1);

/// Takes 200 ms, except that its first run hangs.
async fn hangs_once(runs: &Count) -> Maybe {
    sleep(if runs.add() == 1 { Duration::MAX } else { 200 * MILLISECOND }).await;
    Ok(())
}

/// Makes the `n`th of calls that come every 37 ms with a timeout of 300 ms, and returns when it
/// succeeded.
async fn impatient(n: u32, call: impl Future<Output = Maybe>) -> Option<Duration> {
    let start = Instant::now();
    sleep(37 * n * MILLISECOND).await;
    timeout(300 * MILLISECOND, call).await.ok().map(|_| start.elapsed())
}

#[tokio::test(start_paused = true)]
async fn a_hung_run_is_taken_over_by_the_task_with_most_time_left() {
    static RUNS: Count = Count::new();
    #[shared_cached]
    async fn fetch() -> Maybe {
        hangs_once(&RUNS).await
    }
    let tasks = (0..150).map(|n| tokio::spawn(impatient(n, fetch())));
    let results = futures::future::join_all(tasks).await;
    let first = results.into_iter().filter_map(Result::unwrap).min();
    assert_eq!((first, RUNS.get()), (Some(500 * MILLISECOND), 2));
}

#[tokio::test(start_paused = true)]
async fn the_cache_fills_even_if_the_oldest_call_is_always_polled_first() {
    let (cache, runs) = (Cache::new(), Count::new());
    // For so few futures, `join_all` polls them all in order, whichever was woken.
    let calls = (0..28).map(|n| impatient(n, cache.get_or_await(&(), hangs_once(&runs))));
    let first = futures::future::join_all(calls).await.into_iter().flatten().min();
    assert_eq!((first, runs.get()), (Some(570 * MILLISECOND), 4));
}

#[tokio::test(start_paused = true)]
async fn the_cache_fills_at_every_gap_between_calls() {
    for gap in (20..300).step_by(7).chain(151..200) {
        let (cache, runs) = (Cache::new(), Count::new());
        let call = async |n: u32| {
            sleep(gap * n * MILLISECOND).await;
            timeout(300 * MILLISECOND, cache.get_or_await(&(), hangs_once(&runs))).await.is_ok()
        };
        let succeeded = futures::future::join_all((0..25).map(call)).await;
        assert!(succeeded[24] && runs.get() <= 5, "{} runs, {gap} ms apart", runs.get());
    }
}

#[tokio::test(start_paused = true)]
async fn a_patient_call_is_not_starved_by_those_that_time_out() {
    #[shared_cached]
    async fn fetch() -> Maybe {
        sleep(400 * MILLISECOND).await;
        Ok(())
    }
    let hasty = (0..300).map(|n| tokio::spawn(impatient(n, fetch())));
    let _hasty = Vec::from_iter(hasty);
    sleep(10 * MILLISECOND).await;
    assert!(timeout(3000 * MILLISECOND, fetch()).await.is_ok());
}

#[tokio::test(start_paused = true)]
async fn calls_do_not_queue_behind_a_body_that_panics() {
    #[shared_cached]
    async fn fetch() {
        sleep(100 * MILLISECOND).await;
        std::panic::resume_unwind(Box::new(()));
    }
    let call = async |n: u32| {
        sleep(10 * n * MILLISECOND).await;
        let start = Instant::now();
        assert!(tokio::spawn(fetch()).await.is_err());
        start.elapsed()
    };
    let slowest = futures::future::join_all((0..1000).map(call)).await.into_iter().max();
    assert!(slowest < Some(1000 * MILLISECOND), "{slowest:?}");
}

const KEYS: usize = 6;

struct Service {
    cache: Cache<usize, (usize, u64)>,
    versions: [AtomicU64; KEYS],
    /// For each key, a version whose invalidation has returned. No later call may see an older one.
    floors: [AtomicU64; KEYS],
}

impl Service {
    async fn fetch(&self, key: usize, delay: u32, needs: Option<usize>) -> Maybe<(usize, u64)> {
        let body = async {
            let version = self.versions[key].load(SeqCst);
            sleep(delay * MILLISECOND).await;
            if let Some(other) = needs {
                self.fetch_boxed(other, delay).await?;
            }
            if delay == 1 {
                bail!(kind: ErrorKind::TimedOut, "down");
            }
            Ok((key, version))
        };
        self.cache.get_or_await(&key, body).await
    }

    fn fetch_boxed(
        &self,
        key: usize,
        delay: u32,
    ) -> futures::future::BoxFuture<'_, Maybe<(usize, u64)>> {
        Box::pin(self.fetch(key, delay, None))
    }

    async fn client(self: Arc<Self>, seed: u8) {
        let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
        let mut below = |end: usize| rng.next_u32() as usize % end;
        for _ in 0..100 {
            let key = below(KEYS);
            if below(8) == 0 {
                let version = self.versions[key].fetch_add(1, SeqCst) + 1;
                self.cache.invalidate(&key);
                self.floors[key].fetch_max(version, SeqCst);
                continue;
            }
            let floor = self.floors[key].load(SeqCst);
            let call = self.fetch(key, below(4) as u32, (below(3) == 0).then(|| below(KEYS)));
            // With no timeout, a lost wake-up would hang the test.
            let patience = [Duration::ZERO, MILLISECOND, 3 * MILLISECOND, Duration::MAX][below(4)];
            match timeout(patience, call).await {
                Ok(Ok((answered, version))) => assert!(answered == key && version >= floor),
                Ok(Err(error)) => {
                    assert!([ErrorKind::Cycle, ErrorKind::TimedOut].contains(&error.kind()));
                }
                Err(_) => {}
            }
        }
    }
}

async fn stress(single_flight: bool) {
    let cache = Cache::builder()
        .capacity(KEYS - 2)
        .ttl(MILLISECOND)
        .stale_if_error(3 * MILLISECOND)
        .single_flight(single_flight)
        .build();
    let (versions, floors) = Default::default();
    let service = Arc::new(Service { cache, versions, floors });
    let clients = (0..48).map(|seed| tokio::spawn(Arc::clone(&service).client(seed)));
    for (n, client) in Vec::from_iter(clients).into_iter().enumerate() {
        if n % 4 == 3 {
            sleep(5 * MILLISECOND).await;
            client.abort();
        }
        if let Err(error) = client.await {
            assert!(error.is_cancelled(), "{error}");
        }
    }
    for key in 0..KEYS {
        service.cache.invalidate(&key);
        assert_eq!(service.fetch(key, 0, None).await.unwrap().0, key);
    }
    assert!(service.cache.len() <= KEYS - 2);
}

#[tokio::test]
async fn every_call_ends_on_the_current_thread_runtime() {
    tokio::join!(stress(true), stress(false));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn every_call_ends_on_the_multi_thread_runtime() {
    tokio::join!(stress(true), stress(false));
}

#[test]
fn a_cancelled_body_is_dropped_before_a_waiting_call_is_woken() {
    static WAITER: std::sync::Mutex<Option<Task<'static, ()>>> = std::sync::Mutex::new(None);
    static WOKEN_EARLY: AtomicBool = AtomicBool::new(true);
    struct LockFile;
    impl Drop for LockFile {
        fn drop(&mut self) {
            if let Some(waiter) = &*WAITER.lock().unwrap() {
                WOKEN_EARLY.store(waiter.was_woken(), SeqCst);
            }
        }
    }
    #[shared_cached]
    async fn build() {
        let _lock = LockFile;
        pause().await;
    }
    let leader = Task::start(build());
    *WAITER.lock().unwrap() = Some(Task::start(build()));
    drop(leader);
    let waiter = WAITER.lock().unwrap().take().unwrap();
    assert!(waiter.was_woken() && !WOKEN_EARLY.load(SeqCst));
}

#[test]
fn impatient_calls_do_not_make_every_patient_one_run() {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
    use std::time::Duration;

    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_time().start_paused(true).build().unwrap().block_on(async {
        let pause = |millis| tokio::time::sleep(Duration::from_millis(millis));
        let shared = Arc::new((errframe::Cache::<u8, ()>::new(), AtomicU32::new(0)));
        let call = |limit| {
            let shared = Arc::clone(&shared);
            tokio::spawn(tokio::time::timeout(Duration::from_millis(limit), async move {
                let body = async {
                    pause(2000).await;
                    shared.1.fetch_add(1, Relaxed);
                    Ok(())
                };
                shared.0.get_or_await(&0, body).await
            }))
        };
        call(300);
        pause(1).await;
        let patient = Vec::from_iter((0..100).map(|_| call(1_000_000)));
        for _ in 0..40 {
            pause(130).await;
            call(300);
        }
        for call in patient {
            call.await.unwrap().unwrap().unwrap();
        }
        assert_eq!(shared.1.load(Relaxed), 1);
    });
}
