//! Every call returns, each gets a value that some run made, and nothing invalidated is served.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use shuttle::rand::{Rng, thread_rng};
use shuttle::scheduler::RandomScheduler;

use super::control::Control;
use super::options::Options;
use super::shared::miss::Miss;
use super::shared::store::Store;
use super::threads::{IS_WORKER, sleep};

/// The key, the version of its source that was read, and which run made it.
type Value = (usize, u32, usize);

#[derive(Clone, Debug)]
struct Cycle;

struct World {
    store: Store<usize, Result<Value, Cycle>>,
    sources: [AtomicU32; 2],
    /// For each key, a version whose invalidation has returned.
    floors: [AtomicU32; 2],
    made: Mutex<Vec<Value>>,
}

impl World {
    fn body(&self, key: usize, needs_other: bool) -> Result<Value, Cycle> {
        let version = self.sources[key].load(SeqCst);
        sleep(Duration::ZERO);
        if needs_other {
            self.call(1 - key, thread_rng().gen_bool(0.5))?;
        }
        let mut made = self.made.lock().unwrap();
        let value = (key, version, made.len());
        made.push(value);
        Ok(value)
    }

    fn check(&self, key: usize, floor: u32, value: &Value) {
        assert!(value.0 == key && self.made.lock().unwrap().contains(value), "no run made it");
        assert!(value.1 >= floor, "it was invalidated before the call");
    }

    fn call(&self, key: usize, needs_other: bool) -> Result<Value, Cycle> {
        let (floor, hash) = (self.floors[key].load(SeqCst), self.store.config.hash(key));
        let result = self.store.get(hash, |stored| *stored == key, true).unwrap_or_else(|| {
            let turn = Miss::new(&self.store, hash, key, None).wait();
            turn.unwrap_or_else(|run| run.call(|| self.body(key, needs_other)))
        });
        result.inspect(|value| self.check(key, floor, value))
    }

    async fn call_async(&self, key: usize) {
        let floor = self.floors[key].load(SeqCst);
        let mut has_paused = false;
        let body = pin!(poll_fn(|context| {
            context.waker().wake_by_ref();
            if std::mem::replace(&mut has_paused, true) {
                Poll::Ready(self.body(key, false))
            } else {
                Poll::Pending
            }
        }));
        let result = match Miss::new(&self.store, self.store.config.hash(key), key, None).await {
            Ok(result) => result,
            Err(mut run) => run.drive(body).await,
        };
        result.iter().for_each(|value| self.check(key, floor, value));
    }

    fn step(&self) {
        let key = usize::from(thread_rng().gen_ratio(1, 3));
        match thread_rng().gen_range(0..8) {
            0 | 1 => _ = self.call(key, false),
            2 | 3 => _ = self.call(key, true),
            4 => shuttle::future::block_on(self.call_async(key)),
            action @ (5 | 6) => {
                // It is cancelled, perhaps after it was set aside for another call.
                let mut call = pin!(self.call_async(key));
                _ = call.as_mut().poll(&mut Context::from_waker(Waker::noop()));
                if action == 5 {
                    _ = self.call(key, false);
                }
            }
            _ => {
                let version = self.sources[key].fetch_add(1, SeqCst) + 1;
                self.store.invalidate(&|_| self.store.config.hash(key), &|stored| *stored == key);
                self.floors[key].fetch_max(version, SeqCst);
            }
        }
    }
}

fn scenario() {
    let mut options = Options::for_result().capacity(thread_rng().gen_range(0..3));
    options.on_cycle = Some(|_| Err(Cycle));
    let (sources, floors, made) = Default::default();
    let world = Arc::new(World { store: Store::new(options), sources, floors, made });
    let spawn = |is_worker| {
        let world = Arc::clone(&world);
        shuttle::thread::spawn(move || {
            IS_WORKER.with(|cell| cell.set(is_worker));
            (0..3).for_each(|_| world.step());
        })
    };
    for thread in [false, false, true].map(spawn) {
        thread.join().unwrap();
    }
}

#[test]
fn calls_cancellations_and_invalidations_in_any_order() {
    let mut config = shuttle::Config::new();
    config.stack_size = 1 << 20;
    shuttle::Runner::new(RandomScheduler::new_from_seed(1, 500), config).run(scenario);
}
