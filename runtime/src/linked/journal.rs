//! The file of fixed size in which a process keeps its paths, and from which the tool reads them.
//!
//! A path is a list of steps, each of which points to the one before. Equal steps are shared, so a failure
//! that happens again takes no room, and only new paths overwrite old ones. A ring of entries names the
//! last failures, in the order in which they last moved. No write waits for a lock, and the counters are in
//! the file, so a process may fork.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::{process, str};

use super::raw::{Mapping, with_variable};
use super::site::hash;
use super::type_names::error_in;

/// The environment variable that names the folder for the journals. Without it nothing is recorded.
pub const FOLDER_VARIABLE: &str = "ERRFRAME_JOURNALS";

/// How many failures the ring names.
pub const ENTRIES: u32 = 1 << 14;
const STEPS: u32 = 1 << 17;
const STEP_WORDS: usize = 5;
const INDEX_BITS: u32 = 15;
const TEXT_WORDS: usize = 1 << 20;

// Where each part begins, in words. Each counter has a cache line to itself.
const LAST_ENTRY: usize = 0;
const LAST_STEP: usize = 16;
const TEXT_USED: usize = 32;
const ENTRY_RING: usize = 48;
const STEP_INDEX: usize = ENTRY_RING + 2 * ENTRIES as usize;
const TEXT_INDEX: usize = STEP_INDEX + (1 << INDEX_BITS);
const STEP_RING: usize = TEXT_INDEX + (2 << INDEX_BITS);
const TEXT: usize = STEP_RING + STEP_WORDS * STEPS as usize;
const WORDS: usize = TEXT + TEXT_WORDS;

/// The length of the mapped part. The endings come after it.
pub const BYTES: u64 = WORDS as u64 * 8;

/// The kind of a step at which the failure left a function, or was unwrapped.
pub const PASSED: u32 = 0;
/// The kind of a step at which a function took the error out of its `Result`.
pub const RECEIVED: u32 = 1;
/// The kind of a path's first step, which has only a type.
pub const BEGAN: u32 = 2;
/// The kind of a step that has no function, and before which all is a guess.
pub const LOST: u32 = 3;

/// What a step says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    /// One of [`PASSED`], [`RECEIVED`], [`BEGAN`] and [`LOST`].
    pub kind: u32,
    /// The site's row in the table.
    pub row: u32,
    /// The text of the function's table, or 0.
    pub table: u32,
    /// The text of the result type's name, or 0.
    pub result: u32,
}

/// What makes two steps the same.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub before: u32,
    /// See [`place`].
    pub place: u32,
    /// The address of the function's description, or 0.
    pub function: u64,
    /// The name of the type of the value that failed.
    pub result: &'static str,
}

impl Link {
    fn hash(self) -> usize {
        let addresses = self.function.rotate_left(17) ^ address(self.result).rotate_left(5);
        spread(joined(self.place, self.before).wrapping_mul(0x2545_f491_4f6c_dd1d) ^ addresses)
    }
}

/// Puts a step's kind and row into one number.
pub(super) fn place(kind: u32, row: u32) -> u32 {
    kind << 28 | row
}

/// One of the last failures.
#[derive(Clone, Copy)]
pub struct Entry {
    /// The last step of its path.
    pub step: u32,
    pub(super) thread: u64,
    /// The program is known to have dropped the error.
    pub(super) is_handled: bool,
}

/// A journal that is open.
pub struct Journal(Mapping<WORDS>);

static OWN: OnceLock<Option<(Journal, Name)>> = OnceLock::new();

/// A path that is not on the heap.
struct Name([u8; 1024], usize);

impl Name {
    fn new(folder: &str, attempt: u32) -> Option<Self> {
        let mut bytes = [0; 1024];
        let mut cursor = io::Cursor::new(&mut bytes[..]);
        write!(cursor, "{}{}{}-{}", folder, std::path::MAIN_SEPARATOR, process::id(), attempt)
            .ok()?;
        let length = cursor.position() as usize;
        Some(Self(bytes, length))
    }

    fn as_str(&self) -> &str {
        str::from_utf8(&self.0[..self.1]).unwrap_or_default()
    }
}

fn create(folder: &str) -> Option<(Journal, Name)> {
    // An earlier process may have had the same id.
    for attempt in 0.. {
        let name = Name::new(folder, attempt)?;
        match OpenOptions::new().read(true).write(true).create_new(true).open(name.as_str()) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            opened => {
                let file = opened.ok()?;
                file.set_len(BYTES).ok()?;
                return Some((Journal(Mapping::of(&file)?), name));
            }
        }
    }
    None
}

fn halves(word: u64) -> (u32, u32) {
    ((word >> 32) as u32, word as u32)
}

fn joined(high: u32, low: u32) -> u64 {
    (high as u64) << 32 | low as u64
}

fn spread(value: u64) -> usize {
    (value.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - INDEX_BITS)) as usize
}

fn address(text: &'static str) -> u64 {
    if text.is_empty() { 0 } else { text.as_ptr() as usize as u64 }
}

impl Journal {
    /// Returns this process's journal, which its first failure creates.
    #[inline]
    pub(super) fn own() -> Option<&'static Self> {
        OWN.get_or_init(|| with_variable(FOLDER_VARIABLE, create)).as_ref().map(|own| &own.0)
    }

    /// Opens this process's journal to write after its mapped part.
    pub(super) fn appendix() -> Option<File> {
        OpenOptions::new().append(true).open(OWN.get()?.as_ref()?.1.as_str()).ok()
    }

    /// Opens the journal of another process. Returns `None` while that is still creating it.
    pub fn open(path: &Path) -> io::Result<Option<Self>> {
        let file = OpenOptions::new().read(true).write(true).open(path)?;
        Ok(Mapping::of(&file).map(Self))
    }

    fn word(&self, index: usize) -> &AtomicU64 {
        &self.0.words()[index]
    }

    fn step_words(&self, step: u32) -> &[AtomicU64] {
        &self.0.words()[STEP_RING + STEP_WORDS * (step % STEPS) as usize..][..STEP_WORDS]
    }

    /// Returns the step that `link` stands for, unless it is new, or old enough to be overwritten soon.
    #[inline(always)]
    pub(super) fn known_step(&self, link: Link) -> Option<u32> {
        let known = self.word(STEP_INDEX + link.hash()).load(Acquire) as u32;
        let words = self.step_words(known);
        let is_known = words[0].load(Acquire) == joined(known, link.before)
            && words[1].load(Relaxed) == link.function
            && words[2].load(Relaxed) == address(link.result)
            && halves(words[3].load(Relaxed)).0 == link.place
            && (self.word(LAST_STEP).load(Relaxed) as u32).wrapping_sub(known) < STEPS / 4;
        is_known.then_some(known)
    }

    /// Returns the first step of a path, or the one at which it was lost.
    #[inline]
    pub(super) fn first_step(&self, kind: u32, guess: u32, result: &'static str) -> u32 {
        let link = Link { before: guess, place: place(kind, 0), function: 0, result };
        self.known_step(link).unwrap_or_else(|| self.new_step(link, ("", ""), result))
    }

    /// `function` is a module and a table, and `result` the type that the step shows.
    #[cold]
    pub(super) fn new_step(
        &self,
        link: Link,
        function: (&'static str, &'static str),
        result: &'static str,
    ) -> u32 {
        let step = self.count(LAST_STEP);
        let error = error_in(result).map_or_else(|| self.error_hash(link.before), hash);
        // Functions of different modules can have one table, if they come from one macro or file.
        let table = address(function.1) ^ address(function.0).rotate_left(32);
        let texts = joined(
            self.intern(table, &[function.0, function.1]),
            self.intern(address(result), &[result]),
        );
        let values = [link.function, address(link.result), joined(link.place, error), texts];
        let words = self.step_words(step);
        words[0].swap(0, Acquire);
        words[1..].iter().zip(values).for_each(|(word, value)| word.store(value, Release));
        words[0].store(joined(step, link.before), Release);
        self.word(STEP_INDEX + link.hash()).store(step as u64, Release);
        step
    }

    /// Returns a counter's next value, but neither of those that a `Source` has for other things.
    fn count(&self, counter: usize) -> u32 {
        loop {
            let next = (self.word(counter).fetch_add(1, Relaxed) as u32).wrapping_add(1);
            if next != 0 && next != u32::MAX {
                return next;
            }
        }
    }

    /// Returns the hash of the name of the last error type that is known on this path.
    pub(super) fn error_hash(&self, step: u32) -> u32 {
        if step == 0 { 0 } else { self.step_words(step)[3].load(Relaxed) as u32 }
    }

    /// Tells whether the path that ends in `step` has just begun.
    pub(super) fn has_only_begun(&self, step: u32) -> bool {
        halves(self.step_words(step)[3].load(Relaxed)).0 >> 28 >= BEGAN
    }

    /// Returns the steps of a path, from its last one back to the first that is not yet overwritten.
    pub fn path(&self, mut step: u32) -> Vec<Step> {
        let mut steps = Vec::new();
        while step != 0 && steps.len() < STEPS as usize {
            let words = self.step_words(step);
            let link = words[0].load(Acquire);
            let place = halves(words[3].load(Acquire)).0;
            let (table, result) = halves(words[4].load(Acquire));
            if halves(link).0 != step || words[0].load(Acquire) != link {
                break;
            }
            steps.push(Step { kind: place >> 28, row: place & ((1 << 28) - 1), table, result });
            step = halves(link).1;
        }
        steps
    }

    /// Returns the number of the text that `parts` make, or 0 if there is no room for it.
    fn intern(&self, identity: u64, parts: &[&str]) -> u32 {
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

    /// Returns a text that a [`Step`] names.
    pub fn text(&self, number: u32) -> Option<String> {
        let words = self.0.words().get(TEXT + number as usize..).filter(|_| number != 0)?;
        let (length, words) = words.split_first()?;
        let bytes = words.iter().flat_map(|word| word.load(Relaxed).to_le_bytes());
        String::from_utf8(bytes.take(length.load(Relaxed) as usize).collect()).ok()
    }

    fn entry_words(&self, number: u32) -> &[AtomicU64] {
        &self.0.words()[ENTRY_RING + 2 * (number % ENTRIES) as usize..][..2]
    }

    /// Returns the number of the newest entry.
    pub fn last_entry(&self) -> u32 {
        self.word(LAST_ENTRY).load(Relaxed) as u32
    }

    /// Makes the path that ends in `step` the newest failure, in place of the entry `old` if that is not 0.
    #[inline(always)]
    pub(super) fn announce(&self, old: u32, step: u32, thread: u64) -> u32 {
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
    pub(super) fn withdraw(&self, number: u32) {
        let link = &self.entry_words(number)[0];
        if number != 0 && halves(link.load(Relaxed)).0 == number {
            link.store(joined(number, 0), Relaxed);
        }
    }

    pub(super) fn mark_handled(&self, number: u32) {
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
