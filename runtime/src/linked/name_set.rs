//! A set of type names that threads add to with no allocation.

use std::ptr;
use std::sync::OnceLock;

#[allow(clippy::declare_interior_mutable_const)]
const UNUSED: OnceLock<&str> = OnceLock::new();

/// Keeps the first `N` names.
pub(super) struct NameSet<const N: usize>([OnceLock<&'static str>; N]);

impl<const N: usize> NameSet<N> {
    pub(super) const fn new() -> Self {
        Self([UNUSED; N])
    }

    #[inline]
    pub(super) fn add(&self, name: &'static str) {
        let _ = self.0.iter().find(|slot| ptr::eq(*slot.get_or_init(|| name), name));
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &'static str> + '_ {
        self.0.iter().map_while(|slot| slot.get().copied())
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.0[0].get().is_none()
    }

    /// Tells whether a name may have found no room.
    pub(super) fn is_full(&self) -> bool {
        self.0[N - 1].get().is_some()
    }
}
