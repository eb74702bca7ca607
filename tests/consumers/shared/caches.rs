//! Each option of the cache attributes, on each shape of function. They are public, since some
//! lints look only at what is exported.

use std::path::Path;
use std::time::Duration;

use errframe::{Maybe, just, shared_cached, thread_local_cached, traced};

use crate::errors::now;

/// Returns a Fibonacci number.
#[must_use]
#[thread_local_cached(unbounded, handle = fib_cache)]
pub fn fib(n: u8) -> u64 {
    if n < 2 { n.into() } else { fib(n - 1) + fib(n - 2) }
}

/// Parses a port.
///
/// # Errors
///
/// Fails if `text` is no port.
#[shared_cached(capacity = 8, ttl = Duration::MAX, error_ttl = Duration::MAX, handle = port_cache)]
#[traced]
pub fn port(text: &str) -> Maybe<u16> {
    Ok(text.parse()?)
}

#[traced]
#[thread_local_cached(cache_if = Result::is_ok, skip(log))]
fn name_length(path: &Path, log: &mut Vec<usize>) -> Maybe<usize> {
    let length = just!(path.file_name()).len();
    log.push(length);
    port("80")?;
    Ok(length)
}

#[shared_cached(key: usize = words.len())]
fn count(words: &[&str]) -> usize {
    words.len()
}

#[thread_local_cached]
fn sum((a, b): (u8, u8), mut extra: u8, text: String) -> String {
    extra += a + b;
    text + &extra.to_string()
}

#[shared_cached]
fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, Into::into)
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Table<T>(T);

impl<T: Clone + Eq + std::hash::Hash + Send + Sync + 'static> Table<T> {
    #[thread_local_cached]
    fn width() -> usize {
        size_of::<T>()
    }

    #[shared_cached]
    async fn repeated(&self, times: usize) -> Vec<T> {
        vec![std::future::ready(self.0.clone()).await; times]
    }

    #[thread_local_cached(skip(self))]
    async fn first_seen(&self) -> Maybe<T> {
        Ok(just!(self.repeated(1).await.pop()))
    }
}

pub(crate) fn run() {
    assert_eq!((fib(90), fib_cache().len()), (2_880_067_194_370_816_120, 91));
    assert!(port("x").unwrap_err().same_origin(&port("x").unwrap_err()));
    assert!(port_cache().invalidate("x"));

    let mut log = Vec::new();
    let lengths = [(); 2].map(|()| name_length(Path::new("a/bc"), &mut log).unwrap());
    assert_eq!((lengths, log), ([2, 2], vec![2]));
    assert_eq!((count(&["a"]), sum((1, 2), 3, "n".into())), (1, "n6".into()));
    assert!(cores() > 0);

    assert_eq!((Table::<u8>::width(), Table::<u32>::width()), (1, 4));
    assert_eq!(now(Table('a').repeated(2)), ['a', 'a']);
    assert_eq!([1, 2].map(|n| now(Table(n).first_seen()).unwrap()), [1, 1]);
}
