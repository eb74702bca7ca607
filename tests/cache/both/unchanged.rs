//! One set of awkward functions, compiled with and without the attribute.

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};

use futures::FutureExt;
use futures::executor::block_on;

use crate::support::Task;

thread_local!(static DROPS: RefCell<String> = const { RefCell::new(String::new()) });

/// Notes its name when dropped, unless it is a clone that a cache made.
#[derive(Hash, PartialEq, Eq)]
pub struct Guard(char, Original);

struct Original(bool);

impl std::hash::Hash for Original {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

impl PartialEq for Original {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Original {}

impl Clone for Guard {
    fn clone(&self) -> Self {
        Guard(self.0, Original(false))
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        if self.1.0 {
            DROPS.with_borrow_mut(|drops| drops.push(self.0));
        }
    }
}

fn g(name: char) -> Guard {
    Guard(name, Original(true))
}

/// Defines the functions in `plain`, and again with their attributes in `cached`.
macro_rules! with_and_without {
    (@prelude) => {
        use std::cell::Cell;
        use super::{Guard, g};
        use crate::support::pause;

        pub struct Owner(pub Guard, #[allow(dead_code)] pub Guard);
        pub struct Request { #[allow(dead_code)] pub name: String, pub id: u8 }

        #[async_trait::async_trait]
        pub trait Service {
            async fn serve(self, a: Guard, b: Guard, c: Guard) -> char;
        }
    };
    (@place {} $($function:tt)*) => { $($function)* };
    (@place {$($header:tt)*} $($function:tt)*) => { $($header)* { $($function)* } };
    ($($({$($header:tt)*})? [$($options:tt)*] $function:item)*) => {
        #[allow(clippy::toplevel_ref_arg)]
        mod plain {
            with_and_without!(@prelude);
            $(with_and_without!(@place {$($($header)*)?} $function);)*
        }
        #[allow(clippy::toplevel_ref_arg)]
        mod cached {
            with_and_without!(@prelude);
            use super::super::cached;
            $(with_and_without!(@place {$($($header)*)?} #[cached($($options)*)] $function);)*
        }
    };
}

with_and_without! {
    [skip(lock, _permit, file)]
    pub fn skipped(id: u8, lock: Guard, _permit: Guard, file: Guard) -> (char, char) {
        let _local = g('l');
        assert!(id != 0, "the body panics");
        (lock.0, file.0)
    }

    []
    pub fn in_key(a: Guard, _: Guard, (b, _, c): (Guard, Guard, Guard), _d: Guard, ref e: Guard) -> char {
        let _local = g('l');
        a.0.max(b.0).max(c.0).max(e.0)
    }

    [key: bool = moves]
    pub fn custom_key(_a: Guard, moves: bool, (b, ..): (Guard, Guard), c: Guard, _: Guard) -> char {
        if moves {
            drop(b);
        }
        c.0
    }

    [key: String = request.name]
    pub fn key_moves_a_field(request: Request) -> u8 {
        request.id
    }

    [skip(unused, absent, changed)]
    #[deny(unused, unfulfilled_lint_expectations)]
    pub fn lints(
        #[expect(unused_variables)] unused: Guard,
        #[cfg(any())] absent: Guard,
        mut changed: Guard,
    ) {
        changed.0 = changed.0.max('z');
    }

    {impl Owner} [skip(self, a)]
    pub fn method(self, a: Guard) -> char {
        self.0.0.min(a.0)
    }

    [skip(lock, _permit, file)]
    pub async fn later(_id: u8, lock: Guard, _permit: Guard, file: Guard, (a, _): (Guard, Guard)) -> char {
        let _local = g('l');
        pause().await;
        lock.0.max(file.0).max(a.0)
    }

    {#[async_trait::async_trait] impl Service for Owner} [skip(self, a, c)]
    async fn serve(self, a: Guard, b: Guard, c: Guard) -> char {
        pause().await;
        a.0.max(b.0).max(c.0)
    }

    {impl Owner} [skip(self)]
    pub fn boxed(&self, id: u8) -> std::pin::Pin<Box<dyn Future<Output = u8> + Send>> {
        Box::pin(async move { id })
    }

    [skip(count, log)]
    pub async fn not_sync(count: Cell<u8>, log: &mut Cell<u8>) -> u8 {
        pause().await;
        log.replace(count.get())
    }

    []
    pub async fn tiny(id: u8) -> errframe::Maybe<u8> {
        pause().await;
        Ok(id)
    }

    []
    pub async fn shortens(mut word: &str) -> usize {
        let doubled = word.repeat(2);
        if word.len() < 2 {
            word = &doubled;
        }
        word.len()
    }

    [skip(buffer)]
    pub async fn large_argument(buffer: [u8; 4096]) -> u8 {
        pause().await;
        buffer[0]
    }
}

fn drops_in<T>(call: impl FnOnce() -> T) -> String {
    _ = catch_unwind(AssertUnwindSafe(call));
    DROPS.take()
}

/// Evaluates an expression among the plain functions, and among the cached ones.
macro_rules! both {
    ($expression:expr) => {
        [
            {
                use plain::*;
                $expression
            },
            {
                use cached::*;
                $expression
            },
        ]
    };
}

/// Checks that a miss drops as the plain function does, and that a hit drops in this order.
macro_rules! check_drops {
    ($call:expr, $miss:literal, $hit:literal) => {
        assert_eq!(both!(drops_in(|| $call)), [$miss; 2]);
        assert_eq!(both!(drops_in(|| $call)), [$miss, $hit]);
    };
}

#[test]
fn arguments_are_dropped_in_the_usual_order() {
    check_drops!(skipped(1, g('a'), g('b'), g('c')), "lcba", "cba");
    check_drops!(skipped(0, g('a'), g('b'), g('c')), "lcba", "lcba");
    check_drops!(
        in_key(g('a'), g('b'), (g('c'), g('d'), g('e')), g('f'), g('g')),
        "lgfecdba",
        "gfcdeba"
    );
    check_drops!(custom_key(g('a'), false, (g('b'), g('c')), g('d'), g('e')), "edbca", "edbca");
    check_drops!(custom_key(g('a'), true, (g('b'), g('c')), g('d'), g('e')), "bedca", "edbca");
    check_drops!(lints(g('a'), g('b')), "za", "ba");
    check_drops!(Owner(g('a'), g('b')).method(g('c')), "cab", "cab");
}

#[test]
fn a_futures_arguments_are_dropped_in_the_usual_order() {
    macro_rules! later {
        ($id:literal) => {
            later($id, g('a'), g('b'), g('c'), (g('d'), g('e')))
        };
    }
    check_drops!(block_on(later!(1)), "ldecba", "decba");
    check_drops!(later!(2).now_or_never(), "ldecba", "ldecba");
    check_drops!(drop(later!(3)), "abcde", "abcde");
    check_drops!(block_on(Owner(g('a'), g('b')).serve(g('c'), g('d'), g('e'))), "edcab", "edcab");
}

#[test]
fn what_compiles_without_the_attribute_compiles_with_it() {
    assert_eq!(both!(key_moves_a_field(Request { name: "a".into(), id: 1 })), [1; 2]);
    assert_eq!(both!(block_on(shortens("a"))), [2; 2]);
    let outliving = both!(Owner(g('a'), g('b')).boxed(2));
    assert_eq!(outliving.map(block_on), [2; 2]);
    assert_eq!(both!(Task::start(not_sync(Cell::new(1), &mut Cell::new(3))).finish()), [3; 2]);
}

#[test]
fn a_cached_future_is_little_larger() {
    for [plain, cached] in
        [both!(size_of_val(&tiny(0))), both!(size_of_val(&large_argument([0; 4096])))]
    {
        assert!(cached <= plain + 128, "{plain} bytes became {cached}");
    }
}

#[test]
fn sixteen_cached_futures_can_await_each_other_and_be_send() {
    macro_rules! chain {
        ($last:ident) => {
            #[super::cached]
            async fn $last(text: &str) -> errframe::Maybe<usize> {
                Ok(text.len())
            }
        };
        ($name:ident $next:ident $($rest:ident)*) => {
            chain!($next $($rest)*);
            #[super::cached]
            async fn $name(text: &str) -> errframe::Maybe<usize> {
                Ok($next(text).await? + 1)
            }
        };
    }
    chain!(a b c d e f g h i j k l m n o last);
    assert!(size_of_val(&a("")) < 16 * 176, "{} bytes", size_of_val(&a("")));
    let sendable: futures::future::BoxFuture<'_, _> = Box::pin(a("x"));
    assert_eq!(block_on(sendable).unwrap(), 16);
}
