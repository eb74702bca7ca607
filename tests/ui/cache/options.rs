use errframe::{shared_cached, thread_local_cached};

#[thread_local_cached(size = 10)]
fn unknown() {}

#[shared_cached(10)]
fn unnamed() {}

#[thread_local_cached(capacity = 10, capacity = 20)]
fn repeated() {}

#[shared_cached(capacity = 10, unbounded)]
fn contradictory() {}

#[thread_local_cached(ttl)]
fn without_a_value() {}

#[thread_local_cached(unbounded = true)]
fn with_a_value() {}

#[shared_cached(skip = db)]
fn skip_without_parentheses(db: u8) -> u8 {
    db
}

#[shared_cached(key = id)]
fn key_without_a_type(id: u8) -> u8 {
    id
}

#[shared_cached(handle = "cache")]
fn quoted_handle() {}

#[shared_cached(crate = "errframe")]
fn quoted_crate() {}

#[thread_local_cached(ttl = std::time::Duration::from_secs(limit), skip(limit))]
fn from_an_argument(limit: u64) -> u64 {
    limit
}

// The functions are still there, so their callers raise nothing.
fn main() {
    unknown();
    key_without_a_type(1);
}
