//! Measures a log record, and cuts it to a size.
//!
//! A size here is the bytes of compact JSON, with the comma that follows. The line is never longer.

use alloc::vec::Vec;

use super::contents::{Contents, EscapedText, Frame, quoted_len};

/// The least room that any record can be cut to.
pub(super) const MIN_ROOM: usize = 1 << 10;

/// The keys and brackets of a record, its fingerprint, and room for the name of any kind.
const RECORD_KEYS: usize = 176;

/// The same for a frame, with room for any line and column.
const FRAME_KEYS: usize =
    r#"{"function":null,"file":"line":4294967295,"column":4294967295},"#.len();

/// A cut that keeps this many bytes of each text keeps one item of each list.
const BYTES_PER_ITEM: usize = 64;

impl Contents<'_> {
    /// Returns the size of this record without its branches.
    pub(super) fn own_size(&self) -> usize {
        let fields = self.fields.iter().flat_map(|field| [&field.name, &field.value]);
        let texts = self.causes.iter().chain(&self.help).chain(fields).map(EscapedText::size);
        let frames = self.frames.iter().map(Frame::size);
        RECORD_KEYS + self.message.size() + texts.chain(frames).sum::<usize>()
    }

    /// Cuts each long text and list ever shorter, until `own_size` is at most `room`.
    pub(super) fn cut_to(&mut self, room: usize) {
        let mut max_text = room;
        while self.own_size() > room.max(MIN_ROOM) {
            max_text = max_text * 3 / 4;
            let max_items = (max_text / BYTES_PER_ITEM).max(2);
            cut_list(&mut self.causes, max_items);
            cut_list(&mut self.fields, max_items);
            cut_list(&mut self.help, max_items);
            cut_list(&mut self.frames, max_items);

            let fields = self.fields.iter_mut().flat_map(|it| [&mut it.name, &mut it.value]);
            let frames =
                self.frames.iter_mut().flat_map(|it| it.function.iter_mut().chain([&mut it.file]));
            let texts = self.causes.iter_mut().chain(&mut self.help).chain(fields).chain(frames);
            texts.chain([&mut self.message]).for_each(|text| text.cut_to(max_text));
            self.truncated = true;
        }
    }
}

/// Removes the middle of a list, so that the outermost item and the origin's stay.
fn cut_list<T>(list: &mut Vec<T>, max: usize) {
    if list.len() > max {
        list.drain(max / 2..list.len() - max.div_ceil(2));
    }
}

impl Frame<'_> {
    fn size(&self) -> usize {
        FRAME_KEYS + self.function.as_ref().map_or(0, EscapedText::size) + self.file.size()
    }
}

impl EscapedText<'_> {
    fn size(&self) -> usize {
        self.quoted_len() + r#""","#.len()
    }

    /// Removes the middle of a text that is longer than `max` between its quotes.
    fn cut_to(&mut self, max: usize) {
        const ELLIPSIS: &str = " ... ";
        if self.quoted_len() > max {
            let (text, half) = (self.as_str(), max.saturating_sub(ELLIPSIS.len()) / 2);
            let start = &text[..bytes_that_fit(text.chars(), half)];
            let end = &text[text.len() - bytes_that_fit(text.chars().rev(), half)..];
            *self = Self::new([start, ELLIPSIS, end].concat());
        }
    }
}

/// Counts the bytes of the first `characters` that fit in `room` between quotes.
fn bytes_that_fit(characters: impl Iterator<Item = char>, room: usize) -> usize {
    let mut total = 0;
    let kept = characters.take_while(|character| {
        total += quoted_len(*character);
        total <= room
    });
    kept.map(char::len_utf8).sum()
}
