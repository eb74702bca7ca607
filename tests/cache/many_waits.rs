//! Looking for cycles among thousands of waits takes linear work, counted in allocations.

use errframe::{Cache, ErrorKind, Maybe};
use futures::future::join_all;

use crate::heap::Account;
use crate::support::{Task, pause};

const CALLS: usize = 5000;

fn check_linear(work: impl Fn(&Cache<usize, ()>) + Sync) {
    let account = Account::open();
    account.on_threads(1, || {
        let allocations = account.allocations_in(|| work(&Cache::new()));
        assert!(allocations < 30 * CALLS, "{allocations} allocations");
    });
}

async fn wait_for(cache: &Cache<usize, ()>, key: usize) -> Maybe {
    cache.get_or_await(&key, async { unreachable!("{key} is in flight") }).await
}

/// Starts a run of `key`, which waits for `needs` from its second poll on.
fn start(cache: &Cache<usize, ()>, key: usize, needs: Vec<usize>) -> Task<'_, Maybe> {
    let body = async move {
        pause().await;
        join_all(needs.into_iter().map(|other| wait_for(cache, other))).await.into_iter().collect()
    };
    Task::start(async move { cache.get_or_await(&key, body).await })
}

#[test]
fn a_chain_can_form_in_any_order() {
    for stride in [1, CALLS - 1, 1237] {
        check_linear(|cache| {
            let needs = |key: usize| Vec::from_iter(key.checked_sub(1));
            let mut tasks = Vec::from_iter((0..CALLS).map(|key| start(cache, key, needs(key))));
            assert!((1..CALLS).all(|step| tasks[step * stride % CALLS].poll().is_pending()));
            assert!(tasks.into_iter().all(|task| task.finish().is_ok()));
        });
    }
}

#[test]
fn the_last_link_of_a_long_ring_is_a_cycle() {
    let cache = Cache::new();
    let link = |key| start(&cache, key, vec![(key + CALLS - 1) % CALLS]);
    let mut tasks = Vec::from_iter((0..CALLS).map(link));
    assert!(tasks[1..].iter_mut().all(|task| task.poll().is_pending()));
    assert!(tasks.into_iter().all(|task| task.finish().unwrap_err().kind() == ErrorKind::Cycle));
}

#[test]
fn thousands_can_wait_for_a_run_that_waits_for_thousands() {
    const HUB: usize = CALLS / 2;
    check_linear(|cache| {
        let leaves = Vec::from_iter((0..HUB).map(|key| start(cache, key, vec![])));
        let mut hub = start(cache, HUB, Vec::from_iter(0..HUB));
        let mut callers = Vec::from_iter((HUB + 1..CALLS).map(|key| start(cache, key, vec![HUB])));
        assert!(hub.poll().is_pending() && callers.iter_mut().all(|task| task.poll().is_pending()));
        assert!(leaves.into_iter().chain([hub]).chain(callers).all(|task| task.finish().is_ok()));
    });
}
