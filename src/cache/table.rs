//! Stored results, with second-chance eviction.

use core::sync::atomic::Ordering::Relaxed;
use std::vec::Vec;

use smallvec::SmallVec;

use super::map::{Entry, Map, advance};
use super::stack::Sources;
use super::time::{Expiry, Moment};

/// Set in the tag of an entry that was read since the eviction cursor last passed.
const WAS_READ: u32 = 1 << 31;
const HAS_CONDITIONS: u32 = 1 << 30;

/// The conditions under which a result is served. By default there are none.
#[derive(Clone, Default)]
pub(super) struct Conditions {
    pub(super) expiry: Expiry,
    pub(super) sources: Sources,
}

/// What was taken out of a cache. It is dropped once no lock or borrow is held, since a destructor
/// may be slow, or call the cached function again.
pub(super) struct Removed<K, V> {
    pub(super) keys: SmallVec<[K; 2]>,
    pub(super) values: SmallVec<[V; 2]>,
}

impl<K, V> Removed<K, V> {
    pub(super) fn new() -> Self {
        Removed { keys: SmallVec::new(), values: SmallVec::new() }
    }

    pub(super) fn add(&mut self, entry: Option<Entry<K, V>>) {
        if let Some(Entry { key, value, .. }) = entry {
            self.keys.push(key);
            self.values.push(value);
        }
    }
}

pub(super) struct Table<K, V> {
    map: Map<K, V>,
    /// Those of the entry at each position, as far as the last one that has had any. A cache with
    /// no time limit and no failure thus pays nothing for them.
    conditions: Vec<Conditions>,
    /// The next entry to check for expiry.
    expiry_cursor: u32,
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Table { map: Map::default(), conditions: Vec::new(), expiry_cursor: 0 }
    }
}

impl<K, V> Table<K, V> {
    /// Counts the entries that take room, expired or not.
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.map.entries.len()
    }

    /// Tells whether any entry may have conditions.
    #[inline]
    pub(super) fn has_conditions(&self) -> bool {
        !self.conditions.is_empty()
    }

    /// Counts the entries that have not expired.
    pub(super) fn count_served(&self, now: impl FnOnce() -> Moment) -> usize {
        let ends = || self.conditions.iter().map(|conditions| conditions.expiry.served_until);
        let now = if ends().any(|end| end != Moment::NEVER) { now() } else { Moment::START };
        self.len() - ends().filter(|&end| end <= now).count()
    }

    /// Returns the value for a key, unless it has conditions and `accepts` refuses them.
    #[inline(always)]
    pub(super) fn get(
        &self,
        hash: u64,
        is_key: impl Fn(&K) -> bool,
        accepts: impl FnOnce(&Conditions) -> bool,
    ) -> Option<&V> {
        let (position, entry) = self.map.find(hash, |entry| is_key(&entry.key))?;
        let tag = entry.tag.load(Relaxed);
        if tag & (WAS_READ | HAS_CONDITIONS) == WAS_READ {
            return Some(&entry.value);
        }
        // Writing only once keeps the line in the cache of every core that reads it.
        if tag & WAS_READ == 0 {
            entry.tag.store(tag | WAS_READ, Relaxed);
        }
        (tag & HAS_CONDITIONS == 0 || accepts(&self.conditions[position])).then_some(&entry.value)
    }

    pub(super) fn position(&self, hash: u64, is_key: impl Fn(&K) -> bool) -> Option<usize> {
        Some(self.map.find(hash, |entry| is_key(&entry.key))?.0)
    }

    pub(super) fn value(&self, position: usize) -> &V {
        &self.map.entries[position].value
    }

    #[inline]
    pub(super) fn expiry(&self, position: usize) -> Expiry {
        self.conditions.get(position).map_or(Expiry::NEVER, |conditions| conditions.expiry)
    }

    /// Changes the expiry of an entry that has one.
    pub(super) fn set_expiry(&mut self, position: usize, expiry: Expiry) {
        self.conditions[position].expiry = expiry;
    }

    /// Stores the first result of a key in a table that has no conditions. Returns what it evicted.
    #[inline(always)]
    pub(super) fn add(
        &mut self,
        hash: u64,
        key: K,
        value: V,
        has_room: bool,
    ) -> Option<Entry<K, V>> {
        let victim = (!has_room).then(|| self.choose_victim(Moment::START));
        self.map.put(victim, hash, 0, key, value)
    }

    /// Stores an entry in place of the one at `position`, which it returns, or else at the end.
    pub(super) fn put(
        &mut self,
        position: Option<usize>,
        (hash, key): (u64, K),
        value: V,
        conditions: Conditions,
    ) -> Option<Entry<K, V>> {
        let has_any =
            conditions.expiry.served_until != Moment::NEVER || !conditions.sources.is_empty();
        let at = position.unwrap_or(self.len());
        if has_any && self.conditions.len() <= at {
            self.conditions.resize_with(at + 1, Conditions::default);
        }
        if let Some(place) = self.conditions.get_mut(at) {
            *place = conditions;
        }
        // A key in steady use does not lose its second chance by being refreshed.
        let was_read = self.map.entries.get(at).map_or(0, |old| old.tag.load(Relaxed) & WAS_READ);
        self.map.put(
            position,
            hash,
            was_read | if has_any { HAS_CONDITIONS } else { 0 },
            key,
            value,
        )
    }

    /// Returns the position of the next entry that is past keeping, or was not read since the
    /// cursor last passed it. The table must not be empty.
    #[inline(always)]
    pub(super) fn choose_victim(&mut self, now: Moment) -> usize {
        loop {
            let position = self.map.advance();
            let tag = self.map.entries[position].tag.get_mut();
            if *tag & WAS_READ == 0 {
                return position;
            }
            *tag &= !WAS_READ;
            if self.expiry(position).kept_until <= now {
                return position;
            }
        }
    }

    /// Removes entries that are past keeping, faster than misses add new ones. It goes on while it
    /// finds them, but not so far that one call is held up.
    pub(super) fn sweep(&mut self, now: Moment, removed: &mut Removed<K, V>) {
        let (mut kept, most) = (0, removed.keys.len() + 32);
        while kept < self.conditions.len().min(2) && removed.keys.len() < most {
            let position = advance(&mut self.expiry_cursor, self.conditions.len());
            if now < self.expiry(position).kept_until {
                kept += 1;
            } else {
                removed.add(Some(self.remove(position)));
                // Another entry has moved here.
                self.expiry_cursor -= 1;
            }
        }
    }

    pub(super) fn remove(&mut self, position: usize) -> Entry<K, V> {
        if self.conditions.len() == self.len() {
            self.conditions.swap_remove(position);
        } else if let Some(conditions) = self.conditions.get_mut(position) {
            *conditions = Conditions::default();
        }
        let removed = self.map.remove(position);
        self.conditions.shrink_to(self.map.entries.capacity());
        removed
    }
}
