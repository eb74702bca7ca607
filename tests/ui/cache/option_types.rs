use std::time::Duration;

use errframe::{shared_cached, thread_local_cached};

#[thread_local_cached(error_ttl = Duration::from_secs(1))]
fn cannot_fail() -> Option<u8> {
    None
}

#[shared_cached(ttl = 60)]
fn bare_seconds() {}

#[thread_local_cached(capacity = "10")]
fn quoted_capacity() {}

#[shared_cached(key: String = id)]
fn key_of_another_type(id: u8) -> u8 {
    id
}

fn main() {}
