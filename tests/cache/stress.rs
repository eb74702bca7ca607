//! Calls, panics, cancellations and invalidations at once, on eight threads.

use std::panic::{catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::thread;

use errframe::{ErrorKind, Maybe, just, shared_cached};
use futures::FutureExt;
use futures::executor::block_on;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::support::pause;

const KEYS: usize = 100;
const CAPACITY: usize = 64;

/// The data behind the caches: a version for each key.
static SOURCE: [AtomicU64; KEYS] = [const { AtomicU64::new(0) }; KEYS];
/// For each key, a version whose invalidation has returned. No later call may see an older one.
static FLOOR: [AtomicU64; KEYS] = [const { AtomicU64::new(0) }; KEYS];

/// What a body does besides reading its version.
#[derive(Clone, Copy)]
enum Twist {
    Nothing,
    Panic,
    /// Calls for another key, which makes waits inside runs, and sometimes cycles.
    Need(usize),
}

#[shared_cached(capacity = CAPACITY, skip(twist), cache_if = Result::is_ok, handle = blocking)]
fn read(key: usize, twist: Twist) -> Maybe<(usize, u64)> {
    let version = SOURCE[key].load(SeqCst);
    thread::yield_now();
    match twist {
        Twist::Nothing => {}
        Twist::Panic => resume_unwind(Box::new(())),
        Twist::Need(other) => _ = just!(read(other, Twist::Nothing)),
    }
    Ok((key, version))
}

#[shared_cached(capacity = CAPACITY, skip(twist), handle = awaiting)]
async fn fetch(key: usize, twist: Twist) -> Maybe<(usize, u64)> {
    let version = SOURCE[key].load(SeqCst);
    pause().await;
    thread::yield_now();
    match twist {
        Twist::Nothing => {}
        Twist::Panic => resume_unwind(Box::new(())),
        Twist::Need(other) => _ = Box::pin(fetch(other, Twist::Nothing)).await,
    }
    Ok((key, version))
}

fn work(seed: u8) {
    let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    let mut below = |end: usize| rng.next_u32() as usize % end;
    for _ in 0..3000 {
        // Half the calls crowd on a few keys; the rest force evictions.
        let spread = [3, KEYS][below(2)];
        let key = below(spread);
        let twist = [Twist::Nothing, Twist::Panic, Twist::Need(below(3))][below(3)];
        let floor = FLOOR[key].load(SeqCst);
        let result = match below(1000) {
            0..350 => catch_unwind(|| read(key, twist)).ok(),
            350..700 => catch_unwind(|| block_on(fetch(key, twist))).ok(),
            700..800 => fetch(key, twist).now_or_never(),
            choice => {
                let version = SOURCE[key].fetch_add(1, SeqCst) + 1;
                if choice == 800 {
                    blocking().clear();
                    awaiting().clear();
                } else {
                    blocking().invalidate(&key);
                    awaiting().invalidate(&key);
                }
                FLOOR[key].fetch_max(version, SeqCst);
                None
            }
        };
        match result {
            Some(Ok((answered, version))) => assert!(answered == key && version >= floor),
            Some(Err(error)) => assert_eq!(error.kind(), ErrorKind::Cycle),
            None => {}
        }
        assert!(blocking().len() <= CAPACITY && awaiting().len() <= CAPACITY);
    }
}

#[test]
fn every_call_ends_and_none_sees_a_value_from_before_an_invalidation() {
    thread::scope(|scope| (0..8).for_each(|seed| _ = scope.spawn(move || work(seed))));
    let counted = blocking().len();
    assert_eq!((0..KEYS).filter(|key| blocking().invalidate(key)).count(), counted);
}
