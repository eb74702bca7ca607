//! Stored results, with second-chance eviction.
//!
//! The table runs no code of the user's but the closures that it is handed: hashes are kept, and
//! whatever leaves it goes to the caller, to be dropped once no lock or borrow is held.

use core::mem;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::vec::Vec;

use hashbrown::HashTable;
use smallvec::SmallVec;

use super::expiry::{Expiry, Moment};
use super::lineage::Lineage;

/// The most entries that a table can index.
pub(super) const MAX_ENTRIES: usize = u32::MAX as usize;

/// A collection with room for no more than this is not worth shrinking.
const SMALL: usize = 64;

/// Tells whether a collection should give back some of its room.
#[inline]
pub(super) fn is_mostly_empty(len: usize, capacity: usize) -> bool {
    capacity > SMALL && len < capacity / 4
}

/// The conditions under which a result is served.
pub(super) struct Terms {
    pub(super) expiry: Expiry,
    pub(super) lineage: Option<Lineage>,
}

impl Terms {
    /// Those of a result that is always served.
    const NONE: Terms = Terms { expiry: Expiry::NEVER, lineage: None };
}

pub(super) struct Entry<K, V> {
    key: K,
    value: V,
    /// The low half of the key's hash, which fills one word with the flags beside it.
    hash: u32,
    has_terms: bool,
    /// Whether it was read since the eviction cursor last passed.
    was_read: AtomicBool,
}

/// Entries that were removed because they are past keeping.
pub(super) type Swept<K, V> = SmallVec<[Entry<K, V>; 2]>;

pub(super) struct Table<K, V> {
    /// Positions in `entries`.
    index: HashTable<u32>,
    entries: Vec<Entry<K, V>>,
    /// The terms of the entry at each position, as far as the last one that has had any. A cache
    /// with no time limit and no failure thus pays nothing for them.
    terms: Vec<Terms>,
    /// The next candidate for eviction.
    eviction_cursor: u32,
    /// The next entry to check for expiry.
    expiry_cursor: u32,
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        let (index, entries, terms) = Default::default();
        Table { index, entries, terms, eviction_cursor: 0, expiry_cursor: 0 }
    }
}

impl<K, V> Table<K, V> {
    /// Counts the entries that take room, expired or not.
    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    /// Counts the entries that have not expired.
    pub(super) fn count_served(&self, now: Moment) -> usize {
        self.len() - self.terms.iter().filter(|terms| terms.expiry.served_until <= now).count()
    }

    /// Returns the value for a key, unless it has terms and `accepts` refuses them.
    #[inline]
    pub(super) fn get(
        &self,
        hash: u64,
        is_key: impl Fn(&K) -> bool,
        accepts: impl FnOnce(&Terms) -> bool,
    ) -> Option<&V> {
        let position = self.position(hash, is_key)?;
        let entry = &self.entries[position];
        // Writing only once keeps the line in the cache of every core that reads it.
        if !entry.was_read.load(Relaxed) {
            entry.was_read.store(true, Relaxed);
        }
        (!entry.has_terms || accepts(&self.terms[position])).then_some(&entry.value)
    }

    #[inline]
    pub(super) fn position(&self, hash: u64, is_key: impl Fn(&K) -> bool) -> Option<usize> {
        let is_entry = |&at: &u32| is_key(&self.entries[at as usize].key);
        Some(*self.index.find(widen(hash as u32), is_entry)? as usize)
    }

    pub(super) fn value(&self, position: usize) -> &V {
        &self.entries[position].value
    }

    #[inline]
    pub(super) fn expiry(&self, position: usize) -> Expiry {
        self.terms.get(position).map_or(Expiry::NEVER, |terms| terms.expiry)
    }

    /// Changes the expiry of an entry that has one.
    pub(super) fn set_expiry(&mut self, position: usize, expiry: Expiry) {
        self.terms[position].expiry = expiry;
    }

    /// Stores an entry in place of the one at `position`, which it returns, or else at the end.
    #[inline]
    pub(super) fn put(
        &mut self,
        position: Option<usize>,
        (hash, key): (u64, K),
        value: V,
        terms: Terms,
    ) -> Option<Entry<K, V>> {
        let has_terms = terms.expiry.served_until != Moment::NEVER || terms.lineage.is_some();
        let hash = hash as u32;
        let entry = Entry { key, value, hash, has_terms, was_read: AtomicBool::new(false) };
        let at = position.unwrap_or(self.len());
        if has_terms && self.terms.len() <= at {
            self.terms.resize_with(at + 1, || Terms::NONE);
        }
        if let Some(place) = self.terms.get_mut(at) {
            *place = terms;
        }
        if position.is_none() {
            self.add_to_index(hash, at);
            self.entries.push(entry);
            return None;
        }
        self.remove_from_index(at);
        let mut replaced = mem::replace(&mut self.entries[at], entry);
        // A key in steady use does not lose its second chance by being refreshed.
        *self.entries[at].was_read.get_mut() = *replaced.was_read.get_mut();
        if self.index.len() < self.index.capacity() {
            self.add_to_index(hash, at);
        } else {
            self.reindex();
        }
        Some(replaced)
    }

    /// Returns the position of the next entry that is past keeping, or was not read since the
    /// cursor last passed it. The table must not be empty.
    #[inline]
    pub(super) fn choose_victim(&mut self, now: Moment) -> usize {
        loop {
            let position = advance(&mut self.eviction_cursor, self.entries.len());
            let was_read = mem::take(self.entries[position].was_read.get_mut());
            if !was_read || self.expiry(position).kept_until <= now {
                return position;
            }
        }
    }

    /// Removes entries that are past keeping, faster than misses add new ones. It goes on while it
    /// finds them, but not so far that one call is held up.
    pub(super) fn sweep(&mut self, now: Moment) -> Swept<K, V> {
        let (mut kept, mut removed) = (0, Swept::new());
        while kept < self.terms.len().min(2) && removed.len() < 32 {
            let position = advance(&mut self.expiry_cursor, self.terms.len());
            if now < self.expiry(position).kept_until {
                kept += 1;
            } else {
                removed.push(self.remove(position));
                // Another entry has moved here.
                self.expiry_cursor -= 1;
            }
        }
        removed
    }

    pub(super) fn remove(&mut self, position: usize) -> Entry<K, V> {
        self.remove_from_index(position);
        if self.terms.len() == self.len() {
            self.terms.swap_remove(position);
        } else if let Some(terms) = self.terms.get_mut(position) {
            *terms = Terms::NONE;
        }
        let removed = self.entries.swap_remove(position);
        if let Some(moved) = self.entries.get(position) {
            let last = self.entries.len() as u32;
            let place = self.index.find_mut(widen(moved.hash), |&at| at == last);
            *place.expect("every entry is indexed") = position as u32;
        }
        if is_mostly_empty(self.len(), self.entries.capacity()) {
            self.entries.shrink_to(self.len() * 2);
            self.terms.shrink_to(self.len() * 2);
            self.index = HashTable::new();
            self.reindex();
        }
        removed
    }

    #[inline]
    fn add_to_index(&mut self, hash: u32, position: usize) {
        let rehash = |&at: &u32| widen(self.entries[at as usize].hash);
        self.index.insert_unique(widen(hash), position as u32, rehash);
    }

    #[inline]
    fn remove_from_index(&mut self, position: usize) {
        let hash = widen(self.entries[position].hash);
        let place = self.index.find_entry(hash, |&at| at as usize == position);
        place.expect("every entry is indexed").remove();
    }

    /// Builds the index anew, without the marks that removals leave in it. `hashbrown` would double
    /// its size instead, long after the memory of a full cache seemed to have levelled off.
    #[cold]
    fn reindex(&mut self) {
        self.index.clear();
        // The slack keeps this rare.
        self.index.reserve(self.len() + self.len() / 4 + 1, |_| 0);
        for position in 0..self.len() {
            self.add_to_index(self.entries[position].hash, position);
        }
    }
}

/// `hashbrown` reads both ends of a hash.
#[inline]
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// Returns the position under `cursor`, in a ring of `len`, and moves the cursor past it.
#[inline]
fn advance(cursor: &mut u32, len: usize) -> usize {
    let position = if (*cursor as usize) < len { *cursor } else { 0 };
    *cursor = position + 1;
    position as usize
}
