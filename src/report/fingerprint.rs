//! One number for the path that an error took.

use core::ptr;

use crate::error::{Error, ErrorFrame, Node, Walk};

impl Error {
    /// Returns one value for the path that this error took, to count failures or group alerts by.
    ///
    /// ```
    /// use errframe::{Maybe, bail, just};
    ///
    /// fn descend(depth: u32, name: &str) -> Maybe {
    ///     if depth == 0 {
    ///         bail!("no {name}");
    ///     }
    ///     Ok(just!(descend(depth - 1, name)))
    /// }
    ///
    /// let (shallow, deep) = (descend(1, "cat").unwrap_err(), descend(50, "dog").unwrap_err());
    /// assert_eq!(shallow.fingerprint(), deep.fingerprint());
    /// assert_ne!(deep.fingerprint(), deep.context("one more call site").fingerprint());
    /// ```
    ///
    /// It is a hash of the set of call sites in the error and in the branches of its joins. A site is
    /// its position and its function. It counts once and in no order, so recursion gives one value at
    /// any depth, as does a join of any number of like failures. Messages, kinds and details do not
    /// count, and nor does a cache.
    ///
    /// The value is equal in all processes built from one source, and after decoding. It may change
    /// with the source or with errframe's version.
    ///
    /// It visits each node once, and allocates only for a join.
    #[must_use]
    pub fn fingerprint(&self) -> u64 {
        Fingerprint::of(self.head()).value
    }
}

pub(super) struct Fingerprint {
    pub(super) value: u64,
    /// How many branches, nodes and frames were read to make it.
    pub(super) reads: usize,
}

impl Fingerprint {
    pub(super) fn of(head: &Node) -> Self {
        let mut sites = SiteSet { bits: [0; SiteSet::BITS / 64], hash: 0 };
        let mut hasher = SiteHasher { file: "", file_hash: hash_file("") };
        let mut reads = 0;
        for segment in Walk::new(head) {
            reads += 1;
            for node in segment.nodes() {
                reads += 1 + node.frame_count();
                node.frames().for_each(|frame| sites.insert(hasher.hash(frame)));
            }
        }
        Self { value: sites.hash, reads }
    }
}

/// A Bloom filter of call sites. It has a fixed size, and does not depend on their order or repeats.
///
/// A site goes unnoticed if others have set all four of its bits. The odds of that are 1 in 50 million
/// among 100 distinct sites, and 1 in 6,000 among 1,000.
struct SiteSet {
    bits: [u64; Self::BITS / 64],
    /// The sum of a hash of each set bit's index.
    hash: u64,
}

impl SiteSet {
    const BITS: usize = 1 << 15;

    fn insert(&mut self, site_hash: u64) {
        for shift in [0, 16, 32, 48] {
            let index = usize::from((site_hash >> shift) as u16) % Self::BITS;
            let (word, bit) = (&mut self.bits[index / 64], 1 << (index % 64));
            if *word & bit == 0 {
                *word |= bit;
                self.hash = self.hash.wrapping_add(mix(index as u64 + 1));
            }
        }
    }
}

/// Remembers the last file, since a caller is often in the same one.
struct SiteHasher<'a> {
    file: &'a str,
    file_hash: u64,
}

impl<'a> SiteHasher<'a> {
    fn hash(&mut self, frame: ErrorFrame<'a>) -> u64 {
        if !ptr::eq(self.file, frame.file()) {
            *self = Self { file: frame.file(), file_hash: hash_file(frame.file()) };
        }
        let position = u64::from(frame.line()) << 32 | u64::from(frame.column());
        // The functions that one macro call makes all have the position of that call.
        mix(self.file_hash ^ position ^ frame.function().map_or(0, hash_function))
    }
}

fn hash_function(path: &str) -> u64 {
    let (words, rest) = path.as_bytes().as_chunks::<8>();
    let rest = rest.iter().fold(0, |word, byte| word << 8 | u64::from(*byte));
    words.iter().fold(mix(rest), |hash, word| mix(hash ^ u64::from_le_bytes(*word)))
}

/// Hashes the last three parts of a path, such as `serde-1.0.0/src/lib.rs`, with FNV-1a. What comes
/// before them in a dependency's path depends on the machine that built it, as does the separator.
fn hash_file(path: &str) -> u64 {
    let mut separators = 0;
    let bytes = path.bytes().rev().map(|byte| if byte == b'\\' { b'/' } else { byte });
    let last_parts = bytes.take_while(|byte| {
        separators += u8::from(*byte == b'/');
        separators < 3
    });
    last_parts.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

/// SplitMix64's last step, after which each bit of the result depends on every bit of `value`.
fn mix(mut value: u64) -> u64 {
    value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}
