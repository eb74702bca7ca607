use errframe::{shared_cached, thread_local_cached};

#[derive(Clone, Hash, PartialEq, Eq)]
struct Table;

impl Table {
    #[thread_local_cached(handle = cache)]
    fn method(&self) {}
}

#[shared_cached(handle = cache)]
fn generic<T>() -> usize {
    size_of::<T>()
}

#[shared_cached(handle = load)]
fn load() {}

#[thread_local_cached(handle = lengths)]
fn length(text: &str) -> usize {
    text.len()
}

fn main() {
    lengths().invalidate(&5_u8);
}
