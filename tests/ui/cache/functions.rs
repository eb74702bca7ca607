use errframe::{shared_cached, thread_local_cached};

#[thread_local_cached]
struct NoFunction;

trait Source {
    #[shared_cached]
    fn without_a_body(&self) -> u8;
}

#[thread_local_cached]
const fn constant() {}

#[shared_cached]
fn borrowed_result(text: &str) -> &str {
    text
}

#[shared_cached]
fn endless() -> ! {
    panic!()
}

fn main() {}
