//! Where the path of a value is to be found, if that value is a failure.

use super::{claim, returned};

/// A path, or the place to look for one. The high half is a step, and the low half that path's entry in
/// the journal, or 0. With step 0, the low half is the height of the thread's stack before a call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Source(u64);

/// The value has no path: it is no failure, or one that begins here.
pub const NONE: Source = Source(u64::MAX);
/// The value came out of something that cannot be followed.
pub const LOST: Source = Source(u64::MAX - 1);

/// Returns the source of what the next call gives.
#[inline]
pub fn now() -> Source {
    Source(returned::height() as u64)
}

/// Returns the source of the argument of a closure that an adaptor has just called.
#[inline]
pub fn handed() -> Source {
    returned::take_handed()
}

/// Comes before a function returns a bare error with this source. Its caller cannot tell that from a new one.
#[inline]
pub fn hand_back(source: Source) {
    if source != NONE && !source.is_argument() {
        returned::count_handed_back();
    }
}

/// Returns how many errors have been handed back, in the high half, and how many functions have failed.
#[inline]
fn counts() -> Source {
    Source::path(returned::handed_back(), returned::pushed())
}

/// Wraps a value that comes just before a function that may fail anew, or hand back an earlier error.
#[inline]
pub fn count_failures<T>(value: T, count: &mut Source) -> T {
    *count = counts();
    value
}

impl Source {
    /// Stands for a call during which only the top record was pushed.
    pub(super) fn top() -> Self {
        Self(returned::height().wrapping_sub(1) as u64)
    }

    pub(super) fn path(step: u32, entry: u32) -> Self {
        Self((step as u64) << 32 | entry as u64)
    }

    #[inline]
    pub(super) fn step(self) -> u32 {
        (self.0 >> 32) as u32
    }

    pub(super) fn entry(self) -> u32 {
        self.0 as u32
    }

    #[inline]
    pub(super) fn height(self) -> Option<u32> {
        if self.step() == 0 { Some(self.0 as u32) } else { None }
    }

    #[inline]
    pub(super) fn is_path(self) -> bool {
        self.step() != 0 && self.step() != u32::MAX
    }

    /// Tells whether this stands for a call, and some function has failed during it.
    #[inline]
    pub(super) fn has_records(self) -> bool {
        self.step() == 0 && self != now()
    }

    #[inline]
    pub(super) fn is_lost(self) -> bool {
        self.step() == u32::MAX && self != NONE
    }

    /// Tells whether [`as_argument`](Self::as_argument) made this.
    #[inline]
    pub(super) fn is_argument(self) -> bool {
        self.is_lost() && self != LOST
    }

    /// Makes [`LOST`] say which of the function's arguments the value is.
    #[inline]
    pub fn as_argument(self, index: u64) -> Self {
        Self(self.0 - 1 - index)
    }

    /// For a call that may give back its argument of this index, whose source is `passed`.
    #[inline]
    pub fn or_argument(self, index: u64, passed: Self, site: u64) -> Self {
        if self.has_records() {
            claim::given_back(self, LOST.as_argument(index), passed, site)
        } else {
            self
        }
    }

    /// For a value taken out of a container, where no path means that it was lost.
    #[inline]
    pub fn or_lost(self) -> Self {
        if self == NONE { LOST } else { self }
    }

    /// For the first failure of two results.
    #[inline]
    pub fn or_next(self, next: Self) -> Self {
        if self == NONE { next } else { self }
    }

    /// As [`or`](Self::or), for an extension that may have replaced the failure with one of its `call`.
    #[inline]
    pub fn unless(self, call: Self) -> Self {
        if call.has_records() { call } else { self.or(call) }
    }

    /// For an error that is made from this one, unless a function has failed or handed back an error since
    /// [`count_failures`].
    #[inline]
    pub fn unless_failed_since(self, count: Self) -> Self {
        if count == counts() { self } else { LOST }
    }

    /// For the value of a function, unless one has handed back an error since [`count_failures`].
    #[inline]
    pub fn unless_handed_back_since(self, count: Self) -> Self {
        if count.step() == returned::handed_back() { self } else { LOST }
    }

    /// For what an adaptor gives: the receiver's failure if it had one, and else that of the `call`.
    #[inline]
    pub fn or(self, call: Self) -> Self {
        if self.is_path() || self.is_lost() && !call.has_records() { self } else { call }
    }
}
