//! Counters, gates, pools and a hand-driven executor.

use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::task::{Context, Poll, Wake, Waker};

use errframe::Error;

/// Counts the runs of a body, or the wakes of a task.
pub struct Count(AtomicUsize);

impl Count {
    pub const fn new() -> Self {
        Count(AtomicUsize::new(0))
    }

    /// Returns the new count.
    pub fn add(&self) -> usize {
        self.0.fetch_add(1, SeqCst) + 1
    }

    pub fn get(&self) -> usize {
        self.0.load(SeqCst)
    }
}

impl Wake for Count {
    fn wake(self: Arc<Self>) {
        self.add();
    }
}

/// A future that the test polls by hand, and cancels by dropping.
pub struct Task<'a, T> {
    future: Pin<Box<dyn Future<Output = T> + Send + 'a>>,
    wakes: Arc<Count>,
}

impl<'a, T> Task<'a, T> {
    /// Polls `future` once, which must leave it pending.
    #[track_caller]
    pub fn start(future: impl Future<Output = T> + Send + 'a) -> Self {
        let mut task = Task { future: Box::pin(future), wakes: Arc::new(Count::new()) };
        assert!(task.poll().is_pending(), "the task ended in its first poll");
        task
    }

    pub fn poll(&mut self) -> Poll<T> {
        let waker = Waker::from(Arc::clone(&self.wakes));
        self.future.as_mut().poll(&mut Context::from_waker(&waker))
    }

    /// Polls once more, which must end the task.
    #[track_caller]
    pub fn finish(mut self) -> T {
        match self.poll() {
            Poll::Ready(value) => value,
            Poll::Pending => panic!("the task is still pending"),
        }
    }

    pub fn was_woken(&self) -> bool {
        self.wakes.get() > 0
    }
}

/// Is pending once.
pub async fn pause() {
    let mut paused = false;
    poll_fn(|context| {
        if std::mem::replace(&mut paused, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}

/// The last part of each frame's function, outermost first.
pub fn functions(error: &Error) -> Vec<&str> {
    error.frames().filter_map(|frame| frame.function()?.rsplit("::").next()).collect()
}

pub fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

pub fn pool_with_stack(bytes: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(bytes).build().unwrap()
}

/// Calls `f` as rayon calls a job, so that a cache cannot be sure that it is nested in the runs beneath.
pub fn like_a_job<R>(f: impl FnOnce() -> R) -> R {
    catch_unwind(AssertUnwindSafe(f)).unwrap_or_else(|panic| resume_unwind(panic))
}
