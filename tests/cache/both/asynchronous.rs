//! `async fn`, and methods under async-trait.

use std::fmt::Display;
use std::sync::Arc;

use async_trait::async_trait;
use errframe::{Maybe, just, traced};
use futures::executor::block_on;

use super::cached;
use crate::support::{Count, Task, functions, pause};

#[test]
fn an_async_function_is_cached() {
    static RUNS: Count = Count::new();
    #[cached]
    async fn parse(text: &str, (mut add, _): (u8, u8)) -> Maybe<Arc<dyn Display + Send + Sync>> {
        RUNS.add();
        pause().await;
        if text.is_empty() {
            return Ok(Arc::new("nothing"));
        }
        add += text.parse::<u8>()?;
        Ok(Arc::new(add))
    }
    for _ in 0..2 {
        assert_eq!(block_on(parse("4", (1, 0))).unwrap().to_string(), "5");
        assert_eq!(block_on(parse("", (1, 0))).unwrap().to_string(), "nothing");
        assert!(block_on(parse("x", (1, 0))).is_err());
    }
    assert_eq!(RUNS.get(), 3);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_cached_future_can_be_spawned() {
    #[cached]
    async fn join(left: &str, right: &'static str) -> Maybe<(String, &'static str)> {
        tokio::task::yield_now().await;
        Ok((left.to_owned(), right))
    }
    let spawn = |n: u8| tokio::spawn(async move { join(&(n % 4).to_string(), "!").await });
    for (n, task) in (0..64).map(spawn).collect::<Vec<_>>().into_iter().enumerate() {
        assert_eq!(task.await.unwrap().unwrap(), ((n % 4).to_string(), "!"));
    }
}

#[test]
fn a_cancelled_run_leaves_the_key_usable() {
    static RUNS: Count = Count::new();
    #[cached]
    async fn slow() -> Maybe<usize> {
        let run = RUNS.add();
        pause().await;
        Ok(run)
    }
    drop(Task::start(slow()));
    assert_eq!([block_on(slow()).unwrap(), block_on(slow()).unwrap()], [2, 2]);
}

#[test]
fn the_body_is_in_the_future_once() {
    #[cached]
    async fn large() -> u8 {
        let buffer = [1; 4096];
        pause().await;
        std::hint::black_box(&buffer)[0]
    }
    assert!((4096..5000).contains(&size_of_val(&large())));
}

#[test]
fn async_trait_methods_are_cached() {
    static RUNS: Count = Count::new();
    #[async_trait]
    trait Source: Sync {
        async fn number(&self, text: &str, _: u8) -> Maybe<u8>;

        #[cached(skip(self))]
        async fn length(&self, (text, _): (String, u8)) -> usize {
            RUNS.add();
            text.len()
        }
    }
    #[derive(Clone, Hash, PartialEq, Eq)]
    struct Offset(u8);
    fn parse(text: &str) -> Maybe<u8> {
        Ok(just!(text.parse()))
    }
    #[async_trait]
    impl Source for Offset {
        #[cached]
        #[traced]
        async fn number(&self, text: &str, _: u8) -> Maybe<u8> {
            RUNS.add();
            pause().await;
            Ok(parse(text)? + self.0)
        }
    }
    for offset in [1, 2, 1, 2] {
        let source: &dyn Source = &Offset(offset);
        assert_eq!(block_on(source.number("4", 0)).unwrap(), 4 + offset);
        assert_eq!(functions(&block_on(source.number("x", 0)).unwrap_err()), ["number", "parse"]);
        assert_eq!(block_on(source.length(("abc".into(), 0))), 3);
    }
    assert_eq!(RUNS.get(), 5);
}

#[test]
fn an_async_panic_is_no_cycle_for_the_next_call() {
    static RUNS: Count = Count::new();
    #[cached]
    async fn flaky() -> Maybe<usize> {
        pause().await;
        assert!(RUNS.add() > 1, "the first run panics");
        Ok(RUNS.get())
    }
    assert!(std::panic::catch_unwind(|| block_on(flaky())).is_err());
    assert_eq!([block_on(flaky()).unwrap(), block_on(flaky()).unwrap()], [2, 2]);
}

#[test]
fn a_cancelled_call_lets_go_of_its_key() {
    #[cached]
    async fn fetch(_: Arc<()>) {
        pause().await;
    }
    let key = Arc::new(());
    drop(Task::start(fetch(Arc::clone(&key))));
    assert_eq!(Arc::strong_count(&key), 1);
}
