//! Finds the runs of lines that recursion leaves.

use super::outline::{Item, Lead, Line, Outline, Says};

/// The most lines in a loop that is recognised.
const MAX_PERIOD: usize = 16;

/// The fewest lines that are worth replacing with a count.
const MIN_HIDDEN: usize = 3;

/// Some lines, and how many copies of them follow at once.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub(super) period: usize,
    pub(super) repeats: usize,
}

impl Run {
    pub(super) fn hidden(self) -> usize {
        self.period * self.repeats
    }
}

/// Returns the run from line `start` that hides the most, or else that one line.
pub(super) fn run_at(outline: &Outline<'_>, start: usize) -> Run {
    let lines = &outline.lines[start..];
    let mut best = Run { period: 1, repeats: 0 };
    for period in 1..=MAX_PERIOD.min(lines.len() / 3) {
        let pairs = lines.iter().zip(&lines[period..]);
        let matched = pairs.take_while(|(a, b)| read_alike(outline, a, b)).count();
        if matched < MIN_HIDDEN.max(2 * period) {
            continue;
        }
        let run = Run { period, repeats: matched / period };
        if run.hidden() > best.hidden() {
            best = run;
        }
        // Any other period of so long a run is a multiple of this one.
        if matched >= MAX_PERIOD {
            break;
        }
    }
    best
}

fn read_alike(outline: &Outline<'_>, a: &Line<'_>, b: &Line<'_>) -> bool {
    let same_item = match (&a.item, &b.item) {
        (Item::Frame(a), Item::Frame(b)) => a.same_site(b),
        (
            &Item::Heading(Lead::Next, Says::Message(a_start, a_end), a_kind),
            &Item::Heading(Lead::Next, Says::Message(b_start, b_end), b_kind),
        ) => a_kind == b_kind && outline.text(a_start, a_end) == outline.text(b_start, b_end),
        _ => false,
    };
    same_item && a.depth == b.depth && !a.is_target && !b.is_target
}
