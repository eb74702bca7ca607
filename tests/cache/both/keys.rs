//! What makes two calls the same: arguments, `skip` and `key`.

use std::hash::{Hash, Hasher};
use std::path::Path;

use super::cached;
use crate::support::Count;

#[test]
fn borrowed_arguments_are_compared_by_content() {
    static RUNS: Count = Count::new();
    #[cached]
    fn describe(name: &str, path: &Path, bytes: &[u8], number: &u32) -> String {
        RUNS.add();
        format!("{name} {} {bytes:?} {number}", path.display())
    }
    for _ in 0..2 {
        let (name, bytes) = (String::from("a"), Vec::from([1]));
        assert_eq!(describe(&name, Path::new("b"), &bytes, &2), "a b [1] 2");
        assert_eq!(describe(&name, Path::new("b"), &bytes, &3), "a b [1] 3");
        assert_eq!(describe("", Path::new("ab"), &bytes, &2), " ab [1] 2");
    }
    assert_eq!(RUNS.get(), 3);
}

#[test]
fn a_static_reference_is_stored_as_it_is() {
    static RUNS: Count = Count::new();
    #[derive(Hash, PartialEq, Eq)]
    struct NotClone(usize);
    #[cached]
    fn read(from: &'static NotClone, name: Option<&'static str>) -> usize {
        RUNS.add() + from.0 + name.map_or(0, str::len)
    }
    assert_eq!([read(&NotClone(10), None), read(&NotClone(10), None)], [11, 11]);
}

#[derive(Clone, PartialEq, Eq)]
struct Colliding(u32);

impl Hash for Colliding {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

#[test]
fn keys_with_one_hash_are_told_apart() {
    #[cached(capacity = 40)]
    fn number(key: Colliding) -> u32 {
        key.0
    }
    for n in (0..100).chain((0..100).rev()) {
        assert_eq!(number(Colliding(n)), n);
    }
}

#[test]
fn keys_with_one_hash_expire_and_are_invalidated_apart() {
    #[cached(ttl = std::time::Duration::from_secs(3600), handle = cache)]
    fn visit(_: &str, _: Colliding) {}
    (0..3).for_each(|n| visit("a", Colliding(n)));
    assert!(!cache().invalidate(&("a", Colliding(3))));
    assert_eq!(cache().len(), 3);
}

#[test]
fn twelve_arguments_make_a_key() {
    #[cached]
    #[rustfmt::skip]
    #[allow(clippy::too_many_arguments)]
    fn sum(a: u8, b: u8, c: u8, d: u8, e: u8, f: u8, g: u8, h: u8, i: u8, j: u8, k: u8, l: u8) -> u8 {
        a + b + c + d + e + f + g + h + i + j + k + l
    }
    assert_eq!(sum(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1), 12);
    assert_eq!(sum(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2), 13);
}

#[test]
fn skipped_arguments_are_not_in_the_key() {
    struct Database(u32);
    impl Database {
        #[cached(skip(self, log, r#type))]
        fn row(&mut self, id: u32, log: &mut Vec<u32>, r#type: f32) -> f32 {
            log.push(id);
            self.0 += 1;
            r#type
        }
    }
    let (mut database, mut log) = (Database(0), Vec::new());
    assert_eq!(database.row(1, &mut log, 0.5), 0.5);
    assert_eq!(Database(9).row(1, &mut log, 1.5), 0.5);
    assert_eq!(database.row(2, &mut log, 2.5), 2.5);
    assert_eq!((database.0, log), (2, vec![1, 2]));
}

#[test]
fn a_custom_key_replaces_the_arguments() {
    static KEYS: Count = Count::new();
    struct Site(u8);
    impl Site {
        #[cached(key: (u8, String) = { KEYS.add(); (self.0, host.to_lowercase()) })]
        fn greet(&self, (host, weight): (&str, f64)) -> String {
            format!("{host} {weight}")
        }
    }
    assert_eq!(Site(1).greet(("Alpha", 0.5)), "Alpha 0.5");
    assert_eq!(Site(1).greet(("ALPHA", 1.5)), "Alpha 0.5");
    assert_eq!(Site(2).greet(("ALPHA", 1.5)), "ALPHA 1.5");
    assert_eq!(KEYS.get(), 3);
}
