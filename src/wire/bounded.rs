//! Strings and lists that stop at the limits while they are read, and trust no stated length.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::limits::Size;

/// A string that is measured before it is copied.
pub(super) struct BoundedText(pub(super) Box<str>);

impl<'de> Deserialize<'de> for BoundedText {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct TextVisitor;

        impl Visitor<'_> for TextVisitor {
            type Value = BoundedText;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<BoundedText, E> {
                Size::of_text([Some(text)]).check().map_err(E::custom)?;
                Ok(BoundedText(text.into()))
            }
        }

        deserializer.deserialize_string(TextVisitor)
    }
}

/// What a list is read into, one item at a time.
pub(super) trait Sink: Default {
    type Item;

    /// Returns the smallest size that a list of this many items can have.
    fn least_size(items: usize) -> Size;

    /// Returns how much an item counts against the limits.
    fn size(item: &Self::Item) -> Size;

    fn accept<E: de::Error>(&mut self, item: Self::Item) -> Result<(), E>;
}

/// An item of a list that is read into a `Vec`. The methods are those of `Sink`.
pub(super) trait Measured {
    fn least_size(items: usize) -> Size;

    fn size(&self) -> Size {
        Self::least_size(1)
    }
}

impl<T: Measured> Sink for Vec<T> {
    type Item = T;

    fn least_size(items: usize) -> Size {
        T::least_size(items)
    }

    fn size(item: &T) -> Size {
        item.size()
    }

    fn accept<E>(&mut self, item: T) -> Result<(), E> {
        self.push(item);
        Ok(())
    }
}

/// A list that was within the limits, and its size.
#[derive(Default)]
pub(super) struct BoundedList<S> {
    pub(super) items: S,
    pub(super) size: Size,
}

impl<'de, S: Sink<Item: Deserialize<'de>>> Deserialize<'de> for BoundedList<S> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(ListVisitor(PhantomData))
    }
}

struct ListVisitor<S>(PhantomData<S>);

impl<'de, S: Sink<Item: Deserialize<'de>>> Visitor<'de> for ListVisitor<S> {
    type Value = BoundedList<S>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<BoundedList<S>, A::Error> {
        S::least_size(items.size_hint().unwrap_or(0)).check().map_err(de::Error::custom)?;
        let mut list = BoundedList::<S>::default();
        while let Some(item) = items.next_element()? {
            list.size.add(S::size(&item)).map_err(de::Error::custom)?;
            list.items.accept(item)?;
        }
        Ok(list)
    }
}
