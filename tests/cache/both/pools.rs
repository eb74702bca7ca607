//! Bodies that use the rayon pool that they are called from.

use errframe::{ErrorKind, Maybe, just};
use rayon::prelude::*;

use super::cached;

fn pool() -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap()
}

#[test]
fn nested_parallel_iterators_give_the_values() {
    #[cached(handle = cache)]
    fn total(key: u64) -> Maybe<u64> {
        let slowly = |n| {
            std::thread::sleep(std::time::Duration::from_micros(50));
            n + key
        };
        Ok((0..32_u64).into_par_iter().map(slowly).sum())
    }
    let pool = pool();
    for keys in [16, 16, 16, 3, 1] {
        pool.broadcast(|_| cache().clear());
        let check = |n: u64| assert_eq!(total(n % keys).unwrap(), 496 + 32 * (n % keys));
        pool.install(|| (0..256_u64).into_par_iter().for_each(check));
    }
}

#[test]
fn a_job_on_top_of_a_run_of_its_key_gets_the_value() {
    #[cached(skip(runs_other_jobs))]
    fn value(runs_other_jobs: bool) -> Maybe<u8> {
        if runs_other_jobs {
            rayon::yield_now();
        }
        Ok(7)
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let (first, second) = pool.join(|| value(true), || value(false));
    assert_eq!([first.unwrap(), second.unwrap()], [7, 7]);
}

#[test]
fn a_true_cycle_is_one_lap_as_it_is_off_a_pool() {
    #[cached]
    fn node(n: u32) -> Maybe {
        just!(node((n + 1) % 5));
        Ok(())
    }
    let errors: Vec<_> = pool().install(|| (0..10).into_par_iter().map(|n| node(n % 5)).collect());
    for error in errors.into_iter().map(Result::unwrap_err) {
        assert_eq!((error.kind(), error.frames().len()), (ErrorKind::Cycle, 6));
    }
}

#[test]
fn a_true_cycle_through_the_pools_jobs_ends() {
    #[cached]
    fn node(n: u32) -> Maybe {
        (0..3).into_par_iter().filter(|&other| other != n).try_for_each(node)
    }
    assert_eq!(pool().install(|| node(0)).unwrap_err().kind(), ErrorKind::Cycle);
}
