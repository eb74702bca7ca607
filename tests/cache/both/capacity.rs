//! `capacity` and `unbounded`.

use super::cached;
use crate::support::Count;

#[test]
fn a_cache_fills_to_its_capacity_exactly() {
    macro_rules! check {
        ($($capacity:literal)*) => {$({
            #[cached(capacity = $capacity, handle = cache)]
            fn double(n: usize) -> usize {
                n * 2
            }
            for n in (0..$capacity).chain(0..$capacity) {
                assert_eq!(double(n), n * 2);
            }
            assert_eq!(cache().stats().misses, $capacity, "it evicted while it had room");
            for n in $capacity..$capacity * 5 {
                assert_eq!((double(n), cache().len()), (n * 2, $capacity));
            }
        })*};
    }
    check!(1 3 65 1001);
}

#[test]
fn a_capacity_of_zero_stores_nothing() {
    static RUNS: Count = Count::new();
    #[cached(capacity = 0)]
    fn next() -> usize {
        RUNS.add()
    }
    assert_eq!([next(), next()], [1, 2]);
}

#[test]
fn the_default_is_bounded_and_unbounded_is_not() {
    #[cached(handle = bounded)]
    fn first(_: u32) {}
    #[cached(unbounded, handle = unbounded)]
    fn second(_: u32) {}
    for n in 0..66_000 {
        first(n);
        second(n);
    }
    assert_eq!([bounded().len(), unbounded().len()], [65_536, 66_000]);
}

#[test]
fn a_key_in_steady_use_outlasts_a_scan() {
    static HOT_RUNS: Count = Count::new();
    #[cached(capacity = 600)]
    fn visit(n: u32) {
        if n == 0 {
            HOT_RUNS.add();
        }
    }
    for n in 1..10_000 {
        visit(0);
        visit(n);
    }
    assert_eq!(HOT_RUNS.get(), 1);
}

#[test]
fn a_full_cache_makes_room_for_a_new_working_set() {
    #[cached(capacity = 1024, handle = cache)]
    fn visit(_: u32) {}
    (0..1024).for_each(visit);
    let round = || {
        let before = cache().stats().misses;
        (5000..5256).for_each(visit);
        cache().stats().misses - before
    };
    assert_eq!([round(), round(), round(), round()][3], 0);
}

#[test]
fn keys_that_hash_alike_do_not_keep_the_room_from_others() {
    #[derive(Clone, PartialEq, Eq)]
    struct Key(u32);
    impl std::hash::Hash for Key {
        fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
            state.write_u32(self.0.max(1000));
        }
    }
    #[cached(capacity = 512, handle = cache)]
    fn visit(_: Key) {}
    (0..512).map(Key).for_each(visit);
    let round = || {
        let before = cache().stats().misses;
        (5000..5064).map(Key).for_each(visit);
        cache().stats().misses - before
    };
    assert_eq!([round(), round(), round(), round()][3], 0);
    assert_eq!(cache().len(), 512);
}
