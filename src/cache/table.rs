//! Stored results, with expiry and second-chance eviction.
//!
//! The table runs no code of the user's but the comparison that it is handed: hashes are kept,
//! and whatever leaves it goes to the caller, to be dropped once no lock or borrow is held.

use core::mem;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use core::time::Duration;
use std::time::Instant;
use std::vec::Vec;

use hashbrown::HashTable;
use smallvec::SmallVec;

/// The most entries that a table can index.
pub(super) const MAX_ENTRIES: usize = u32::MAX as usize;

/// When an entry stops being served. It is a type so that a cache without a time limit has
/// neither the field nor the check.
pub trait Expiry: Send + Sync + 'static {
    /// Whether any entry can expire.
    const TIMED: bool;

    /// The expiry of an entry that is stored now.
    fn after(limit: Option<Duration>) -> Self;

    /// Tells whether the time is up.
    fn has_passed(&self) -> bool;
}

/// The expiry in a cache with no time limit.
pub struct Forever;

impl Expiry for Forever {
    const TIMED: bool = false;

    #[inline]
    fn after(_: Option<Duration>) -> Self {
        Forever
    }

    #[inline]
    fn has_passed(&self) -> bool {
        false
    }
}

/// The expiry in a cache with `ttl` or `error_ttl`.
pub struct Deadline(Option<Instant>);

impl Expiry for Deadline {
    const TIMED: bool = true;

    fn after(limit: Option<Duration>) -> Self {
        // A limit too long for the clock is no limit.
        Deadline(limit.and_then(|limit| Instant::now().checked_add(limit)))
    }

    #[inline]
    fn has_passed(&self) -> bool {
        self.0.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

/// The part of a key's hash that is kept, which with the mark beside it fills one word.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct KeyHash(u32);

impl KeyHash {
    #[inline]
    pub(super) fn new(hash: u64) -> Self {
        KeyHash(hash as u32)
    }

    /// `hashbrown` reads both ends of a hash.
    #[inline]
    pub(super) fn wide(self) -> u64 {
        u64::from(self.0) << 32 | u64::from(self.0)
    }
}

pub(super) struct Entry<K, V, X> {
    key: K,
    value: V,
    expiry: X,
    hash: KeyHash,
    /// Whether it was read since the hand last passed.
    used: AtomicBool,
}

impl<K, V, X: Expiry> Entry<K, V, X> {
    pub(super) fn new(hash: KeyHash, key: K, (value, expiry): (V, X)) -> Self {
        let used = AtomicBool::new(false);
        Entry { key, value, expiry, hash, used }
    }

    pub(super) fn is_live(&self) -> bool {
        !self.expiry.has_passed()
    }
}

/// Entries that have left a table and are still to be dropped.
pub(super) type Removed<K, V, X> = SmallVec<[Entry<K, V, X>; 1]>;

pub(super) struct Table<K, V, X> {
    /// Positions in `entries`.
    index: HashTable<u32>,
    entries: Vec<Entry<K, V, X>>,
    /// The next candidate for eviction.
    hand: u32,
    /// The next entry to check for expiry.
    sweep: u32,
}

impl<K, V, X> Default for Table<K, V, X> {
    fn default() -> Self {
        Table { index: HashTable::new(), entries: Vec::new(), hand: 0, sweep: 0 }
    }
}

impl<K, V, X: Expiry> Table<K, V, X> {
    /// Counts the entries that take room, expired or not.
    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    /// Counts the entries that would be served.
    pub(super) fn live(&self) -> usize {
        if X::TIMED {
            self.entries.iter().filter(|entry| entry.is_live()).count()
        } else {
            self.len()
        }
    }

    #[inline]
    pub(super) fn get(&self, hash: KeyHash, is_key: impl Fn(&K) -> bool) -> Option<&V> {
        let entry = &self.entries[self.position(hash, |entry| is_key(&entry.key))?];
        if !entry.is_live() {
            return None;
        }
        // Writing only once keeps the line in the cache of every core that reads it.
        if !entry.used.load(Relaxed) {
            entry.used.store(true, Relaxed);
        }
        Some(&entry.value)
    }

    /// Adds an entry whose key is not in the table.
    pub(super) fn push(&mut self, entry: Entry<K, V, X>) {
        self.link(entry.hash, self.entries.len());
        self.entries.push(entry);
    }

    /// Adds an entry in the place of an evicted one. The table must not be empty.
    pub(super) fn replace(&mut self, entry: Entry<K, V, X>) -> Entry<K, V, X> {
        let (position, hash) = (self.victim(), entry.hash);
        self.unlink(position);
        let evicted = mem::replace(&mut self.entries[position], entry);
        if self.index.len() < self.index.capacity() {
            self.link(hash, position);
        } else {
            self.reindex();
        }
        evicted
    }

    /// Evicts an entry. The table must not be empty.
    pub(super) fn evict(&mut self) -> Entry<K, V, X> {
        let position = self.victim();
        self.remove_at(position)
    }

    pub(super) fn remove(
        &mut self,
        hash: KeyHash,
        is_key: impl Fn(&K) -> bool,
    ) -> Option<Entry<K, V, X>> {
        let position = self.position(hash, |entry| is_key(&entry.key))?;
        Some(self.remove_at(position))
    }

    /// Prepares for a new entry with this hash: removes the expired one that it follows, and
    /// checks two others, so that expired entries go faster than new ones come.
    pub(super) fn remove_expired(&mut self, hash: KeyHash, removed: &mut Removed<K, V, X>) {
        if !X::TIMED {
            return;
        }
        while let Some(at) = self.position(hash, |entry| entry.hash == hash && !entry.is_live()) {
            removed.push(self.remove_at(at));
        }
        for _ in 0..self.len().min(2) {
            let position = advance(&mut self.sweep, self.entries.len());
            if !self.entries[position].is_live() {
                removed.push(self.remove_at(position));
                // Another entry has moved here.
                self.sweep -= 1;
            }
        }
    }

    #[inline]
    fn position(&self, hash: KeyHash, is: impl Fn(&Entry<K, V, X>) -> bool) -> Option<usize> {
        let found = self.index.find(hash.wide(), |&at| is(&self.entries[at as usize]))?;
        Some(*found as usize)
    }

    /// Moves the hand past the first entry that has expired, or was not read in the last round.
    fn victim(&mut self) -> usize {
        loop {
            let position = advance(&mut self.hand, self.entries.len());
            let entry = &mut self.entries[position];
            if !mem::take(entry.used.get_mut()) || !entry.is_live() {
                return position;
            }
        }
    }

    fn remove_at(&mut self, position: usize) -> Entry<K, V, X> {
        self.unlink(position);
        let removed = self.entries.swap_remove(position);
        if let Some(moved) = self.entries.get(position) {
            let last = self.entries.len() as u32;
            let link = self.index.find_mut(moved.hash.wide(), |&at| at == last);
            *link.expect("every entry is indexed") = position as u32;
        }
        removed
    }

    fn link(&mut self, hash: KeyHash, position: usize) {
        let rehash = |&at: &u32| self.entries[at as usize].hash.wide();
        self.index.insert_unique(hash.wide(), position as u32, rehash);
    }

    fn unlink(&mut self, position: usize) {
        let hash = self.entries[position].hash.wide();
        let link = self.index.find_entry(hash, |&at| at as usize == position);
        link.expect("every entry is indexed").remove();
    }

    /// Clears the marks that removals leave in the index. `hashbrown` would double its size
    /// instead, long after the memory of a full cache seemed to have levelled off.
    #[cold]
    fn reindex(&mut self) {
        self.index.clear();
        // The slack keeps this rare.
        self.index.reserve(self.len() + self.len() / 4 + 1, |_| 0);
        for position in 0..self.len() {
            self.link(self.entries[position].hash, position);
        }
    }
}

/// Returns the position under `cursor`, in a ring of `len`, and moves the cursor past it.
fn advance(cursor: &mut u32, len: usize) -> usize {
    let position = if (*cursor as usize) < len { *cursor } else { 0 };
    *cursor = position + 1;
    position as usize
}
