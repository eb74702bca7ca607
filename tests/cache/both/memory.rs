//! What a cache allocates, and when.

use std::path::Path;

use errframe::{Maybe, bail};
use futures::FutureExt;

use super::cached;
use crate::heap::Account;

fn measured(work: impl Fn(&Account) + Sync) {
    let account = Account::open();
    account.on_threads(1, || work(account));
}

#[test]
fn room_is_allocated_as_needed_and_freed_by_clear() {
    #[cached(handle = cache)]
    fn double(n: u64) -> u64 {
        n * 2
    }
    measured(|account| {
        double(0);
        assert!(account.live_bytes() < 4096, "{} bytes for one entry", account.live_bytes());
        (1..10_000).for_each(|n| _ = double(n));
        assert!(account.live_bytes() > 160_000);
        cache().clear();
        assert!(account.live_bytes() < 8192, "{} bytes when cleared", account.live_bytes());
    });
}

#[test]
fn a_hit_allocates_nothing_for_borrowed_arguments() {
    #[derive(Clone, Hash, PartialEq, Eq)]
    struct Owner(String);
    impl Owner {
        #[cached]
        fn width(&self, text: &str, path: &Path, bytes: &[u8], other: &Owner) -> Maybe<usize> {
            Ok(self.0.len() + text.len() + path.as_os_str().len() + bytes.len() + other.0.len())
        }
        #[cached]
        async fn refuse(&self, text: &str) -> Maybe {
            bail!("no {text}")
        }
    }
    measured(|account| {
        let owner = Owner("ab".into());
        let calls = || {
            assert_eq!(owner.width("c", Path::new("d"), &[1], &owner).unwrap(), 7);
            assert!(owner.refuse("e").now_or_never().unwrap().is_err());
        };
        assert_ne!(account.allocations_in(calls), 0);
        assert_eq!(account.allocations_in(calls), 0);
    });
}

#[test]
fn memory_levels_off_under_endless_failing_keys() {
    const SETTLED: u64 = 20_000;
    const KEYS: u64 = if cfg!(debug_assertions) { 60_000 } else { 10_000_000 };
    #[cached(capacity = 4096, error_ttl = std::time::Duration::MAX)]
    fn find(id: u64) -> Maybe {
        bail!("no record {id}")
    }
    measured(|account| {
        (0..SETTLED).for_each(|id| assert!(find(id).is_err()));
        let settled = account.live_bytes();
        (SETTLED..KEYS).for_each(|id| assert!(find(id).is_err()));
        // Shards still trade a few entries.
        let last = account.live_bytes();
        assert!(last < settled + settled / 20, "{settled} bytes grew to {last}");
    });
}

#[test]
fn a_success_takes_no_more_room_than_a_value_of_its_size() {
    #[cached]
    fn fallible(n: u64) -> Maybe<u64> {
        Ok(n)
    }
    #[cached]
    fn plain(n: u64) -> (u64, u64) {
        (n, n)
    }
    measured(|account| {
        (0..10_000).for_each(|n| _ = plain(n));
        let room = account.live_bytes();
        (0..10_000).for_each(|n| _ = fallible(n));
        // Shards grow by doubling, and each cache fills its own unevenly.
        assert!(account.live_bytes() - room < room * 3 / 2);
    });
}
