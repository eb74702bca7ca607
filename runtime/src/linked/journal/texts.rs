//! The texts that steps name: functions' tables, and the names of types. Each is written once.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::{INDEX_BITS, Journal, TEXT, TEXT_INDEX, TEXT_USED, TEXT_WORDS, spread};

impl Journal {
    /// Returns the number of the text that `parts` make, or 0 if there is no room for it.
    pub(super) fn intern(&self, identity: u64, parts: &[&str]) -> u32 {
        if identity == 0 {
            return 0;
        }
        for probe in 0..64 {
            let at = TEXT_INDEX + 2 * ((spread(identity) + probe) % (1 << INDEX_BITS));
            match self.word(at).compare_exchange(0, identity, Relaxed, Relaxed) {
                Err(other) if other != identity => continue,
                _ => {}
            }
            // Two threads may both write the text, which is better than one waiting for the other.
            if self.word(at + 1).load(Acquire) == 0 {
                self.word(at + 1).store(self.write_text(parts) as u64, Release);
            }
            return self.word(at + 1).load(Acquire) as u32;
        }
        0
    }

    fn write_text(&self, parts: &[&str]) -> u32 {
        let length: usize = parts.iter().map(|part| part.len()).sum();
        let words = length as u64 / 8 + 2;
        let start = self.word(TEXT_USED).fetch_add(words, Relaxed) + 1;
        if start + words > TEXT_WORDS as u64 {
            return 0;
        }
        let start = start as usize;
        self.word(TEXT + start).store(length as u64, Relaxed);
        for (index, byte) in parts.iter().flat_map(|part| part.bytes()).enumerate() {
            let word = self.word(TEXT + start + 1 + index / 8);
            word.store(word.load(Relaxed) | (byte as u64) << (index % 8 * 8), Relaxed);
        }
        start as u32
    }

    /// Returns a text that a step names.
    pub fn text(&self, number: u32) -> Option<String> {
        let words = self.0.words().get(TEXT + number as usize..).filter(|_| number != 0)?;
        let (length, words) = words.split_first()?;
        let bytes = words.iter().flat_map(|word| word.load(Relaxed).to_le_bytes());
        String::from_utf8(bytes.take(length.load(Relaxed) as usize).collect()).ok()
    }
}
