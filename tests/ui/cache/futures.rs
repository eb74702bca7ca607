use std::pin::Pin;

use errframe::{shared_cached, thread_local_cached};

#[shared_cached]
fn opaque(id: u8) -> impl Future<Output = u8> + Send {
    async move { id }
}

#[thread_local_cached]
fn boxed(id: u8) -> Pin<Box<dyn Future<Output = u8>>> {
    let doubled = id * 2;
    Box::pin(async move { doubled })
}

fn main() {}
