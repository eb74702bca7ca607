//! A clock that each test moves by hand, on its own thread.

use std::cell::Cell;
use std::time::Duration;

pub const SECOND: Duration = Duration::from_secs(1);

// So late that its nanoseconds do not fit 64 bits.
thread_local!(static NOW: Cell<Duration> = const { Cell::new(Duration::from_secs(1 << 40)) });

pub fn now() -> Duration {
    NOW.get()
}

pub fn advance(by: Duration) {
    NOW.set(NOW.get() + by);
}
