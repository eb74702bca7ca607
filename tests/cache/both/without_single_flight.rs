//! `single_flight = false`.

use errframe::Maybe;

use super::cached;
use crate::support::{Count, Task, pause};

#[test]
fn a_call_for_its_own_key_recurses() {
    static RUNS: Count = Count::new();
    #[cached(single_flight = false)]
    fn retry() -> Maybe<usize> {
        if RUNS.add() < 3 { Ok(retry()? + 10) } else { Ok(0) }
    }
    assert_eq!([retry().unwrap(), retry().unwrap(), RUNS.get()], [20, 20, 3]);
}

#[test]
fn the_first_result_is_stored_unless_it_was_invalidated() {
    static RUNS: Count = Count::new();
    #[cached(single_flight = false, handle = cache)]
    async fn version() -> usize {
        let version = RUNS.add();
        pause().await;
        version
    }
    let old = [(); 2].map(|()| Task::start(version()));
    cache().invalidate(&());
    let [third, fourth] = [(); 2].map(|()| Task::start(version()));
    assert_eq!((old.map(Task::finish), cache().len()), ([1, 2], 0));
    assert_eq!([fourth.finish(), third.finish()], [4, 3]);
    assert_eq!((futures::executor::block_on(version()), cache().len()), (4, 1));
}
