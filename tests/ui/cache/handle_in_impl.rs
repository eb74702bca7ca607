use errframe::thread_local_cached;

struct Table;

impl Table {
    #[thread_local_cached(handle = cache)]
    fn width() -> usize {
        1
    }
}

fn main() {}
