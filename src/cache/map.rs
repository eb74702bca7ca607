//! A hash map whose entries have positions, so that a cursor can go round them.
//!
//! Entries with one bucket are chained. A full cache removes an entry for each that it adds, and
//! chains need no marks for removals, and no rebuilding. The map runs no code of the user's but the
//! closures that it is handed.

use core::mem;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::boxed::Box;
use std::vec;
use std::vec::Vec;

/// The most entries that a map can hold.
pub(super) const MAX_ENTRIES: usize = END as usize;

/// Ends a chain. No entry has this position.
const END: u32 = u32::MAX;

/// The bits of a tag that are taken from the hash. The other two are flags for the map's owner.
const HASH_BITS: u32 = u32::MAX >> 2;

pub(super) struct Entry<K, V> {
    pub(super) key: K,
    pub(super) value: V,
    pub(super) tag: AtomicU32,
    next: u32,
}

pub(super) struct Map<K, V> {
    /// The first position in each chain. There is a power of two of them, or none.
    buckets: Box<[u32]>,
    pub(super) entries: Vec<Entry<K, V>>,
    cursor: u32,
}

impl<K, V> Default for Map<K, V> {
    fn default() -> Self {
        Map { buckets: Box::default(), entries: Vec::new(), cursor: 0 }
    }
}

impl<K, V> Map<K, V> {
    #[inline]
    pub(super) fn find(
        &self,
        hash: u64,
        is_wanted: impl Fn(&Entry<K, V>) -> bool,
    ) -> Option<(usize, &Entry<K, V>)> {
        let mut position = *self.buckets.get(self.bucket(hash as u32))? as usize;
        loop {
            let entry = self.entries.get(position)?;
            if (entry.tag.load(Relaxed) ^ hash as u32) & HASH_BITS == 0 && is_wanted(entry) {
                return Some((position, entry));
            }
            position = entry.next as usize;
        }
    }

    /// Adds an entry in place of the one at `position`, which it returns, or else at the end.
    #[inline(always)]
    pub(super) fn put(
        &mut self,
        position: Option<usize>,
        hash: u64,
        flags: u32,
        key: K,
        value: V,
    ) -> Option<Entry<K, V>> {
        match position {
            Some(position) => self.redirect(position, self.entries[position].next),
            None if self.entries.len() * 4 >= self.buckets.len() => self.rebuild(),
            None => {}
        }
        let tag = hash as u32 & HASH_BITS | flags;
        let at = position.unwrap_or(self.entries.len()) as u32;
        let next = mem::replace(&mut self.buckets[self.bucket(tag)], at);
        let entry = Entry { key, value, tag: AtomicU32::new(tag), next };
        let Some(position) = position else {
            self.entries.push(entry);
            return None;
        };
        Some(mem::replace(&mut self.entries[position], entry))
    }

    /// Removes the entry at `position`, and moves the last one there.
    #[inline(always)]
    pub(super) fn remove(&mut self, position: usize) -> Entry<K, V> {
        self.redirect(position, self.entries[position].next);
        let last = self.entries.len() - 1;
        if position != last {
            self.redirect(last, position as u32);
        }
        if self.buckets.len() > 128.max(last * 32) {
            let removed = self.entries.swap_remove(position);
            self.entries.shrink_to(last * 2);
            self.rebuild();
            return removed;
        }
        self.entries.swap_remove(position)
    }

    /// Returns the position under the cursor, and moves the cursor on. The map must not be empty.
    #[inline]
    pub(super) fn advance(&mut self) -> usize {
        advance(&mut self.cursor, self.entries.len())
    }

    #[inline]
    fn bucket(&self, tag: u32) -> usize {
        tag as usize & self.buckets.len().wrapping_sub(1)
    }

    /// Makes the link that leads to the position `from` lead to `to`.
    #[inline(always)]
    fn redirect(&mut self, from: usize, to: u32) {
        let bucket = self.bucket(self.entries[from].tag.load(Relaxed));
        let mut link = &mut self.buckets[bucket];
        while *link as usize != from {
            let position = *link as usize;
            link = &mut self.entries[position].next;
        }
        *link = to;
    }

    /// Makes more than four buckets for each entry, so that most chains are empty.
    #[cold]
    #[inline(never)]
    fn rebuild(&mut self) {
        let count = (self.entries.len() * 4 + 1).next_power_of_two().clamp(16, 1 << 30);
        if count == self.buckets.len() {
            return;
        }
        self.buckets = vec![END; count].into();
        for (entry, position) in self.entries.iter_mut().zip(0..) {
            let bucket = *entry.tag.get_mut() as usize & (count - 1);
            entry.next = mem::replace(&mut self.buckets[bucket], position);
        }
    }
}

/// Returns the position under `cursor`, in a ring of `len`, and moves the cursor past it.
#[inline]
pub(super) fn advance(cursor: &mut u32, len: usize) -> usize {
    let position = if (*cursor as usize) < len { *cursor } else { 0 };
    *cursor = position + 1;
    position as usize
}
