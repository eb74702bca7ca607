//! Shares work among threads. Cargo often has only one crate to compile, and waits for its rewriting.

use std::sync::Mutex;
use std::thread;

/// Cargo's other jobs may want the rest of the processors.
const MAX_THREADS: usize = 4;

/// Parsing recurses as deep as the code nests.
const STACK_BYTES: usize = 32 << 20;

/// Calls `work` with each job, the last ones first, and returns what it gave in any order.
pub fn map<J: Send, T: Send>(jobs: Vec<J>, work: impl Fn(J) -> T + Sync) -> Vec<T> {
    let processors = thread::available_parallelism().map_or(1, usize::from);
    let helpers = 1..processors.min(MAX_THREADS).min(jobs.len());
    let jobs = Mutex::new(jobs);
    let next = || jobs.lock().expect("it is not held during the work").pop();
    let finish = || Vec::from_iter(std::iter::from_fn(next).map(&work));
    thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, finish);
        let helpers: Vec<_> = helpers.flat_map(spawn).collect();
        let mut done = finish();
        done.extend(helpers.into_iter().flat_map(|it| it.join().expect("it does not panic")));
        done
    })
}
