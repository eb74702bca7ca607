//! The file of fixed size in which a process keeps its paths, and from which the tool reads them.
//!
//! No write waits for a lock, and the counters are in the file, so a process may fork.

mod entries;
mod steps;
mod texts;

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::{process, str};

pub use self::entries::Entry;
pub use self::steps::{BEGAN, LOST, PASSED, RECEIVED, Step};
pub(super) use self::steps::{Link, place};
use super::raw::{Mapping, with_variable};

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
const PROGRAM: usize = 40;
const ENTRY_RING: usize = 48;
const STEP_INDEX: usize = ENTRY_RING + 2 * ENTRIES as usize;
const TEXT_INDEX: usize = STEP_INDEX + (1 << INDEX_BITS);
const STEP_RING: usize = TEXT_INDEX + (2 << INDEX_BITS);
const TEXT: usize = STEP_RING + STEP_WORDS * STEPS as usize;
const WORDS: usize = TEXT + TEXT_WORDS;

/// The length of the mapped part. The endings come after it.
pub const BYTES: u64 = WORDS as u64 * 8;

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

    /// Returns the number by which the tool knows the program, or 0 if that has not said.
    pub fn program(&self) -> u32 {
        self.word(PROGRAM).load(Relaxed) as u32
    }

    /// A library's `main` gives 0, which changes nothing.
    pub(super) fn set_program(&self, program: u32) {
        self.word(PROGRAM).fetch_max(program as u64, Relaxed);
    }

    #[inline]
    fn word(&self, index: usize) -> &AtomicU64 {
        &self.0.words()[index]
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
}
