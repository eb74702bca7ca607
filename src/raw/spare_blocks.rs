//! Heap blocks that a thread keeps from one failure for the next, as it keeps nodes: one for a value
//! that is too large for its node, and one for a formatted message.

use alloc::boxed::Box;
use alloc::string::String;
use core::alloc::Layout;
use core::cell::Cell;
use core::mem::{ManuallyDrop, MaybeUninit};
use core::ptr::NonNull;

use crate::thread_spares::thread_spares;

/// The size of the largest box that is kept.
const MAX_BOX: usize = 256;

/// Room for most messages, so that they need no second allocation.
const TEXT_CAPACITY: usize = 56;

struct SpareBlocks {
    for_value: Cell<Option<Block>>,
    /// Empty, with a capacity of `TEXT_CAPACITY`.
    for_text: Cell<Option<String>>,
}

#[cfg(feature = "std")]
impl SpareBlocks {
    const fn new() -> Self {
        Self { for_value: Cell::new(None), for_text: Cell::new(None) }
    }

    fn free(&self) {
        drop((self.for_value.take(), self.for_text.take()));
    }
}

/// Memory that holds no value.
///
/// Invariant: `start` came from the global allocator with `layout`, whose size is not zero, and nothing
/// else points to it.
struct Block {
    start: NonNull<u8>,
    layout: Layout,
}

impl Block {
    /// Returns `None` if a `V` has no size, and so no memory.
    #[inline]
    fn from_box<V>(empty: Box<MaybeUninit<V>>) -> Option<Self> {
        let layout = Layout::new::<V>();
        (layout.size() > 0).then(|| Self { start: NonNull::from(Box::leak(empty)).cast(), layout })
    }

    /// Returns `None`, and frees the block, if a `V` has another layout.
    #[inline]
    fn into_box<V>(self) -> Option<Box<MaybeUninit<V>>> {
        (self.layout == Layout::new::<V>()).then(|| {
            // SAFETY: a box may own such a block, and `self` is not dropped.
            unsafe { Box::from_raw(ManuallyDrop::new(self).start.cast().as_ptr()) }
        })
    }
}

impl Drop for Block {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the invariant is what `dealloc` asks for.
        unsafe { alloc::alloc::dealloc(self.start.as_ptr(), self.layout) };
    }
}

/// As `Box::new`.
#[inline]
pub(crate) fn new_box<V>(value: V) -> Box<V> {
    let spare = take_spare(|spares| spares.for_value.take());
    Box::write(spare.and_then(Block::into_box).unwrap_or_else(Box::new_uninit), value)
}

/// Drops the value, and keeps its box for `new_box`.
#[inline]
pub(crate) fn drop_box<V>(boxed: Box<V>) {
    if size_of::<V>() > MAX_BOX {
        return;
    }
    // SAFETY: `MaybeUninit<V>` has the layout of `V`.
    let mut boxed = unsafe { Box::from_raw(Box::into_raw(boxed).cast::<MaybeUninit<V>>()) };
    // SAFETY: the box held a `V`, and its new type will not drop it again.
    unsafe { boxed.assume_init_drop() };
    keep_spare(|spares| spares.for_value.set(Block::from_box(boxed)));
}

/// Returns an empty string with room for most messages.
#[inline]
pub(crate) fn new_string() -> String {
    let spare = take_spare(|spares| spares.for_text.take());
    spare.unwrap_or_else(|| String::with_capacity(TEXT_CAPACITY))
}

/// Drops `text`, or keeps its buffer for `new_string` if it has the right size.
#[inline]
pub(crate) fn drop_string(mut text: String) {
    if text.capacity() == TEXT_CAPACITY {
        text.clear();
        keep_spare(|spares| spares.for_text.set(Some(text)));
    }
}

thread_spares!(SpareBlocks);
