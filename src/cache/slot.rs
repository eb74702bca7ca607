//! Finds the store of one instantiation of a cached function.
//!
//! A `static` in a generic function or `impl` is one for all instantiations, and cannot name their
//! types. So a slot is a tree of `dyn Any`, in which a type's hash spells the path to its store.
//! The first instantiation, which is usually the only one, is at the root.

use core::any::{Any, TypeId};
use core::hash::BuildHasher;
use core::marker::PhantomData;
use std::boxed::Box;
use std::sync::OnceLock;

use foldhash::quality::FixedState;

use super::options::Options;
use crate::raw::Tagged;

/// The `static` of one cached function. `A` is `dyn Any`, with `Send + Sync` if threads share it.
pub struct Slot<A: ?Sized> {
    store: OnceLock<Tagged<A>>,
    children: OnceLock<Box<[Slot<A>; 4]>>,
}

/// A store whose type is distinct for each instantiation, so that one comparison checks both.
pub(super) struct Marked<S, M>(pub(super) S, pub(super) PhantomData<fn(M)>);

impl<A: ?Sized> Slot<A> {
    /// A slot with no stores, which allocates nothing.
    pub const fn empty() -> Self {
        Slot { store: OnceLock::new(), children: OnceLock::new() }
    }

    /// Returns the one value of type `T`, if there is one.
    #[inline]
    pub(super) fn get<T: Any>(&self) -> Option<&T> {
        self.store.get()?.downcast_ref().or_else(|| self.search())
    }

    #[cold]
    #[inline(never)]
    fn search<T: Any>(&self) -> Option<&T> {
        let (mut slot, mut path) = (self, Path::to::<T>());
        loop {
            slot = &slot.children.get()?[path.next_child()];
            if let Some(store) = slot.store.get()?.downcast_ref() {
                return Some(store);
            }
        }
    }

    /// Returns the one value of type `T`: that in `new`, unless another thread was first.
    #[cold]
    pub(super) fn insert<T: Any>(&self, mut new: Tagged<A>) -> &T {
        let (mut slot, mut path) = (self, Path::to::<T>());
        loop {
            let refused = slot.store.set(new).err();
            if let Some(store) = slot.store.get().and_then(Tagged::downcast_ref) {
                return store;
            }
            new = refused.expect("a store of another type is here");
            let children = slot.children.get_or_init(|| Box::new([const { Slot::empty() }; 4]));
            slot = &children[path.next_child()];
        }
    }
}

/// The endless choice of children that leads to the store of type `T`.
struct Path(u64);

impl Path {
    fn to<T: Any>() -> Self {
        Path(FixedState::default().hash_one(TypeId::of::<T>()))
    }

    fn next_child(&mut self) -> usize {
        self.0 = self.0.rotate_right(2);
        self.0 as usize % 4
    }
}

/// Leads to one function's cache, through its `static` `S`. `M` tells a generic function's
/// instantiations apart.
pub struct Locator<S: 'static, K, V, M> {
    pub(super) slot: &'static S,
    pub(super) options: fn() -> Options<V>,
    pub(super) counts_hits: bool,
    types: PhantomData<fn(K, M)>,
}

impl<S, K, V, M> Locator<S, K, V, M> {
    /// `marker` is a closure written in the cached function, so each instantiation has its own type.
    #[inline]
    pub fn new(slot: &'static S, _marker: M, counts_hits: bool) -> Self {
        Locator { slot, options: Options::standard, counts_hits, types: PhantomData }
    }

    /// `options` is called when the cache is first used.
    #[inline]
    pub fn with_options(self, options: fn() -> Options<V>) -> Self {
        Locator { options, ..self }
    }
}
