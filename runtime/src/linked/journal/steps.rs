//! The steps of which paths are made.
//!
//! Each step points to the one before. Equal steps are shared, so a failure that happens again takes no
//! room, and only new paths overwrite old ones.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::super::site::hash;
use super::super::type_names::error_in;
use super::{Journal, LAST_STEP, STEP_INDEX, STEP_RING, STEP_WORDS, STEPS, halves, joined, spread};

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
pub(crate) struct Link {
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
pub(crate) fn place(kind: u32, row: u32) -> u32 {
    kind << 28 | row
}

fn address(text: &'static str) -> u64 {
    if text.is_empty() { 0 } else { text.as_ptr() as usize as u64 }
}

impl Journal {
    fn step_words(&self, step: u32) -> &[AtomicU64] {
        &self.0.words()[STEP_RING + STEP_WORDS * (step % STEPS) as usize..][..STEP_WORDS]
    }

    /// Returns the step that `link` stands for, unless it is new, or old enough to be overwritten soon.
    #[inline(always)]
    pub(crate) fn known_step(&self, link: Link) -> Option<u32> {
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
    pub(crate) fn first_step(&self, kind: u32, guess: u32, result: &'static str) -> u32 {
        let link = Link { before: guess, place: place(kind, 0), function: 0, result };
        self.known_step(link).unwrap_or_else(|| self.new_step(link, ("", ""), result))
    }

    /// `function` is a module and a table, and `result` the type that the step shows.
    #[cold]
    pub(crate) fn new_step(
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

    /// Returns the hash of the name of the last error type that is known on this path.
    pub(crate) fn error_hash(&self, step: u32) -> u32 {
        if step == 0 { 0 } else { self.step_words(step)[3].load(Relaxed) as u32 }
    }

    /// Tells whether the path that ends in `step` has just begun.
    pub(crate) fn has_only_begun(&self, step: u32) -> bool {
        halves(self.step_words(step)[3].load(Relaxed)).0 >> 28 >= BEGAN
    }

    /// Tells whether the path that ends in `step` has been lost on its way.
    pub(crate) fn was_lost(&self, step: u32) -> bool {
        self.steps_back(step).any(|it| it.kind == LOST)
    }

    /// Returns the steps of a path, from its last one back to the first that is not yet overwritten.
    pub fn path(&self, step: u32) -> Vec<Step> {
        self.steps_back(step).collect()
    }

    fn steps_back(&self, mut step: u32) -> impl Iterator<Item = Step> + '_ {
        (0..STEPS).map_while(move |_| {
            let words = self.step_words(step);
            let link = words[0].load(Acquire);
            let place = halves(words[3].load(Acquire)).0;
            let (table, result) = halves(words[4].load(Acquire));
            if step == 0 || halves(link).0 != step || words[0].load(Acquire) != link {
                return None;
            }
            step = halves(link).1;
            Some(Step { kind: place >> 28, row: place & ((1 << 28) - 1), table, result })
        })
    }
}
