//! One number for the path that an error took.

use core::ptr;

use smallvec::SmallVec;

use super::walk::Walk;
use crate::error::{Error, ErrorFrame, Node};

/// The most distinct call sites that are told apart without an allocation.
const INLINE_SITES: usize = 512;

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
    /// It is a hash of the set of call sites in the error and in the branches of its joins. A site
    /// counts once and in no order, so recursion gives one value at any depth, as does a join of any
    /// number of like failures. Messages, kinds and details do not count.
    ///
    /// The value is equal in all processes built from one source, and after decoding. It may change
    /// with the source or with errframe's version.
    ///
    /// It visits each node once, and allocates only for a join or for over 512 distinct call sites.
    #[must_use]
    pub fn fingerprint(&self) -> u64 {
        Fingerprint::of(self.head()).value
    }
}

pub(super) struct Fingerprint {
    pub(super) value: u64,
    /// How many branches, nodes and frames were read to make it.
    pub(super) work: usize,
}

impl Fingerprint {
    pub(super) fn of(head: &Node) -> Self {
        let mut sites = SmallVec::<[u64; INLINE_SITES]>::new();
        let mut hasher = SiteHasher { file: "", file_hash: hash_file("") };
        let mut work = 0;
        for segment in Walk::new(head) {
            work += 1;
            for node in segment.nodes() {
                work += 1 + node.frame_count();
                for frame in node.frames() {
                    if sites.len() == sites.capacity() {
                        remove_repeats(&mut sites);
                        // Leaving half of the room free keeps the sorting rare.
                        sites.reserve(sites.len());
                    }
                    sites.push(hasher.hash(frame));
                }
            }
        }
        remove_repeats(&mut sites);
        Self { value: sites.iter().fold(0, |value, site| mix(value ^ site)), work }
    }
}

fn remove_repeats(sites: &mut SmallVec<[u64; INLINE_SITES]>) {
    sites.sort_unstable();
    sites.dedup();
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
        mix(self.file_hash ^ (u64::from(frame.line()) << 32 | u64::from(frame.column())))
    }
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
