//! Each instantiation has its own results.

use std::fmt::Display;
use std::hash::Hash;
use std::marker::PhantomData;

use super::cached;
use crate::support::Count;

#[test]
fn each_instantiation_of_an_impl_gets_its_own_answer() {
    static RUNS: Count = Count::new();
    struct Table<T>(PhantomData<T>);
    impl<T> Table<T> {
        #[cached]
        fn width() -> usize {
            RUNS.add();
            size_of::<T>()
        }
    }
    fn width_of<T>(_: T) -> usize {
        Table::<T>::width()
    }
    let local = 0_u8;
    for _ in 0..2 {
        assert_eq!([Table::<u8>::width(), Table::<u64>::width()], [1, 8]);
        assert_eq!(width_of([&local; 3]), 3 * size_of::<usize>());
    }
    assert_eq!(RUNS.get(), 3);
}

#[test]
fn types_with_one_name_are_told_apart() {
    #[cached]
    fn width<T>() -> usize {
        size_of::<T>()
    }
    let narrow = {
        struct Same(#[allow(dead_code)] u8);
        width::<Same>()
    };
    let wide = {
        struct Same(#[allow(dead_code)] u32);
        width::<Same>()
    };
    assert_eq!([narrow, wide], [1, 4]);
}

#[test]
fn many_instantiations_each_run_once() {
    static RUNS: Count = Count::new();
    #[cached(capacity = N)]
    fn constant<const N: usize>() -> usize {
        RUNS.add();
        N
    }
    macro_rules! check {
        ($($n:literal)*) => { $(assert_eq!(constant::<$n>(), $n);)* };
    }
    for _ in 0..2 {
        check!(1 2 3 4 5 6 7 8 9 10 11 12);
    }
    assert_eq!(RUNS.get(), 12);
}

#[test]
fn keys_and_results_can_be_generic() {
    static RUNS: Count = Count::new();
    #[cached]
    fn pair<T>(
        item: &T,
        label: impl Display + Hash + Eq + Clone + Send + Sync + 'static,
    ) -> (T, String)
    where
        T: Hash + Eq + Clone + Send + Sync + 'static,
    {
        RUNS.add();
        (item.clone(), label.to_string())
    }
    for _ in 0..2 {
        assert_eq!(pair(&1_u8, 'a'), (1, "a".to_owned()));
        assert_eq!(pair(&1_u8, 97_u32), (1, "97".to_owned()));
        assert_eq!(pair(&true, 'a'), (true, "a".to_owned()));
    }
    assert_eq!(RUNS.get(), 3);
}

#[test]
fn each_implementor_of_a_trait_gets_its_own_answer() {
    static RUNS: Count = Count::new();
    trait Animal {
        fn sound(&self) -> String;
        #[cached(skip(self))]
        fn twice(&self) -> String {
            RUNS.add();
            self.sound().repeat(2)
        }
    }
    struct Cat;
    struct Dog;
    impl Animal for Cat {
        fn sound(&self) -> String {
            "mew".into()
        }
    }
    impl Animal for Dog {
        #[cached(skip(self))]
        fn sound(&self) -> String {
            RUNS.add();
            "woof".into()
        }
    }
    let animals: [&dyn Animal; 4] = [&Cat, &Dog, &Cat, &Dog];
    assert_eq!(animals.map(Animal::twice), ["mewmew", "woofwoof", "mewmew", "woofwoof"]);
    assert_eq!((Dog.sound().as_str(), RUNS.get()), ("woof", 3));
}
