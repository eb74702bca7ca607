//! Calls from destructors, and from the traits of keys and values.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::panic::catch_unwind;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use errframe::{ErrorKind, Maybe};

use super::cached;
use crate::support::Count;

struct OnDrop(Option<Box<dyn FnOnce() + Send + Sync>>);

impl OnDrop {
    fn new(f: impl FnOnce() + Send + Sync + 'static) -> Self {
        OnDrop(Some(Box::new(f)))
    }
}

impl Drop for OnDrop {
    fn drop(&mut self) {
        self.0.take().unwrap()();
    }
}

#[test]
fn a_thread_locals_destructor_can_recurse_and_meet_a_cycle() {
    #[cached(handle = cache)]
    fn fib(n: u64) -> u64 {
        if n < 2 { n } else { fib(n - 1) + fib(n - 2) }
    }
    #[cached]
    fn circular() -> Maybe {
        circular()
    }
    thread_local!(static HOOKS: [RefCell<Option<OnDrop>>; 1] = Default::default());
    thread_local!(static LATER_HOOKS: [RefCell<Option<OnDrop>>; 1] = Default::default());

    let (sender, receiver) = mpsc::channel();
    let hook = move || {
        let sender = sender.clone();
        Some(OnDrop::new(move || {
            cache().clear();
            sender.send((fib(80), circular().unwrap_err().kind())).unwrap();
        }))
    };
    // Whatever the order of destructors, one hook runs after the caches have gone.
    let thread = thread::spawn(move || {
        HOOKS.with(|hooks| hooks[0].replace(hook()));
        assert!(fib(3) == 2 && circular().is_err());
        LATER_HOOKS.with(|hooks| hooks[0].replace(hook()));
    });
    thread.join().unwrap();
    assert_eq!(Vec::from_iter(receiver), [(23_416_728_348_467_685, ErrorKind::Cycle); 2]);
}

#[test]
fn a_stored_values_destructor_can_use_the_cache() {
    static DROPS: Count = Count::new();
    #[cached(capacity = 2, handle = cache)]
    fn make(n: u32) -> (u32, Option<Arc<OnDrop>>) {
        let hook = || {
            cache().invalidate(&0);
            let before = cache().stats().hits;
            assert_eq!([make(0).0, make(0).0], [0, 0]);
            assert!(cache().stats().hits > before, "the cache was not available");
            DROPS.add();
        };
        (n, (n > 0).then(|| Arc::new(OnDrop::new(hook))))
    }
    make(1);
    assert!(cache().invalidate(&1));
    make(2);
    cache().clear();
    assert_eq!(DROPS.get(), 2);
    (3..10).for_each(|n| assert_eq!(make(n).0, n));
    assert!(DROPS.get() >= 7, "evicted values are dropped");
    cache().clear();
    assert_eq!(DROPS.get(), 9);
}

#[test]
fn an_expired_values_destructor_can_ask_for_its_own_key() {
    static RUNS: Count = Count::new();
    #[cached(error_ttl = Duration::ZERO)]
    fn fetch() -> Result<usize, Arc<OnDrop>> {
        match RUNS.add() {
            1 => Err(Arc::new(OnDrop::new(|| assert_eq!(fetch().ok(), Some(2))))),
            run => Ok(run),
        }
    }
    assert!(fetch().is_err());
    assert_eq!((fetch().ok(), RUNS.get()), (Some(2), 2));
}

#[test]
fn a_stored_keys_destructor_can_use_the_cache() {
    #[derive(Clone, Hash, PartialEq, Eq)]
    struct Key(u8);
    impl Drop for Key {
        fn drop(&mut self) {
            cache().invalidate(&None);
        }
    }
    #[cached(capacity = 1, handle = cache, cache_if = |&n| n != 3)]
    fn number(key: Option<Key>) -> u8 {
        key.map_or(0, |key| key.0)
    }
    assert_eq!([1, 2, 3, 2].map(|n| number(Some(Key(n)))), [1, 2, 3, 2]);
    cache().clear();
}

#[test]
fn hash_eq_and_clone_can_call_the_function() {
    struct Nosy(u32);
    impl Nosy {
        fn pry(&self) -> u32 {
            if self.0 > 0 {
                assert_eq!(echo(Nosy(0)).0, 0);
            }
            self.0
        }
    }
    impl Hash for Nosy {
        fn hash<H: Hasher>(&self, state: &mut H) {
            self.pry().hash(state);
        }
    }
    impl PartialEq for Nosy {
        fn eq(&self, other: &Self) -> bool {
            self.pry() == other.0
        }
    }
    impl Eq for Nosy {}
    impl Clone for Nosy {
        fn clone(&self) -> Self {
            Nosy(self.pry())
        }
    }
    #[cached(capacity = 3, handle = cache)]
    fn echo(key: Nosy) -> Nosy {
        key
    }
    for n in [1, 1, 2, 3, 4, 5, 1, 5, 5] {
        assert_eq!(echo(Nosy(n)).0, n);
    }
    assert!(cache().invalidate(&Nosy(5)));
}

#[test]
fn clearing_from_a_clone_panics_and_leaves_the_cache_working() {
    static CLONES: Count = Count::new();
    struct Meddler;
    impl Clone for Meddler {
        fn clone(&self) -> Self {
            // The first clone is the one that is stored.
            if CLONES.add() == 2 {
                assert_eq!(cache().len(), 1);
                cache().clear();
            }
            Meddler
        }
    }
    #[cached(handle = cache)]
    fn make() -> Meddler {
        Meddler
    }
    make();
    let panic = catch_unwind(make).err().unwrap();
    assert!(panic.downcast_ref::<String>().unwrap().contains("cannot be changed"));
    make();
    assert_eq!(cache().stats().misses, 1);
}
