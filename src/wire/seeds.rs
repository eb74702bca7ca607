//! Serde's plumbing for values that are read into a shared place, which its derive cannot do.

use core::fmt;

use serde::Deserializer;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::limits::{Size, TooLarge};

/// A struct or a list that is being read.
pub(super) trait Parts {
    /// Reads the field or the item at `index`.
    fn read<'de, D: Deserializer<'de>>(&mut self, index: usize, from: D) -> Result<(), D::Error>;
}

struct Part<'a, P>(&'a mut P, usize);

impl<'de, P: Parts> DeserializeSeed<'de> for Part<'_, P> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        self.0.read(self.1, from)
    }
}

/// What a struct is called, and what it has.
pub(super) struct Layout {
    pub(super) name: &'static str,
    pub(super) expecting: &'static str,
    pub(super) fields: &'static [&'static str],
    /// How many of the first fields may not be left out.
    pub(super) required: usize,
}

/// Reads a struct into a `P`, by names or by positions.
pub(super) struct Struct<'a, P>(pub(super) &'static Layout, pub(super) &'a mut P);

impl<'de, P: Parts> DeserializeSeed<'de> for Struct<'_, P> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        from.deserialize_struct(self.0.name, self.0.fields, self)
    }
}

impl<'de, P: Parts> Visitor<'de> for Struct<'_, P> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.expecting)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut values: A) -> Result<(), A::Error> {
        let Self(layout, parts) = self;
        let mut count = 0;
        while count < layout.fields.len() && values.next_element_seed(Part(parts, count))?.is_some()
        {
            count += 1;
        }
        layout.check_required(count)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let Self(layout, parts) = self;
        let mut seen = 0_u32;
        while let Some(key) = entries.next_key_seed(KeyAmong(layout.fields))? {
            match key {
                Key::Name(index) | Key::Position(index) if index < layout.fields.len() => {
                    if seen & 1 << index != 0 {
                        return Err(de::Error::duplicate_field(layout.fields[index]));
                    }
                    seen |= 1 << index;
                    entries.next_value_seed(Part(parts, index))?;
                }
                _ => _ = entries.next_value::<IgnoredAny>()?,
            }
        }
        layout.check_required(seen.trailing_ones() as usize)
    }
}

impl Layout {
    fn check_required<E: de::Error>(&self, first_missing: usize) -> Result<(), E> {
        let missing = self.fields[..self.required].get(first_missing);
        missing.map_or(Ok(()), |name| Err(E::missing_field(name)))
    }
}

/// Reads a list into a `P`. The function gives the least size of a list of so many items, by which a
/// stated length is refused unread. Nothing is allocated on the word of that length.
pub(super) struct List<'a, P>(pub(super) fn(usize) -> Size, pub(super) &'a mut P);

impl<'de, P: Parts> DeserializeSeed<'de> for List<'_, P> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        from.deserialize_seq(self)
    }
}

impl<'de, P: Parts> Visitor<'de> for List<'_, P> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let Self(least_size, parts) = self;
        least_size(items.size_hint().unwrap_or(0)).check().map_err(de::Error::custom)?;
        let mut index = 0;
        while items.next_element_seed(Part(parts, index))?.is_some() {
            index += 1;
        }
        Ok(())
    }
}

/// Reads what `S` reads, or nothing.
pub(super) struct Optional<S>(pub(super) S);

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Optional<S> {
    type Value = Option<S::Value>;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Self::Value, D::Error> {
        from.deserialize_option(self)
    }
}

impl<'de, S: DeserializeSeed<'de>> Visitor<'de> for Optional<S> {
    type Value = Option<S::Value>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an optional value")
    }

    fn visit_none<E>(self) -> Result<Self::Value, E> {
        Ok(None)
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(None)
    }

    fn visit_some<D: Deserializer<'de>>(self, from: D) -> Result<Self::Value, D::Error> {
        self.0.deserialize(from).map(Some)
    }
}

/// Reads a string, and lends it to `take`.
pub(super) struct Text<F> {
    pub(super) expecting: &'static str,
    /// Whether to ask the format for a borrowed string. bincode then checks a stated length against
    /// its input, where it would allocate that much for an owned one. But some formats with names,
    /// such as CBOR from a stream, refuse to lend a long string.
    pub(super) borrow: bool,
    pub(super) take: F,
}

impl<'de, T, F: FnOnce(&str) -> Result<T, TooLarge>> DeserializeSeed<'de> for Text<F> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<T, D::Error> {
        if self.borrow { from.deserialize_str(self) } else { from.deserialize_string(self) }
    }
}

impl<T, F: FnOnce(&str) -> Result<T, TooLarge>> Visitor<'_> for Text<F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.expecting)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        (self.take)(text).map_err(E::custom)
    }
}

#[derive(PartialEq)]
pub(super) enum Key {
    /// The index of a known name.
    Name(usize),
    /// Some formats, such as packed CBOR, write a field's position in place of its name.
    Position(usize),
    Unknown,
}

/// Reads the key of a field, given the names that are known.
pub(super) struct KeyAmong(pub(super) &'static [&'static str]);

impl<'de> DeserializeSeed<'de> for KeyAmong {
    type Value = Key;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Key, D::Error> {
        from.deserialize_identifier(self)
    }
}

impl Visitor<'_> for KeyAmong {
    type Value = Key;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of a field")
    }

    fn visit_u64<E>(self, position: u64) -> Result<Key, E> {
        Ok(position.try_into().map_or(Key::Unknown, Key::Position))
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Key, E> {
        self.visit_bytes(name.as_bytes())
    }

    fn visit_bytes<E>(self, name: &[u8]) -> Result<Key, E> {
        Ok(self.0.iter().position(|known| known.as_bytes() == name).map_or(Key::Unknown, Key::Name))
    }
}
