//! A cached failure can be rethrown for ever without the heap growing.
#![allow(unconditional_recursion, reason = "the cache ends it with a `Cycle`")]

#[path = "support/heap.rs"]
mod heap;

use std::panic::Location;
use std::sync::{Arc, Barrier, Mutex};

use errframe::{ErrorKind, Maybe, bail, just, shared_cached, thread_local_cached, try_};
use heap::{Account, without_leaks};

fn origin() -> Maybe<u32> {
    bail!(kind: ErrorKind::Unimplemented, "not implemented")
}

#[thread_local_cached]
fn per_thread() -> Maybe<u32> {
    Ok(just!(origin()))
}

#[shared_cached(error_ttl = std::time::Duration::MAX)]
fn per_process() -> Maybe<u32> {
    Ok(just!(origin()))
}

fn through_three_callers(cached: fn() -> Maybe<u32>) -> Maybe<u32> {
    let inner = || try_!(cached());
    let middle = || try_!(inner(), "in the middle");
    try_!(middle())
}

/// A miss takes too long in a debug build to make a million.
const MISSES: u32 = if cfg!(debug_assertions) { 50_000 } else { 1_000_000 };

fn growth<R>(account: &Account, call: impl Fn() -> R) -> isize {
    growth_in(1_000_000, account, call)
}

/// Returns how far the live heap grows between the 1,000th call and the last.
fn growth_in<R>(calls: u32, account: &Account, call: impl Fn() -> R) -> isize {
    (0..1_000).for_each(|_| drop(call()));
    let early = account.live_bytes();
    assert_ne!(early, 0, "the stored failure is counted");
    (1_000..calls).for_each(|_| drop(call()));
    account.live_bytes().cast_signed() - early.cast_signed()
}

fn check_flat(account: &Account, cached: fn() -> Maybe<u32>) {
    let report = || format!("{:?}", through_three_callers(cached).unwrap_err());
    // The first call's report lacks the line that says where the stored part begins.
    report();
    let first = report();
    assert_eq!(growth(account, || through_three_callers(cached)), 0);
    assert_eq!(report(), first);
    assert_eq!(through_three_callers(cached).unwrap_err().frames().len(), 5);
}

#[test]
fn a_million_rethrows_leave_the_heap_and_the_report_as_they_were() {
    without_leaks(|account| check_flat(account, per_thread));
}

#[test]
fn several_threads_each_stay_flat_and_free_their_cache_when_they_end() {
    let together = Barrier::new(4);
    Account::open().on_threads(4, || {
        without_leaks(|account| {
            together.wait();
            check_flat(account, per_thread);
        });
    });
}

#[test]
fn several_threads_rethrowing_one_failure_each_stay_flat_and_leave_nothing() {
    Account::open().on_threads(1, || assert!(per_process().is_err()));
    let together = Barrier::new(4);
    Account::open().on_threads(4, || {
        without_leaks(|account| {
            together.wait();
            check_flat(account, per_process);
        });
    });
}

/// The design that this crate replaces: every clone appends to one vector.
#[derive(Clone, Default)]
struct SharedVector(Arc<Mutex<Vec<&'static Location<'static>>>>);

impl SharedVector {
    #[track_caller]
    fn pass(self) -> Self {
        self.0.lock().unwrap().push(Location::caller());
        self
    }
}

#[test]
fn the_same_check_catches_a_shared_mutable_vector() {
    #[thread_local_cached]
    fn cached() -> Result<u32, SharedVector> {
        Err(SharedVector::default().pass())
    }

    without_leaks(|account| {
        let growth = growth(account, || cached().map_err(|error| error.pass().pass().pass()));
        assert!(growth > 20_000_000, "grew by {growth} bytes");
    });
}

#[test]
fn holding_a_rethrow_of_a_long_failure_costs_under_256_bytes() {
    #[thread_local_cached]
    fn long() -> Maybe<u32> {
        (1..10_000).fold(origin(), |failure, _| try_!(failure))
    }

    without_leaks(|account| {
        assert_eq!(long().unwrap_err().frames().len(), 10_000);
        let before = account.live_bytes();
        let held: Vec<_> = (0..1_000).map(|_| try_!(try_!(try_!(long()))).unwrap_err()).collect();
        let each = (account.live_bytes() - before) / held.len();

        assert!((1..256).contains(&each), "{each} bytes each");
        assert!(held.iter().all(|error| error.frames().len() == 10_003));
    });
}

#[test]
fn a_hit_on_a_copy_value_allocates_nothing() {
    #[thread_local_cached]
    fn local_len(text: &str) -> Maybe<usize> {
        Ok(text.len())
    }
    #[shared_cached]
    fn shared_len(text: &str) -> Maybe<usize> {
        Ok(text.len())
    }

    let account = Account::open();
    account.on_threads(1, || {
        for len in [local_len, shared_len] {
            let call = || assert_eq!(len("four").unwrap(), 4);
            assert_ne!(account.allocations_in(call), 0);
            assert_eq!(account.allocations_in(call), 0);
        }
    });
}

#[test]
fn a_million_refreshes_of_a_failure_leave_the_heap_flat() {
    let cache = errframe::Cache::new();
    let account = Account::open();
    account.on_threads(1, || {
        let refresh = || (cache.invalidate(&()), cache.get_or_run(&(), origin));
        assert_eq!(growth_in(MISSES, account, refresh), 0);
    });
}

#[test]
fn a_million_cancellations_leave_the_heap_flat() {
    #[thread_local_cached]
    async fn local(_: u32) {
        std::future::pending().await
    }
    #[shared_cached]
    async fn shared(_: u32) {
        std::future::pending().await
    }
    let account = Account::open();
    account.on_threads(1, || {
        let keys = std::cell::Cell::new(0);
        let cancel = || {
            let key = keys.replace(keys.get() + 1);
            // The second call of a pair waits for the first.
            let calls = async {
                match key % 4 {
                    0 => _ = futures::future::join(shared(key), shared(key)).await,
                    1 => shared(key).await,
                    _ => local(key).await,
                }
            };
            assert!(futures::FutureExt::now_or_never(calls).is_none());
        };
        // The thread that watches waits comes and goes.
        assert!(growth(account, cancel) < 4096);
    });
}

/// Checks that the heap after many refreshes of keys on cycles is about what it was after 1,000.
/// It may vary a little with where each cycle was last entered.
fn check_refreshes(refresh: impl Fn(u32) -> Maybe + Sync) {
    let account = Account::open();
    account.on_threads(1, || {
        let peak_in = |steps: std::ops::Range<u32>| {
            let after = |step| refresh(step).err().map(|_| account.live_bytes()).unwrap();
            steps.map(after).max().unwrap()
        };
        let early = peak_in(0..1_000);
        let late = peak_in(1_000..if cfg!(debug_assertions) { 5_000 } else { 100_000 });
        assert!(late <= early + early / 4, "{early} bytes grew to {late}");
    });
}

macro_rules! refreshed_cycles {
    ($module:ident, $cached:ident) => {
        mod $module {
            use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
            use std::time::Duration;

            use super::*;

            #[test]
            fn invalidating_the_keys_of_a_ring_in_turn_leaves_the_heap_flat() {
                #[$cached(handle = cache)]
                fn node(n: u32, ring: u32) -> Maybe {
                    just!(node((n + 1) % ring, ring), "{n} needs the next");
                    Ok(())
                }
                for ring in [2, 5] {
                    check_refreshes(|step| {
                        cache().invalidate(&(step % ring, ring));
                        node(step % ring, ring)
                    });
                }
            }

            #[test]
            fn keys_that_expire_in_turn_leave_the_heap_flat() {
                static NOW: AtomicU64 = AtomicU64::new(0);
                fn now() -> Duration {
                    Duration::from_secs(NOW.load(Relaxed))
                }
                #[$cached(error_ttl = Duration::from_secs(3), clock = now)]
                fn side(left: bool) -> Maybe {
                    let other = side(!left);
                    NOW.fetch_add(1, Relaxed);
                    just!(other, "one needs the other");
                    Ok(())
                }
                check_refreshes(|step| {
                    NOW.fetch_add(1, Relaxed);
                    side(step % 2 == 0)
                });
            }

            #[test]
            fn keys_that_evict_each_other_leave_the_heap_flat() {
                #[$cached(capacity = 1)]
                fn side(left: bool) -> Maybe {
                    just!(side(!left), "one needs the other");
                    Ok(())
                }
                check_refreshes(|step| side(step % 2 == 0));
            }

            #[test]
            fn refreshing_a_dense_graph_of_joins_leaves_the_heap_flat() {
                #[$cached(handle = cache)]
                fn node(n: u32) -> Maybe {
                    let _: Vec<()> = errframe::collect_all((0..4).filter(|&m| m != n).map(node))?;
                    Ok(())
                }
                check_refreshes(|step| {
                    let n = step.wrapping_mul(0x9E37_79B9) >> 30;
                    cache().invalidate(&n);
                    node(n)
                });
            }
        }
    };
}

refreshed_cycles!(thread_local_cycles, thread_local_cached);
refreshed_cycles!(shared_cycles, shared_cached);
