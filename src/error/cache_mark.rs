//! The node that says where the part of a failure that came from a cache begins.

use super::node::Node;

/// The value of the node in front of a stored failure.
struct CacheMark;

impl Node {
    /// Returns whether all that lies behind this node came from a cache. The node's own frames and
    /// kind were added later, and it has no message or detail.
    #[inline(never)]
    pub(crate) fn is_cache_mark(&self) -> bool {
        self.value::<CacheMark>().is_some()
    }
}

#[cfg(any(feature = "cache", feature = "serde"))]
impl super::Error {
    /// Says that all of this error came from a cache.
    pub(crate) fn with_cache_mark(self) -> Self {
        if self.head().is_cache_mark() && self.head().adds_no_frame_or_kind() {
            return self;
        }
        self.with_detail_value(CacheMark)
    }
}
