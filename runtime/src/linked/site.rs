//! What the rewriter tells the runtime about one site, as a single constant: the key of the function that
//! is called there in the high half, then the flags, then the site's row in its function's table.

/// The bits of the row.
pub const ROW: u64 = (1 << 17) - 1;
/// The type of the iterator shows that it mixes no others.
pub(super) const UNMIXED: u64 = 1 << 17;
/// The result was inside what the callee gave, so a function that returned it bare was another one.
pub const INSIDE: u64 = 1 << 18;
/// The failure leaves an `async fn` that an attribute such as `#[tokio::main]` has made a blocking one.
pub const ENDS_BLOCKING: u64 = 1 << 19;
/// The call hands out a value that was made earlier, so a failure with no record did not begin here.
pub const STORED: u64 = 1 << 20;
/// The callee is reached through a standard adaptor, which may call it often and change its type.
pub const INDIRECT: u64 = 1 << 21;
/// A `?` or a macro may convert the error, so the value's type is not the function's.
pub const CONVERTS: u64 = 1 << 22;
/// The failure leaves `main`.
pub const ENDS_MAIN: u64 = 1 << 23;
/// The failure leaves a test.
pub const ENDS_TEST: u64 = 1 << 24;
/// This macro returns only to fail.
pub const FAILS: u64 = 1 << 25;
/// The closure of the adaptor that comes next takes the error.
pub const HANDS_ERROR: u64 = 1 << 26;
/// The closure of the adaptor that comes next takes the `Result` out of an `Option` or a `Poll`.
pub const HANDS_ITEM: u64 = 1 << 27;
/// The error is taken out here, so this is the last frame of a path that goes no further.
pub const RECEIVES: u64 = 1 << 28;
/// With [`RECEIVES`]: the program may end here, so even a failure that passed no function is recorded.
pub const GIVES_UP: u64 = 1 << 29;

/// The adaptor that comes next may replace the `Result` inside an `Option` or a `Poll`.
pub const HIDES_ITEM: u64 = 1 << 30;
/// The callee may be a standard function that gives back what its closure does.
pub const OR_CLOSURE: u64 = 1 << 31;

/// The key that no function has.
pub const NOBODY: u32 = 0;
/// The bit of a key that says that the function is awaited.
pub const ASYNC: u32 = 1;
/// The callee is a value, which may be any function or closure.
pub const ANYBODY: u32 = 2;
/// The key of each closure, and with [`ASYNC`] of each `async` block.
pub const CLOSURE: u32 = 4;
/// The key of a function that an unknown attribute may have wrapped in other code. No call names it.
pub const UNSURE: u32 = 6;
/// The key of `Future::poll`.
pub const POLL: u32 = key("poll", 2);

/// The key of a `downcast`, which fails with the error that it was called on.
pub const DOWNCAST: u32 = key("downcast", 1);
/// The key of `Iterator::next`, and with [`ASYNC`] of an awaited `StreamExt::next`.
pub const NEXT: u32 = key("next", 1);
/// The key of `DoubleEndedIterator::next_back`.
pub(super) const NEXT_BACK: u32 = key("next_back", 1);
/// The key of `Stream::poll_next`.
pub(super) const POLL_NEXT: u32 = key("poll_next", 2);

/// Returns the key of the functions of this name that take so many arguments, `self` included.
pub const fn key(name: &str, arguments: usize) -> u32 {
    hash(name).wrapping_add(arguments as u32) << 1 | 1 << 31
}

/// FNV-1a, with a last round that spreads names which differ only at their end.
pub const fn hash(text: &str) -> u32 {
    let (bytes, mut hash, mut index) = (text.as_bytes(), 0x811c_9dc5_u32, 0);
    while index < bytes.len() {
        hash = (hash ^ bytes[index] as u32).wrapping_mul(0x0100_0193);
        index += 1;
    }
    hash.wrapping_mul(0x9e37_79b1)
}

/// Returns the constant of a site that calls `callee`.
pub const fn calling(callee: u32, flags_and_row: u64) -> u64 {
    (callee as u64) << 32 | flags_and_row
}

pub(super) fn callee(site: u64) -> u32 {
    (site >> 32) as u32
}
