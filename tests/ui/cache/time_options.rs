use std::time::Duration;

use errframe::{Maybe, shared_cached, thread_local_cached};

const MINUTE: Duration = Duration::from_secs(60);

#[shared_cached(error_ttl = MINUTE, stale_if_error = MINUTE)]
fn never_expires() -> Maybe {
    Ok(())
}

#[thread_local_cached(ttl = MINUTE, stale_if_error = MINUTE)]
fn cannot_fail() -> u8 {
    1
}

#[thread_local_cached(clock = || MINUTE)]
fn no_time_limit() {}

#[shared_cached(ttl_from = |_| MINUTE)]
fn not_an_option() {}

#[shared_cached(single_flight)]
fn without_a_value() {}

fn main() {}
