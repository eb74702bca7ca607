//! Finds the repeating lines that recursion leaves.

use super::outline::{Content, Line, Outline, Prefix, Title};
use crate::error::Detail;

/// The most lines in a loop that is recognised.
const MAX_PERIOD: usize = 16;

/// The fewest lines that are worth replacing with a count.
const MIN_HIDDEN: usize = 3;

/// A group of lines that is followed at once by copies of itself.
#[derive(Clone, Copy)]
pub(super) struct Repetition {
    /// How many lines the group has.
    pub(super) period: usize,
    pub(super) copies: usize,
}

impl Repetition {
    pub(super) fn hidden_lines(self) -> usize {
        self.period * self.copies
    }
}

/// Returns the repetition from line `start` that hides the most, or else that line with no copies.
pub(super) fn repetition_at(outline: &Outline<'_>, start: usize) -> Repetition {
    let lines = &outline.lines[start..];
    let mut best = Repetition { period: 1, copies: 0 };
    for period in 1..=MAX_PERIOD.min(lines.len() / 3) {
        let pairs = lines.iter().zip(&lines[period..]);
        let matched = pairs.take_while(|(a, b)| can_fold(outline, a, b)).count();
        if matched < MIN_HIDDEN.max(2 * period) {
            continue;
        }
        let found = Repetition { period, copies: matched / period };
        if found.hidden_lines() > best.hidden_lines() {
            best = found;
        }
        // Any longer period that fits so many lines is a multiple of this one, and hides no more.
        if matched >= MAX_PERIOD {
            break;
        }
    }
    best
}

/// Returns whether two lines print the same, and no branch points to either.
fn can_fold(outline: &Outline<'_>, a: &Line<'_>, b: &Line<'_>) -> bool {
    let same_content = match (&a.content, &b.content) {
        (Content::Frame(a), Content::Frame(b)) => a.same_site(b),
        (
            &Content::Heading(Prefix::Cause, Title::Message(a_start, a_end), a_kind),
            &Content::Heading(Prefix::Cause, Title::Message(b_start, b_end), b_kind),
        ) => a_kind == b_kind && outline.message(a_start, a_end) == outline.message(b_start, b_end),
        (Content::Detail(Detail::Help(a)), Content::Detail(Detail::Help(b))) => a == b,
        (
            Content::Detail(Detail::Field { name: a_name, value: a }),
            Content::Detail(Detail::Field { name: b_name, value: b }),
        ) => a_name == b_name && a == b,
        _ => false,
    };
    same_content && a.depth == b.depth && !a.is_pointed_to && !b.is_pointed_to
}
