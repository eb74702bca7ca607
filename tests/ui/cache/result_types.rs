use std::io;
use std::rc::Rc;

use errframe::{shared_cached, thread_local_cached};

#[thread_local_cached]
fn not_clone() -> io::Result<u8> {
    Ok(1)
}

#[shared_cached]
fn not_send() -> Rc<u8> {
    Rc::new(1)
}

struct Connection;

#[shared_cached(handle = cache)]
async fn asynchronous() -> Connection {
    Connection
}

fn main() {}
