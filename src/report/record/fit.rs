//! Cuts a log record to its size limit.
//!
//! A size here is the bytes of compact JSON, with the comma that follows. The line is never longer.

use alloc::vec::Vec;

use super::facts::{EscapedText, Facts, Field, Frame, quoted_len};

/// The most bytes of a record.
pub(super) const MAX_SIZE: usize = 64 << 10;

/// A part of a record, which can be made smaller.
pub(super) trait Shrink {
    /// The smallest limit that `shrink` can meet.
    const MIN_SIZE: usize = 128;

    /// A list drops items from its middle before it makes any smaller than this.
    const USEFUL_SIZE: usize = 512;

    fn size(&self) -> usize;

    /// Cuts a part that is larger than `limit`.
    fn shrink(&mut self, limit: usize);

    fn fit(&mut self, limit: usize) {
        if self.size() > limit {
            self.shrink(limit);
        }
    }
}

/// Returns the highest cap on each of `sizes` under which they add up to at most `limit`. Small
/// parts so stay whole, and the large ones divide the rest evenly.
fn fair_share(sizes: &mut [usize], mut limit: usize) -> usize {
    sizes.sort_unstable();
    for (size, parts_left) in sizes.iter().zip((1..=sizes.len()).rev()) {
        if *size > limit / parts_left {
            return limit / parts_left;
        }
        limit -= size;
    }
    usize::MAX
}

/// Returns the indexes of a list in the order that its items are kept: the last, the first, and so
/// on towards the middle.
pub(super) fn ends_first(len: usize) -> impl Iterator<Item = usize> {
    (0..len).map(move |turn| if turn % 2 == 0 { len - 1 - turn / 2 } else { turn / 2 })
}

impl<T: Shrink> Shrink for Vec<T> {
    fn size(&self) -> usize {
        self.iter().map(T::size).sum()
    }

    fn shrink(&mut self, limit: usize) {
        // Half of the limit leaves room for both ends.
        let least = T::USEFUL_SIZE.min(limit / 2).max(T::MIN_SIZE);
        let sizes = ends_first(self.len()).map(|index| self[index].size());
        let mut total = 0;
        let has_room = |size: &usize| {
            total += least.min(*size);
            total <= limit
        };
        let mut kept: Vec<usize> = sizes.take_while(has_room).collect();
        self.drain(kept.len() / 2..self.len() - kept.len().div_ceil(2));
        self.shrink_to_fit();
        let share = fair_share(&mut kept, limit);
        self.iter_mut().for_each(|item| item.fit(share));
    }
}

const QUOTES_AND_COMMA: usize = r#""","#.len();

impl Shrink for EscapedText<'_> {
    const MIN_SIZE: usize = 16;

    fn size(&self) -> usize {
        self.quoted_len() + QUOTES_AND_COMMA
    }

    fn shrink(&mut self, limit: usize) {
        const ELLIPSIS: &str = " ... ";

        /// Counts the bytes of the first `characters` that fit in `room` between quotes.
        fn fitting(characters: impl Iterator<Item = char>, room: usize) -> usize {
            let mut total = 0;
            let kept = characters.take_while(|character| {
                total += quoted_len(*character);
                total <= room
            });
            kept.map(char::len_utf8).sum()
        }

        let half = limit.saturating_sub(QUOTES_AND_COMMA + ELLIPSIS.len()) / 2;
        let text = self.as_str();
        let start = &text[..fitting(text.chars(), half)];
        let end = &text[text.len() - fitting(text.chars().rev(), half)..];
        *self = Self::new([start, ELLIPSIS, end].concat());
    }
}

impl Shrink for Field<'_> {
    fn size(&self) -> usize {
        self.name.size() + self.value.size()
    }

    fn shrink(&mut self, limit: usize) {
        let share = fair_share(&mut [self.name.size(), self.value.size()], limit);
        self.name.fit(share);
        self.value.fit(share);
    }
}

impl Frame<'_> {
    fn size_without_texts(&self) -> usize {
        let digits = |number: u32| number.checked_ilog10().unwrap_or(0) as usize + 1;
        let null = if self.function.is_none() { "null,".len() } else { 0 };
        r#"{"function":"file":"line":,"column":},"#.len()
            + null
            + digits(self.line)
            + digits(self.column)
    }

    fn text_sizes(&self) -> [usize; 2] {
        [self.function.as_ref().map_or(0, EscapedText::size), self.file.size()]
    }
}

impl Shrink for Frame<'_> {
    fn size(&self) -> usize {
        self.size_without_texts() + self.text_sizes().iter().sum::<usize>()
    }

    fn shrink(&mut self, limit: usize) {
        let share = fair_share(&mut self.text_sizes(), limit - self.size_without_texts());
        self.function.iter_mut().for_each(|function| function.fit(share));
        self.file.fit(share);
    }
}

/// The keys and brackets of a record, its fingerprint, and room for the name of any kind.
const KEYS_SIZE: usize = 160;

impl Facts<'_> {
    fn part_sizes(&self) -> [usize; 6] {
        let Self { message, causes, fields, help, frames, branches, .. } = self;
        [message.size(), causes.size(), fields.size(), help.size(), frames.size(), branches.size()]
    }
}

impl Shrink for Facts<'_> {
    const MIN_SIZE: usize = 1 << 10;
    const USEFUL_SIZE: usize = 4 << 10;

    fn size(&self) -> usize {
        KEYS_SIZE + self.part_sizes().iter().sum::<usize>()
    }

    fn shrink(&mut self, limit: usize) {
        let share = fair_share(&mut self.part_sizes(), limit - KEYS_SIZE);
        self.message.fit(share);
        self.causes.fit(share);
        self.fields.fit(share);
        self.help.fit(share);
        self.frames.fit(share);
        self.branches.fit(share);
        self.truncated = true;
    }
}
