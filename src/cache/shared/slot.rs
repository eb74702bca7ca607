//! Finds the store of one instantiation of a function, without a lock.
//!
//! A `static` in a generic function or `impl` is one for all instantiations, and cannot name their
//! types. So a slot is a tree of `dyn Any`, in which a type's hash spells the path to its place.
//! The first instantiation, which is usually the only one, is at the root.

use core::any::{Any, TypeId};
use core::hash::BuildHasher;
use std::boxed::Box;
use std::sync::OnceLock;

use foldhash::quality::FixedState;

use crate::raw::Tagged;

/// The `static` of one cached function.
pub struct Slot {
    store: OnceLock<Tagged<dyn Any + Send + Sync>>,
    children: OnceLock<Box<[Slot; 4]>>,
}

impl Slot {
    /// A slot with no stores, which allocates nothing.
    pub const fn empty() -> Self {
        Slot { store: OnceLock::new(), children: OnceLock::new() }
    }

    /// Returns the one value of type `T`. Threads that race may each call `create`.
    #[inline]
    pub(super) fn get<T: Any + Send + Sync>(&self, create: impl Fn() -> T) -> &T {
        let root = self.store.get().and_then(|store| store.downcast_ref());
        root.unwrap_or_else(|| self.search(create))
    }

    #[cold]
    #[inline(never)]
    fn search<T: Any + Send + Sync>(&self, create: impl Fn() -> T) -> &T {
        let mut path = FixedState::default().hash_one(TypeId::of::<T>());
        let mut slot = self;
        loop {
            let store = slot.store.get().unwrap_or_else(|| {
                // The options are the user's code, which must not run under the cell's lock.
                let store = Tagged::shared(create());
                slot.store.get_or_init(|| store)
            });
            if let Some(store) = store.downcast_ref() {
                return store;
            }
            let children = slot.children.get_or_init(|| Box::new([const { Slot::empty() }; 4]));
            slot = &children[path as usize % children.len()];
            path = path.rotate_right(2);
        }
    }
}
