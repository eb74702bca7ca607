//! The ring that names the last failures, in the order in which they last moved.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::{ENTRIES, ENTRY_RING, Journal, LAST_ENTRY, halves, joined};

/// One of the last failures.
#[derive(Clone, Copy)]
pub struct Entry {
    /// The last step of its path.
    pub step: u32,
    pub(crate) thread: u64,
    /// The program is known to have dropped the error.
    pub(crate) is_handled: bool,
}

impl Journal {
    fn entry_words(&self, number: u32) -> &[AtomicU64] {
        &self.0.words()[ENTRY_RING + 2 * (number % ENTRIES) as usize..][..2]
    }

    /// Returns the number of the newest entry.
    pub fn last_entry(&self) -> u32 {
        self.word(LAST_ENTRY).load(Relaxed) as u32
    }

    /// Makes the path that ends in `step` the newest failure, in place of the entry `old` if that is not 0.
    #[inline(always)]
    pub(crate) fn announce(&self, old: u32, step: u32, thread: u64) -> u32 {
        let mut number = old;
        if old == 0 || old != self.last_entry() {
            self.withdraw(old);
            number = self.count(LAST_ENTRY);
        }
        let words = self.entry_words(number);
        words[1].store(thread, Relaxed);
        words[0].store(joined(number, step), Release);
        number
    }

    #[inline]
    pub(crate) fn withdraw(&self, number: u32) {
        let link = &self.entry_words(number)[0];
        if number != 0 && halves(link.load(Relaxed)).0 == number {
            link.store(joined(number, 0), Relaxed);
        }
    }

    pub(crate) fn mark_handled(&self, number: u32) {
        if let Some(entry) = self.entry(number) {
            self.entry_words(number)[1].store(entry.thread | 1, Relaxed);
        }
    }

    /// Returns `None` if the entry is not written yet or overwritten, or its failure has a newer one.
    pub fn entry(&self, number: u32) -> Option<Entry> {
        let words = self.entry_words(number);
        let (found, step) = halves(words[0].load(Acquire));
        let thread = words[1].load(Relaxed);
        let entry = Entry { step, thread: thread & !1, is_handled: thread & 1 == 1 };
        (found == number && step != 0).then_some(entry)
    }

    /// Returns the failures among the last `count` entries, newest first.
    pub fn last_entries(&self, count: u32) -> impl Iterator<Item = Entry> + '_ {
        let last = self.last_entry();
        (0..count.min(ENTRIES)).filter_map(move |back| self.entry(last.wrapping_sub(back)))
    }
}
