//! Static rows that share a header, each reachable through one word.
//!
//! A reference from each row to its header would cost 8 bytes, and 24 more for the relocation that
//! the loader applies. A row holds its distance from the header instead.

use core::ptr::NonNull;

/// A header, and `N` rows of three numbers.
///
/// Invariant: each row's `distance` is its offset in bytes from the start of this struct.
#[repr(C)]
pub(crate) struct Rows<H, const N: usize> {
    header: H,
    rows: [Row; N],
}

#[derive(Clone, Copy)]
struct Row {
    distance: u32,
    numbers: [u32; 3],
}

impl<H: Sync, const N: usize> Rows<H, N> {
    pub(crate) const fn new(header: H, numbers: [[u32; 3]; N]) -> Self {
        const { assert!(size_of::<Self>() <= u32::MAX as usize) };
        let mut rows = [Row { distance: 0, numbers: [0; 3] }; N];
        let mut index = 0;
        while index < N {
            rows[index] = Row { distance: Self::distance(index) as u32, numbers: numbers[index] };
            index += 1;
        }
        Self { header, rows }
    }

    /// Returns a reference to a row, and panics if there is none at `index`.
    #[inline]
    pub(crate) const fn row(&'static self, index: usize) -> RowRef<H> {
        assert!(index < N);
        // The pointer is made from the whole struct, so that it may reach the header later.
        // SAFETY: the row lies inside `self`, so its address is in bounds and not null.
        RowRef(unsafe {
            NonNull::new_unchecked((&raw const *self).byte_add(Self::distance(index)).cast_mut())
                .cast()
        })
    }

    #[inline]
    const fn distance(index: usize) -> usize {
        core::mem::offset_of!(Self, rows) + index * size_of::<Row>()
    }
}

/// Points to a row of a `&'static Rows<H, _>`, and may read all of it.
pub(crate) struct RowRef<H>(NonNull<H>);

// SAFETY: it stands for a shared reference, and `Rows` asks that `H` is `Sync`.
unsafe impl<H> Send for RowRef<H> {}
// SAFETY: as above.
unsafe impl<H> Sync for RowRef<H> {}

impl<H> RowRef<H> {
    pub(crate) fn numbers(self) -> [u32; 3] {
        self.row().numbers
    }

    pub(crate) fn header(self) -> &'static H {
        // SAFETY: the distance leads to the start of the `Rows`, where `repr(C)` puts the header.
        unsafe { self.0.byte_sub(self.row().distance as usize).as_ref() }
    }

    fn row(self) -> &'static Row {
        // SAFETY: `Rows::row` made the pointer, for a row that is borrowed for ever.
        unsafe { self.0.cast().as_ref() }
    }
}

impl<H> Clone for RowRef<H> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<H> Copy for RowRef<H> {}

impl<H> PartialEq for RowRef<H> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}
