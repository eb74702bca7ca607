use std::rc::Rc;

use errframe::{shared_cached, thread_local_cached};

#[thread_local_cached]
fn not_hash(id: u8, weight: f64) -> f64 {
    weight * f64::from(id)
}

struct Database;

#[shared_cached]
fn borrowed(db: &Database) {
    let _ = db;
}

impl Database {
    #[thread_local_cached]
    fn receiver(&self) {}
}

#[thread_local_cached(key: f32 = scale)]
fn custom(scale: f32) -> f32 {
    scale
}

#[shared_cached]
fn not_send(name: Rc<str>) -> usize {
    name.len()
}

#[shared_cached(handle = cache)]
fn with_a_handle(weight: f64) -> f64 {
    weight
}

fn main() {}
