use errframe::{shared_cached, thread_local_cached};

#[thread_local_cached(skip(db))]
fn load(_id: u8) {}

#[thread_local_cached(skip(y))]
fn part_of_a_pattern((x, y): (u8, u8)) -> u8 {
    x + y
}

#[shared_cached]
fn mutable(log: &mut Vec<u8>) {
    log.clear();
}

struct Counter;

impl Counter {
    #[thread_local_cached]
    fn mutable(&mut self) {}
}

#[shared_cached]
fn nested_borrow(name: Result<&str, u8>) -> bool {
    name.is_ok()
}

#[shared_cached(key: &str = name)]
fn borrowed_key(name: &str) -> usize {
    name.len()
}

#[thread_local_cached]
fn conditional(#[cfg(all())] _id: u8) {}

#[thread_local_cached]
fn thirteen(
    (_, _): (u8, u8), _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8,
    _last: u8,
) {
}

fn main() {}
